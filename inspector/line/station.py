"""Runs a station: takes each photo from its source to the history, and on to the outputs."""

import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import asdict, dataclass, replace
from typing import TYPE_CHECKING

from inspector import wording
from inspector.inspection.result import Result
from inspector.line import camera
from inspector.line.backlog import records_of
from inspector.line.folder import Folder
from inspector.line.rescue import rescue
from inspector.line.settings import LineSettings
from inspector.line.source import Arrival, Source
from inspector.photos import Array
from inspector.project import Project
from inspector.reasons import Reason
from inspector.support.errors import InspectorError

if TYPE_CHECKING:
    from inspector.line.modbus import Registers
    from inspector.line.mqtt import Publisher

PATIENCE = 0.1  # seconds that the loop waits for a photo before it updates the status
BEHIND = 5  # photos waiting
ALARMS_EVERY = 1.0  # seconds
STALLED = 5.0  # seconds without a pass of the loop
HANGS = "The station has stopped responding."


@dataclass(frozen=True)
class Status:
    ready: bool = False  # a part that came now would be judged at once
    fault: str | None = "Starting."  # of the folder or the camera
    behind: bool = False
    broker_fault: str | None = None
    alarms: tuple[str, ...] = ()

    @property
    def messages(self) -> list[str]:
        behind = "The station has fallen behind; photos are waiting." if self.behind else None
        return [*filter(None, [self.fault, behind, self.broker_fault]), *self.alarms]


class Station:
    """Judges the photos of one source. `run` blocks; other threads may call all other methods."""

    def __init__(self, project: Project, settings: LineSettings, lot: str = "") -> None:
        self.project, self.settings = project, settings
        self.started, self.collected = False, 0
        self.handed_back = 0  # waiting photos that were recorded in an earlier product's project
        self.latest: tuple[Result, Array | None] | None = None  # with its photo
        self._latest_number = 0
        self._status, self._alive = Status(), 0.0  # the time of the loop's last pass; 0 if stopped
        self._lots = deque([(0.0, lot)], maxlen=1000)  # each lot with its start time
        self._stopped = threading.Event()
        self._publisher: Publisher | None = None
        self._registers: Registers | None = None
        self._records = records_of(project)
        self._projects: dict[str, Project] = {}  # of other products, by folder
        self._empty: Array | None = None
        self._alarms_due: float | None = 0.0
        self.source: Source = (
            camera.Camera(settings.camera, settings.at_rest, settings.camera_delay)
            if settings.camera
            else Folder(self._records, settings)
        )

    @property
    def status(self) -> Status:
        hangs = self._alive and time.perf_counter() - self._alive > STALLED
        return replace(self._status, ready=False, fault=HANGS) if hangs else self._status

    @property
    def next_is_arriving(self) -> bool:
        """Return whether a part that came after `latest` waits for its verdict."""
        return self.source.is_arriving(after=self._latest_number)

    @property
    def unsent(self) -> int:
        return self._publisher.unsent if self._publisher else 0

    def set_lot(self, lot: str) -> None:
        """Set the lot for the photos that arrive from now on."""
        self._lots.append((time.perf_counter(), lot.strip()))
        self.source.catch_up()

    def capture(self) -> None:
        self.source.trigger()

    def stop(self) -> None:
        self._stopped.set()

    def run(self, on_status: Callable[[Status], None] = lambda _: None) -> Iterator[Result]:
        """Yield each result once it is in the history, until `stop` or the end of a video."""
        source, judging = self.source, self.settings.collect is None
        in_hand = deque[Arrival]()  # taken from the source, and not yet in the history
        with ExitStack() as running:
            running.callback(self._end)
            if judging:
                self.project.parts.versions.inspector()
                self._start_outputs(running)
            running.callback(source.stop)
            source.start()
            self.started = True
            try:
                while not self._stopped.is_set() and not (source.ended and not source.queued):
                    in_hand.extend(filter(None, [source.next(PATIENCE)]))
                    yield from self._work_off(in_hand)
                    self._see_to_status(on_status, judging)
                source.stop()
                in_hand.extend(source.left_over())
                yield from self._work_off(in_hand)
            except BaseException as error:  # also when the caller stops reading the results
                source.stop()
                rescue([*in_hand, *source.left_over()], self._handle, error)
                raise
            finally:
                with suppress(InspectorError):  # the cause that stopped us must not be hidden
                    source.note_backlog(self._lot_at)

    def _end(self) -> None:
        self._status, self._alive = Status(fault=None), 0.0

    def _start_outputs(self, running: ExitStack) -> None:
        settings = self.settings
        if settings.mqtt:
            with _extra("mqtt"):
                from inspector.line.mqtt import Publisher
            self._publisher = Publisher(
                self._records, settings.mqtt, settings.station, lambda: asdict(self.status)
            )
            self._publisher.start()
            running.callback(self._publisher.stop)
        if settings.modbus:
            with _extra("modbus"):
                from inspector.line.modbus import Registers
            self._registers = Registers(
                settings.modbus_address,
                self.source,
                settings.hold,
                counter=sum(row["id"] for row in self.project.recent(1)),
                life=lambda: (self.status.ready, self._alive),
            )
            running.callback(self._registers.stop)
            self._registers.start()

    def _work_off(self, in_hand: deque[Arrival]) -> Iterator[Result]:
        while in_hand:
            result = self._handle(in_hand[0])
            self.source.close(in_hand.popleft().number)
            if result:
                yield result

    def _handle(self, arrival: Arrival) -> Result | None:
        """Judge and record a photo. Return None if it gives no result for this product."""
        capture, settings, left_by = arrival.capture, self.settings, arrival.left_by
        if settings.collect is not None:
            self._collect(arrival, settings.collect)
            return None
        try:
            project = (
                self._project_at(left_by.project) if left_by and left_by.project else self.project
            )
        except InspectorError as error:
            project = self.project
            capture = replace(
                capture, pixels=None, fault=Reason.of("other_product", details=str(error))
            )
        result = project.parts.versions.inspector().inspect(capture)
        if arrival.unasked and result.finding and result.finding.empty_belt:
            return None
        typed = self._lot_at(arrival.earliest)
        if left_by and (left_by.lot or left_by.project):
            typed = left_by.lot
        lot, publish = settings.lot_in(capture.path) or typed, self._publisher is not None
        result = project.parts.history.record(
            capture, result, lot, settings.station, arrival.done, publish
        )
        if project is not self.project:
            self._records.mark_done(filter(None, [arrival.done]))
            self.source.finished(arrival, result)
            self.handed_back += 1
            return None
        self.source.finished(arrival, result)
        self.latest = result, capture.pixels
        self._latest_number = arrival.number
        if self._registers:
            self._registers.show(self.latest[0], arrival)
        if self._publisher:
            self._publisher.wake()
        self._alarms_due = self._alarms_due or time.perf_counter() + ALARMS_EVERY
        return result

    def _project_at(self, folder: str) -> Project:
        if folder not in self._projects:
            (other := Project(folder)).parts.versions.inspector()
            self._projects[folder] = other
        return self._projects[folder]

    def _lot_at(self, moment: float) -> str:
        return next((lot for at, lot in reversed(list(self._lots)) if at <= moment), "")

    def _collect(self, arrival: Arrival, batch: str) -> None:
        """Add a capture to the batch. The first automatic one is the empty belt, and is skipped."""
        capture = arrival.capture
        if capture.pixels is None or capture.fault:
            return
        if arrival.unasked:
            seen = camera.glance(capture.pixels)
            self._empty = seen if self._empty is None else self._empty
            if not camera.differs(self._empty, seen, camera.OTHER_SCENE):
                return
        self.collected += len(
            self.project.parts.dataset.add_frame(capture.pixels, capture.path, batch).added
        )

    def _see_to_status(self, on_status: Callable[[Status], None], judging: bool) -> None:
        source, alarms = self.source, self._status.alarms
        if judging and self._alarms_due is not None and time.perf_counter() >= self._alarms_due:
            alarms, self._alarms_due = tuple(wording.about_alarms(self.project.alarms())), None
        behind = source.waiting > (1 if self._status.behind else BEHIND)
        broker = self._publisher.fault if self._publisher else None
        status = Status(not (source.fault or behind), source.fault, behind, broker, alarms)
        self._alive = time.perf_counter()
        if status != self._status:
            self._status = status
            if self._publisher:
                self._publisher.wake()
            on_status(status)


@contextmanager
def _extra(name: str) -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        raise InspectorError(
            f'This output needs a package. Run pip install ".[{name}]" in the program folder.'
        ) from error
