"""A watched folder. Each photo is delivered once, and only when it is completely written."""

import hashlib
import os
import threading
import time
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import filelock

from inspector import photos
from inspector.detection.verdict import Result
from inspector.errors import InspectorError, PhotoError
from inspector.line.lookout import Lookout, listing, state_of
from inspector.line.settings import LineSettings
from inspector.line.source import MOST_QUEUED, Arrival, Source
from inspector.project import Project
from inspector.project.inspection import Shot
from inspector.storage.files import KEPT
from inspector.storage.line import Done

TICK, SETTLE, RETRY = 0.005, 0.03, 0.2  # seconds
LONGEST_WRITING = 30  # deadlines, for a file that keeps changing
COARSEST_CLOCK = 5  # seconds, with room for a scan
TAIL = 512  # bytes
REMEMBERED = 2000  # files


@dataclass
class Pending:
    noticed: float
    since: float  # its last change
    state: str | None = None
    inode: int | None = None
    is_new: bool = False  # it is known to differ from what was inspected under its name
    due: float = 0.0  # when to look at it next


class Folder(Source):
    def __init__(self, project: Project, settings: LineSettings) -> None:
        super().__init__()
        self._project, self._settings = project, settings
        self._given, self._root = settings.folder or "", os.path.realpath(settings.folder or "")
        if not os.path.isdir(self._root):
            raise InspectorError(f"There is no folder {self._given} to watch.")
        if (project.folder / KEPT).resolve().is_relative_to(self._root):
            raise InspectorError(f"{self._given} holds the project itself; watch another folder.")
        name = f"watch-{hashlib.sha256(os.fsencode(self._root)).hexdigest()[:12]}.lock"
        self._claim = filelock.FileLock(project.folder / name, blocking=False, thread_local=False)
        self._lookout = Lookout(self._root, self._hint, self._forget, self._compare)
        self._pending: dict[str, Pending] = {}
        self._unrecorded: dict[str, Done] = {}  # delivered, and not yet in the history
        self._tails: dict[str, bytes] = {}  # of the latest files
        self._true_tails = deque[bytes](maxlen=20)  # that looked unwritten, and were not
        self._inodes = deque[int](maxlen=REMEMBERED)  # of the latest files
        self._wake, self._delivered = threading.Event(), 0.0

    @property
    def waiting(self) -> int:
        return self.queued + len(self._pending)

    def start(self) -> None:
        try:
            self._claim.acquire()
            present = listing(self._root)
        except filelock.Timeout as error:
            raise InspectorError(f"{self._given} is being watched already.") from error
        except OSError as error:
            raise InspectorError(f"{error.filename} cannot be used: {error.strerror}.") from error
        if self._settings.skip_existing:
            self._project.mark_done(Done(path, state, "", None) for path, state in present.items())
        elif (earlier := self._settings.after) and Project.exists(earlier):
            theirs = Project(earlier).done_among(list(present)).values()
            self._project.mark_done(done for done in theirs if done.state == present[done.path])
        self._compare(present, noticed=0.0)
        self._spawn(lambda: self._lookout.run(self._stopped))
        self._spawn(self._read_on)

    def stop(self) -> None:
        super().stop()
        self._claim.release()

    def next(self, timeout: float) -> Arrival | None:
        self.fault = self._lookout.fault
        return super().next(timeout)

    def finished(self, arrival: Arrival, result: Result) -> None:
        if arrival.done:
            with self._lock:
                if self._unrecorded.get(arrival.done.path) is arrival.done:
                    del self._unrecorded[arrival.done.path]
        data = arrival.shot.data
        if data and result.verdict == "pass" and arrival.waited:
            self._true_tails.append(data[-TAIL:])

    def _hint(self, path: str, noticed: float | None = None) -> None:
        now = time.monotonic()
        with self._lock:
            self._pending.setdefault(path, Pending(now if noticed is None else noticed, now))
        self._wake.set()

    def _forget(self, path: str) -> None:
        with self._lock:
            self._pending.pop(path, None)

    def _compare(self, present: dict[str, str], noticed: float | None = None) -> None:
        unrecorded = dict(self._unrecorded)  # first, so that a file is in one of the two
        known = self._project.done_among(list(present)) | unrecorded
        for path, state in present.items():
            if path not in known or known[path].state != state:
                self._hint(path, noticed)
        # A coarse clock can hide that a camera has used the same name again.
        if self._tails and time.monotonic() - self._delivered < COARSEST_CLOCK:
            self._hint(list(self._tails)[-1])

    def _known(self, path: str) -> Done | None:
        return self._unrecorded.get(path) or self._project.done_among([path]).get(path)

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
        now = time.monotonic()
        try:
            facts = os.stat(path)
        except OSError:
            return self._miss(path, file)
        if state_of(facts) != file.state:
            file.state = state_of(facts)
            file.inode = facts.st_ino
            file.since = now
            file.due = now + SETTLE
            known = None if file.is_new else self._known(path)
            if not file.is_new and (known is None or known.state != file.state):
                # The hint may have been about what the name held before.
                self._announce(file, now if known and file.noticed else file.noticed)
        endless = file.noticed and now - file.noticed > LONGEST_WRITING * self._settings.deadline
        if now >= file.due or endless:
            file.due = now + RETRY
            self._read(
                path, file, overdue=bool(endless) or now - file.since > self._settings.deadline
            )
        return None

    def _read(self, path: str, file: Pending, overdue: bool) -> None:
        start, data, fault = time.perf_counter(), None, None
        try:
            data = photos.read_bytes(path)
        except PhotoError as error:
            fault = str(error)
        digest = None if data is None else hashlib.sha256(data).hexdigest()
        done = Done(path, file.state or "", f"{file.inode}:{file.state}", digest)
        known = self._known(path)
        same = known and (
            known.digest == digest if known.digest and digest else known.state == done.state
        )
        if same or self._was_renamed(done):
            if done != known and digest and path not in self._unrecorded:
                self._project.mark_done([done])
            return self._settle(path, file)
        shot = Shot(path, fault=fault) if data is None else Shot.of(path, data, start)
        doubtful = self._seems_unwritten(path, data)
        if (shot.pixels is not None and not doubtful) or overdue:
            with suppress(OSError):
                if state_of(os.stat(path)) != file.state and shot.pixels is not None:
                    return None
            if shot.fault:
                shot = replace(shot, fault=f"The file never became a complete photo. {shot.fault}")
            self._deliver(shot, file, done, doubtful)
        return None

    def _seems_unwritten(self, path: str, data: bytes | None) -> bool:
        """A file that is given its size first, or written over in place, can decode too early."""
        if data is None or data.startswith((b"\xff\xd8", b"\x89PNG")):  # these show their own end
            return False
        tail = data[-TAIL:]
        return (not any(tail) or tail == self._tails.get(path)) and tail not in self._true_tails

    def _was_renamed(self, done: Done) -> bool:
        earlier = [*list(self._unrecorded.values()), *self._project.done_as(done.identity)]
        return any(e[2:] == done[2:] and not os.path.exists(e.path) for e in earlier)

    def _miss(self, path: str, file: Pending) -> None:
        if not os.path.isdir(self._root) or (not file.is_new and self._known(path)):
            self._forget(path)  # scanning finds it again if it returns
        elif time.monotonic() - file.since > self._settings.deadline:
            if file.inode in self._inodes:  # it was renamed, and inspected under its new name
                return self._forget(path)
            self._deliver(
                Shot(path, fault="The file was taken away before it was inspected."), file
            )
        return None

    def _announce(self, file: Pending, noticed: float) -> None:
        file.is_new, file.noticed = True, noticed
        self.newest = max(self.newest, noticed)

    def _settle(self, path: str, file: Pending) -> None:
        """Stop looking at the file, unless it has changed meanwhile."""
        self._forget(path)
        with suppress(OSError):
            if state_of(os.stat(path)) != file.state:
                self._hint(path)

    def _deliver(
        self, shot: Shot, file: Pending, done: Done | None = None, waited: bool = False
    ) -> None:
        path = shot.path
        if not file.is_new:
            self._announce(file, file.noticed)
        if done:
            with self._lock:
                self._unrecorded[path] = done
            self._delivered = time.monotonic()
            self._inodes.append(file.inode or 0)
            self._tails.pop(path, None)
            self._tails[path] = (shot.data or b"")[-TAIL:]
            if len(self._tails) > REMEMBERED:
                del self._tails[next(iter(self._tails))]
        given = os.path.join(self._given, Path(path).relative_to(self._root))
        self._queue.put(Arrival(replace(shot, path=given), file.noticed, done, waited=waited))
        self._settle(path, file)
