"""A watched folder. Each photo is delivered once, and only when it is completely written."""

import hashlib
import math
import os
import stat
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import filelock

from inspector import photos
from inspector.inspection.capture import Capture
from inspector.inspection.result import Result
from inspector.line import backlog
from inspector.line.endings import Endings
from inspector.line.settings import LineSettings
from inspector.line.source import MOST_QUEUED, Arrival, Source
from inspector.line.watcher import FolderWatcher, listing, state_of
from inspector.project.station_records import StationRecords
from inspector.reasons import Reason
from inspector.storage.files import KEPT
from inspector.storage.station import Done, Waiting
from inspector.support.errors import InspectorError, PhotoError

TICK, SETTLE, RETRY = 0.005, 0.03, 0.2  # seconds
LONGEST_WRITING = 30  # times the deadline: the limit for a file that keeps changing
COARSEST_CLOCK = 5  # seconds between ticks of a file system's clock, plus time for a scan
HEAD = 16_384  # bytes, by which a file is recognised under a new name
RECENT = 20  # files, whose ends are read at the start


@dataclass
class Pending:
    earliest: float  # the file was not saved before this time
    since: float  # when it last changed
    state: str | None = None
    inode: int | None = None
    head: bytes = b""
    number: int = 0  # set when the file is known to differ from the last one with its name
    unchanged: float = 0.0  # when a scan last found the state that was inspected
    first_look: float = 0.0
    looked: float = 0.0  # when its state was last read
    due: float = 0.0  # when to read it next
    renamed: bool | None = None  # known only after the file has disappeared


class Folder(Source):
    def __init__(self, records: StationRecords, settings: LineSettings) -> None:
        super().__init__()
        self._records, self._settings = records, settings
        self._given, self._root = settings.folder or "", os.path.realpath(settings.folder or "")
        if not os.path.isdir(self._root):
            raise InspectorError(f"There is no folder {self._given} to watch.")
        if (records.folder / KEPT).resolve().is_relative_to(self._root):
            raise InspectorError(f"{self._given} holds the project itself; watch another folder.")
        name = f"watch-{hashlib.sha256(os.fsencode(self._root)).hexdigest()[:12]}.lock"
        self._claim = filelock.FileLock(records.folder / name, blocking=False, thread_local=False)
        self._watcher, self._endings = FolderWatcher(self._root, records.folder, self), Endings()
        self._pending: dict[str, Pending] = {}
        self._unrecorded: dict[str, Done] = {}  # delivered, and not yet in the history
        self._backlog: dict[str, Waiting] = {}  # what the last station left
        self._wake, self._delivered = threading.Event(), 0.0

    @property
    def waiting(self) -> int:
        return self.queued + len(self._pending)

    def start(self) -> None:
        try:
            self._claim.acquire()
            present = listing(self._root, self._records.folder)
            if self._settings.skip_existing:
                self._records.mark_done(Done(p, state, "", None) for p, state in present.items())
            self._backlog = backlog.take_over(
                self._records, self._root, present, self._settings.after
            )
            self._read_endings(present)
            self._watcher.scan()
        except filelock.Timeout as error:
            raise InspectorError(f"{self._given} is being watched already.") from error
        except OSError as error:
            raise InspectorError(f"{error.filename} cannot be used: {error.strerror}.") from error
        self._spawn(lambda: self._watcher.run(self._stopped))
        self._spawn(self._read_on)

    def stop(self) -> None:
        self._stopped.set()
        self._watcher.wake()
        self._wake.set()
        super().stop()
        self._claim.release()

    def next(self, timeout: float) -> Arrival | None:
        self.fault = self._watcher.fault
        return super().next(timeout)

    def left_over(self) -> list[Arrival]:
        """Return the photos that were read or have disappeared. The others stay in the folder."""
        for path, file in list(self._pending.items()) if self.fault is None else ():
            if not os.path.exists(path):
                self._miss(path, file, overdue=True)
        return super().left_over()

    def note_backlog(self, lot_at: Callable[[float], str]) -> None:
        def lot_of(path: str) -> str:
            return lot_at(self._pending[path].earliest if path in self._pending else math.inf)

        if self.fault is None:  # an unreachable network share would hang
            with suppress(OSError):
                backlog.note(self._records, self._root, lot_of)

    def catch_up(self) -> None:
        self._watcher.catch_up()

    def finished(self, arrival: Arrival, result: Result) -> None:
        if arrival.done:
            with self._lock:
                if self._unrecorded.get(arrival.done.path) is arrival.done:
                    del self._unrecorded[arrival.done.path]
        if arrival.capture.data and result.verdict == "pass" and arrival.waited:
            self._endings.trust(arrival.capture.data)

    def on_file(self, path: str, earliest: float) -> None:
        now = time.perf_counter()
        with self._lock:
            self._pending.setdefault(path, Pending(earliest, now))
        self._wake.set()

    def on_moved_away(self, path: str) -> None:
        if file := self._forget(path):
            self.close(file.number)

    def on_deleted(self, path: str) -> None:
        if file := self._pending.get(path):
            file.renamed = False

    def on_listing(self, present: dict[str, str], earliest: float, began: float) -> None:
        unrecorded = dict(self._unrecorded)  # first, so that a file is in one of the two
        known = self._records.done_among(list(present)) | unrecorded
        # A coarse clock can hide that a camera has used the same name again.
        if began - self._delivered < COARSEST_CLOCK and (last := self._endings.last_path):
            self.on_file(last, earliest)
        for path, state in present.items():
            if path not in known or known[path].state != state:
                self.on_file(path, earliest)
            elif file := self._pending.get(path):
                file.unchanged = began

    def _read_endings(self, present: dict[str, str]) -> None:
        """Remember the endings of the latest existing photos, which the camera may overwrite."""
        for done in self._records.done_among(list(present)[-RECENT:]).values():
            if done.state == present[done.path]:
                with suppress(PhotoError):
                    self._endings.remember(done.path, photos.read_bytes(done.path))

    def _forget(self, path: str) -> Pending | None:
        with self._lock:
            return self._pending.pop(path, None)

    def _known(self, path: str) -> Done | None:
        return self._unrecorded.get(path) or self._records.done_among([path]).get(path)

    def _read_on(self) -> None:
        while not self._stopped.is_set():
            with self._lock:
                self._wake.clear()
                pending = list(self._pending.items())
            for path, file in pending:
                while self.queued >= MOST_QUEUED and not self._stopped.wait(TICK):
                    pass
                if not self._stopped.is_set() and self._pending.get(path) is file:
                    self._look_at(path, file)
            self._stopped.wait(TICK) if pending else self._wake.wait(RETRY)

    def _look_at(self, path: str, file: Pending) -> None:
        now = time.perf_counter()
        overdue = now - file.since > self._settings.deadline
        try:
            facts = os.stat(path)
        except OSError:
            return self._miss(path, file, overdue)
        file.looked, file.renamed = now, None
        if state_of(facts) != file.state:
            file.state, file.inode = state_of(facts), facts.st_ino
            file.since, file.due, overdue = now, now + SETTLE, False
            known = None if file.number else self._known(path)
            if not file.number and (known is None or known.state != file.state):
                # The event may have been about an earlier file with this name.
                file.earliest, file.number = max(file.earliest, file.unchanged), self.announce()
            if file.number and len(file.head) < HEAD and stat.S_ISREG(facts.st_mode):
                with suppress(OSError), open(path, "rb") as stream:
                    file.head = stream.read(HEAD).rstrip(b"\0")
            file.first_look = file.first_look or now
        endless = now - file.first_look > LONGEST_WRITING * self._settings.deadline
        if now >= file.due or endless:
            file.due = now + RETRY
            self._read(path, file, overdue or endless)
        return None

    def _read(self, path: str, file: Pending, overdue: bool) -> None:
        start, data, fault = time.perf_counter(), None, None
        try:
            data = photos.read_bytes(path)
        except PhotoError as error:
            fault = error.reason
        digest = None if data is None else hashlib.sha256(data).hexdigest()
        done = Done(path, file.state or "", f"{file.inode}:{file.state}", digest)
        known = self._known(path)
        same = known and (
            known.digest == digest if known.digest and digest else known.state == done.state
        )
        if same or self._was_renamed(done):
            if done != known and digest and path not in self._unrecorded:
                self._records.mark_done([done])
            self.close(file.number)
            return self._settle(path, file)
        file.number = file.number or self.announce()
        capture = Capture(path, fault=fault) if data is None else Capture.decode(path, data, start)
        doubtful = data is not None and self._endings.may_be_unfinished(path, data)
        if (capture.pixels is not None and not doubtful) or overdue:
            with suppress(OSError):
                if state_of(os.stat(path)) != file.state and capture.pixels is not None:
                    return None
            if data and doubtful and self._endings.is_of_the_old_photo(path, data):
                capture = replace(
                    capture,
                    pixels=None,
                    fault=capture.fault or Reason.of("unfinished_file", case="old_end"),
                )
            if capture.fault:
                late = Reason(capture.fault.code, capture.fault.values | {"overdue": True})
                capture = replace(capture, fault=late)
            self._deliver(capture, file, done, doubtful)
        return None

    def _was_renamed(self, done: Done) -> bool:
        earlier = [*list(self._unrecorded.values()), *self._records.done_as(done.identity)]
        return any(e[2:] == done[2:] and not os.path.exists(e.path) for e in earlier)

    def _miss(self, path: str, file: Pending, overdue: bool) -> None:
        if not os.path.isdir(self._root) or (not file.number and self._known(path)):
            return self.on_moved_away(path)  # scanning finds it again if it returns
        if file.renamed is None:  # check at once, before another file can get its inode number
            found = self._is_under_another_name(file)
            file.renamed = found and file.renamed is None
        if overdue and file.renamed:
            self.on_moved_away(path)
        elif overdue:
            fault = Reason("file_gone")
            self._deliver(Capture(path, fault=fault), file)
        return None

    def _is_under_another_name(self, file: Pending) -> bool:
        with suppress(OSError):
            for entry in photos.entries_under(self._root) if file.inode is not None else ():
                if entry.inode() == file.inode:
                    with suppress(OSError), open(entry, "rb") as stream:
                        if stream.read(len(file.head)) == file.head:
                            return True
        return False

    def _settle(self, path: str, file: Pending) -> None:
        """Stop looking at the file, unless it has changed meanwhile."""
        self._forget(path)
        with suppress(OSError):
            if state_of(os.stat(path)) != file.state:
                self.on_file(path, file.looked)

    def _deliver(
        self, capture: Capture, file: Pending, done: Done | None = None, waited: bool = False
    ) -> None:
        path = capture.path
        if done:
            with self._lock:
                self._unrecorded[path] = done
            self._delivered = time.perf_counter()
            self._endings.remember(path, capture.data or b"")
        capture = replace(
            capture, path=os.path.join(self._given, Path(path).relative_to(self._root))
        )
        number, left_by = file.number or self.announce(), self._backlog.pop(path, None)
        self._queue.put(
            Arrival(capture, file.earliest, number, done, waited=waited, left_by=left_by)
        )
        self._settle(path, file)
