"""What a watched folder and a camera have in common: they deliver photos from their own threads."""

import queue
import threading
from collections.abc import Callable
from dataclasses import dataclass

from inspector.inspection.capture import Capture
from inspector.inspection.result import Result
from inspector.photos import Array
from inspector.storage.station import Done, Waiting

MOST_QUEUED = 8  # decoded photos


@dataclass(frozen=True)
class Arrival:
    capture: Capture
    # The photo was not taken before this time; 0 if it came while the station was stopped.
    # All times in this package use the performance counter, because the monotonic clock of Windows
    # ticks only every 16 ms.
    earliest: float
    number: int  # from `Source.announce`
    done: Done | None = None  # for a file
    unasked: bool = False  # captured because the scene stopped moving, so it may show no part
    waited: bool = False  # its file looked unfinished until the deadline
    left_by: Waiting | None = None  # it was waiting when a station stopped


class Source:
    def __init__(self) -> None:
        self.fault: str | None = None  # why no photos can come at the moment
        self.frame: Array | None = None  # the live view
        self.announced = 0  # the number of the latest photo that has begun to arrive
        self.ended = False
        self._open: set[int] = set()  # the numbers of the photos that are not handled yet
        self._queue = queue.SimpleQueue[Arrival | BaseException]()
        self._stopped = threading.Event()
        self._lock = threading.RLock()
        self._threads: list[threading.Thread] = []

    @property
    def queued(self) -> int:
        return self._queue.qsize()

    @property
    def waiting(self) -> int:
        """Return the number of known photos that have no verdict yet."""
        return self.queued

    def announce(self) -> int:
        """Give the next number to a photo that has begun to arrive."""
        with self._lock:
            self.announced += 1
            self._open.add(self.announced)
            return self.announced

    def close(self, number: int) -> None:
        """Mark this number as finished: its photo was handled, or there was no new photo."""
        with self._lock:
            self._open.discard(number)

    def is_arriving(self, after: int) -> bool:
        """Return whether a photo with a number above `after` still waits for its verdict."""
        with self._lock:
            return max(self._open, default=0) > after

    def start(self) -> None:
        raise NotImplementedError

    def stop(self) -> None:
        self._stopped.set()
        for thread in self._threads:
            thread.join(1)  # one may hang on an unreachable network share or camera

    def next(self, timeout: float) -> Arrival | None:
        try:
            item = self._queue.get(timeout=timeout)
        except queue.Empty:
            return None
        if isinstance(item, BaseException):
            raise item
        return item

    def left_over(self) -> list[Arrival]:
        """Return the photos that would be lost unless they are handled now. Call after `stop`."""
        items = [self._queue.get() for _ in range(self.queued)]
        return [item for item in items if isinstance(item, Arrival)]

    def note_backlog(self, lot_at: Callable[[float], str]) -> None:
        """After `stop`, record the product of the waiting photos, and their lot from `lot_at`."""

    def catch_up(self) -> None:
        """Register the photos that are there now, so that later ones are known to be later."""

    def trigger(self) -> None:
        """Tell the source that a part is in place."""
        self.catch_up()

    def finished(self, arrival: Arrival, result: Result) -> None:
        """Tell the source that this photo's result is in the history."""

    def _spawn(self, work: Callable[[], None]) -> None:
        def guarded() -> None:
            try:
                work()
            except BaseException as error:  # the station must not seem ready after this thread dies
                self._queue.put(error)

        self._threads.append(thread := threading.Thread(target=guarded, daemon=True))
        thread.start()
