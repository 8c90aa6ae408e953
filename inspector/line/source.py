"""What a watched folder and a camera have in common: they deliver photos from their own threads."""

import queue
import threading
from collections.abc import Callable
from dataclasses import dataclass

from inspector.detection.verdict import Result
from inspector.photos import Array
from inspector.project.inspection import Shot
from inspector.storage.line import Done

MOST_QUEUED = 8  # decoded photos


@dataclass(frozen=True)
class Arrival:
    shot: Shot
    noticed: float  # on the monotonic clock; 0 for a photo that came while we were stopped
    done: Done | None = None  # for a file
    unasked: bool = False  # captured because the scene came to rest, so it may show no part
    waited: bool = False  # its file seemed unwritten until the deadline


class Source:
    def __init__(self) -> None:
        self.fault: str | None = None  # why no photos can come at the moment
        self.frame: Array | None = None  # the live view
        self.newest = 0.0  # when the latest photo was noticed
        self.ended = False
        self._queue = queue.SimpleQueue[Arrival | BaseException]()
        self._stopped = threading.Event()
        self._lock = threading.Lock()
        self._threads: list[threading.Thread] = []

    @property
    def queued(self) -> int:
        return self._queue.qsize()

    @property
    def waiting(self) -> int:
        """Photos that are known of and have no verdict yet."""
        return self.queued

    def start(self) -> None:
        raise NotImplementedError

    def stop(self) -> None:
        self._stopped.set()
        for thread in self._threads:
            thread.join(1)  # one may hang on a dead share or camera

    def next(self, timeout: float) -> Arrival | None:
        try:
            item = self._queue.get(timeout=timeout)
        except queue.Empty:
            return None
        if isinstance(item, BaseException):
            raise item
        return item

    def left_over(self) -> list[Arrival]:
        """After `stop`: photos that would be lost if they were not dealt with now."""
        return []

    def trigger(self) -> None:
        """A part is in place."""

    def finished(self, arrival: Arrival, result: Result) -> None:
        """Its row is in the history."""

    def _spawn(self, work: Callable[[], None]) -> None:
        def guarded() -> None:
            try:
                work()
            except BaseException as error:  # a station that no longer looks must not seem well
                self._queue.put(error)

        self._threads.append(thread := threading.Thread(target=guarded, daemon=True))
        thread.start()
