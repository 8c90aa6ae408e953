"""Registers for a PLC. They are described in docs/line.md."""

import asyncio
import logging
import threading
import time
from typing import Any

from pymodbus.constants import ExcCodes
from pymodbus.server import ModbusTcpServer
from pymodbus.simulator import DataType, SimData, SimDevice

from inspector.detection.verdict import Result
from inspector.errors import InspectorError
from inspector.line.source import Source

REGISTERS, TRIGGER = 8, 7
VERDICTS = {"pass": 1, "defect": 2, "review": 3, "recapture": 4, "error": 5}  # and 0 for none
NO_SCORE = 0xFFFF
BEATS_PER_SECOND = 2
STALLED = 5.0  # seconds without a sign of life from the station, after which it is not ready
ON_REGISTERS = (3, 4, 6, 16, 23)  # function codes; coils would alias the bits of a verdict

logging.getLogger("pymodbus").setLevel(logging.CRITICAL)


class Registers:
    def __init__(self, address: tuple[str, int], source: Source, hold: float, counter: int) -> None:
        self._address, self._source, self._hold, self._counter = address, source, hold, counter
        self._ready, self._alive = False, 0.0
        self._trigger, self._triggered = 0, 0.0  # the register, and when it last asked
        self._question = 0  # the last value of it that asked
        self._shown: tuple[Result, float, float] | None = None  # when noticed, and when judged
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._server: ModbusTcpServer | None = None

    def start(self) -> None:
        async def listen() -> None:
            block = SimData(0, count=REGISTERS, values=0, datatype=DataType.REGISTERS)
            self._server = ModbusTcpServer(
                SimDevice(0, block, action=self._serve), address=self._address
            )
            await self._server.serve_forever(background=True)

        self._thread.start()
        try:
            asyncio.run_coroutine_threadsafe(listen(), self._loop).result()
        except (RuntimeError, OSError) as error:
            raise InspectorError(
                "Modbus cannot listen on {}:{}; the port may be in use, or need an "
                "administrator's rights.".format(*self._address)
            ) from error

    def stop(self) -> None:
        if self._server:
            asyncio.run_coroutine_threadsafe(self._server.shutdown(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def beat(self, ready: bool) -> None:
        """From the loop that judges, so that the heartbeat stops if that does."""
        self._ready, self._alive = ready, time.monotonic()

    def show(self, result: Result, noticed: float) -> None:
        self._shown = result, noticed, time.monotonic()

    def _values(self) -> list[int]:
        now, verdict, score, answered = time.monotonic(), 0, NO_SCORE, 0
        counter = self._counter
        if shown := self._shown:
            result, noticed, judged = shown
            counter = result.id or 0
            # The verdict is this part's only while no later part has been announced in any way.
            latest = noticed > 0 and noticed >= max(self._triggered, self._source.newest)
            if latest and not self._source.queued and now - judged < self._hold:
                verdict, answered = VERDICTS[result.verdict], self._question
                if result.score is not None:
                    score = min(round(100 * result.score), NO_SCORE - 1)
        ready = self._ready and now - self._alive < STALLED
        beats = int(self._alive * BEATS_PER_SECOND)
        words = ready, beats, counter >> 16, counter, verdict, score, answered, self._trigger
        return [int(word) & 0xFFFF for word in words]

    async def _serve(
        self, function: int, _: int, address: int, count: int, registers: list[int], written: Any
    ) -> ExcCodes | None:
        if function not in ON_REGISTERS:
            return ExcCodes.ILLEGAL_FUNCTION
        if written:
            if (address, count) != (TRIGGER, 1):
                return ExcCodes.ILLEGAL_ADDRESS
            # A PLC writes its outputs again and again, so only a change asks.
            if written[0] and written[0] != self._trigger:
                self._triggered, self._question = time.monotonic(), written[0]
                self._source.trigger()
            self._trigger = written[0]
        registers[:REGISTERS] = self._values()
        return None
