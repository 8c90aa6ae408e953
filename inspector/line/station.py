"""Runs a station: takes each photo from its source to the history, and on to the outputs."""

import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import asdict, dataclass, replace
from typing import TYPE_CHECKING

from inspector import wording
from inspector.detection.verdict import Result
from inspector.errors import InspectorError
from inspector.line import camera
from inspector.line.folder import Folder
from inspector.line.settings import LineSettings
from inspector.line.source import Arrival, Source
from inspector.photos import Array
from inspector.project import Project

if TYPE_CHECKING:
    from inspector.line.modbus import Registers
    from inspector.line.mqtt import Publisher

PATIENCE = 0.1  # seconds that the loop waits for a photo before it sees to other things
BEHIND = 5  # photos waiting
ALARMS_EVERY = 1.0  # seconds


@dataclass(frozen=True)
class Status:
    ready: bool = False  # a part that came now would be judged at once
    fault: str | None = "Starting."  # of the folder or the camera
    behind: bool = False
    broker_fault: str | None = None
    alarms: tuple[str, ...] = ()

    @property
    def messages(self) -> list[str]:
        behind = "The station has fallen behind; photos wait their turn." if self.behind else None
        return [*filter(None, [self.fault, behind, self.broker_fault]), *self.alarms]


class Station:
    """`run` works on the caller's thread. Everything else may be used from any other."""

    def __init__(self, project: Project, settings: LineSettings, lot: str = "") -> None:
        self.project, self.settings = project, settings
        self.status, self.collected = Status(), 0
        self.latest: tuple[Result, Array | None] | None = None  # with its photo
        self._lots = deque([(0.0, lot)], maxlen=1000)  # each with the time that it holds from
        self._stopped = threading.Event()
        self._publisher: Publisher | None = None
        self._registers: Registers | None = None
        self._empty: Array | None = None
        self._alarms_due: float | None = 0.0
        self.source: Source = (
            camera.Camera(settings.camera, settings.at_rest)
            if settings.camera
            else Folder(project, settings)
        )

    @property
    def unsent(self) -> int:
        return self._publisher.unsent if self._publisher else 0

    def set_lot(self, lot: str) -> None:
        """For the photos that come from now on."""
        self._lots.append((time.monotonic(), lot.strip()))

    def capture(self) -> None:
        self.source.trigger()

    def stop(self) -> None:
        self._stopped.set()

    def run(self, on_status: Callable[[Status], None] = lambda _: None) -> Iterator[Result]:
        """Yield each result once it is in the history, until `stop` or the end of a video."""
        source, judging = self.source, self.settings.collect is None
        with ExitStack() as running:
            if judging:
                self.project.load()
                self._start_outputs(running)
            running.callback(source.stop)
            source.start()
            while not self._stopped.is_set() and not (source.ended and not source.queued):
                if arrival := source.next(PATIENCE):
                    yield from self._handle(arrival)
                self._see_to_status(on_status, judging)
            source.stop()
            for arrival in source.left_over():
                yield from self._handle(arrival)
        self.status = Status(fault=None)

    def _start_outputs(self, running: ExitStack) -> None:
        settings = self.settings
        if settings.mqtt:
            with _extra("mqtt"):
                from inspector.line.mqtt import Publisher
            self._publisher = Publisher(self.project, settings.mqtt, settings.station)
            self._publisher.start()
            running.callback(self._publisher.stop)
        if settings.modbus:
            with _extra("modbus"):
                from inspector.line.modbus import Registers
            counter = sum(row["id"] for row in self.project.recent(1))
            self._registers = Registers(
                settings.modbus_address, self.source, settings.hold, counter
            )
            running.callback(self._registers.stop)
            self._registers.start()

    def _handle(self, arrival: Arrival) -> Iterator[Result]:
        shot, settings = arrival.shot, self.settings
        if settings.collect is not None:
            self._collect(arrival, settings.collect)
            return
        result = self.project.judge(shot)
        if arrival.unasked and result.finding and result.finding.vacant:
            return
        typed = next((lot for at, lot in reversed(list(self._lots)) if at <= arrival.noticed), "")
        lot, publish = settings.lot_in(shot.path) or typed, self._publisher is not None
        result = self.project.record(shot, result, lot, settings.station, arrival.done, publish)
        self.source.finished(arrival, result)
        self.latest = replace(result, map=None), shot.pixels
        if self._registers:
            self._registers.show(self.latest[0], arrival.noticed)
        if self._publisher:
            self._publisher.posted()
        self._alarms_due = self._alarms_due or time.monotonic() + ALARMS_EVERY
        yield result

    def _collect(self, arrival: Arrival, batch: str) -> None:
        """The first scene that rests by itself is taken for the empty belt, and never kept."""
        shot = arrival.shot
        if shot.pixels is None or shot.fault:
            return
        if arrival.unasked:
            seen = camera.glance(shot.pixels)
            self._empty = seen if self._empty is None else self._empty
            if not camera.differs(self._empty, seen, camera.OTHER_SCENE):
                return
        self.collected += len(self.project.add_frame(shot.pixels, shot.path, batch).added)

    def _see_to_status(self, on_status: Callable[[Status], None], judging: bool) -> None:
        source, alarms = self.source, self.status.alarms
        if judging and self._alarms_due is not None and time.monotonic() >= self._alarms_due:
            alarms, self._alarms_due = tuple(wording.about_alarms(self.project.alarms())), None
        behind = source.waiting > (1 if self.status.behind else BEHIND)
        broker = self._publisher.fault if self._publisher else None
        status = Status(not (source.fault or behind), source.fault, behind, broker, alarms)
        if self._registers:
            self._registers.beat(status.ready)
        if status != self.status:
            self.status = status
            if self._publisher:
                self._publisher.show_status(asdict(status))
            on_status(status)


@contextmanager
def _extra(name: str) -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        raise InspectorError(
            f"This output is an extra; run pip install '.[{name}]' in the program's folder"
        ) from error
