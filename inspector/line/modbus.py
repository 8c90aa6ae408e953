"""Registers for a PLC. They are described in docs/line.md."""

import asyncio
import logging
import socket
import threading
import time
from collections.abc import Callable
from functools import partial
from typing import Any

from pymodbus.constants import ExcCodes
from pymodbus.server import ModbusTcpServer
from pymodbus.simulator import DataType, SimData, SimDevice

from inspector.inspection.result import Result
from inspector.line.source import Arrival, Source
from inspector.support.errors import InspectorError

REGISTERS, TRIGGER = 8, 7
VERDICTS = {"pass": 1, "defect": 2, "review": 3, "recapture": 4, "error": 5}  # and 0 for none
NO_SCORE = 0xFFFF
BEATS_PER_SECOND = 2
ON_REGISTERS = (3, 4, 6, 16, 23)  # function codes; coils would alias the bits of a verdict

logging.getLogger("pymodbus").setLevel(logging.CRITICAL)


def claim_port(host: str, port: int) -> socket.socket:
    """Return a bound socket that no other program can share.

    Pymodbus would set SO_REUSEADDR, with which Windows lets a second station take the same port.
    """
    claimed = socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET)
    try:
        # Outside Windows, SO_REUSEADDR only lets a restart take a port with old connections.
        option = getattr(socket, "SO_EXCLUSIVEADDRUSE", socket.SO_REUSEADDR)
        claimed.setsockopt(socket.SOL_SOCKET, option, 1)
        claimed.bind((host, port))
    except OSError:
        claimed.close()
        raise
    return claimed


class Registers:
    def __init__(
        self,
        address: tuple[str, int],
        source: Source,
        hold: float,
        counter: int,
        life: Callable[[], tuple[bool, float]],
    ) -> None:
        """Set up the registers. `life` returns (station is ready, time of its last loop pass)."""
        self._address, self._source, self._hold, self._counter = address, source, hold, counter
        self._life = life
        self._trigger, self._triggered = 0, 0.0  # the register, and the time of the last trigger
        self._question = 0  # the register's value at the last trigger
        # The result, the earliest time and the number of its photo, and when it was judged.
        self._shown: tuple[Result, float, int, float] | None = None
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._server: ModbusTcpServer | None = None

    def start(self) -> None:
        async def listen() -> None:
            block = SimData(0, count=REGISTERS, values=0, datatype=DataType.REGISTERS)
            server = ModbusTcpServer(SimDevice(0, block, action=self._serve), address=self._address)
            port = claim_port(*self._address)
            server.call_create = partial(
                self._loop.create_server, server.handle_new_connection, sock=port
            )
            self._server = server
            await server.serve_forever(background=True)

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
        asyncio.run_coroutine_threadsafe(
            self._loop.shutdown_default_executor(), self._loop
        ).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def show(self, result: Result, arrival: Arrival) -> None:
        self._shown = result, arrival.earliest, arrival.number, time.perf_counter()

    def _values(self) -> list[int]:
        now, verdict, score, answered = time.perf_counter(), 0, NO_SCORE, 0
        counter = self._counter
        if shown := self._shown:
            result, earliest, number, judged = shown
            counter = result.id or 0
            # Show the verdict only while there is no sign of a later part.
            latest = earliest > self._triggered and number == self._source.announced
            if latest and not self._source.queued and now - judged < self._hold:
                verdict, answered = VERDICTS[result.verdict], self._question
                if result.score is not None:
                    score = min(round(100 * result.score), NO_SCORE - 1)
        ready, alive = self._life()
        beats = int(alive * BEATS_PER_SECOND)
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
            # A PLC writes its outputs again and again, so only a change is a trigger.
            asks, self._trigger = written[0] not in (0, self._trigger), written[0]
            if asks:
                self._triggered, self._question = time.perf_counter(), written[0]
                # Reply only afterwards, so that the PLC's next photo counts as after the trigger.
                await asyncio.to_thread(self._source.trigger)
        registers[:REGISTERS] = self._values()
        return None
