"""Notices files in a folder: quickly through system events, and reliably by scanning.

Events are only hints, because a network share sends none and a burst can overflow them.
"""

import os
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Protocol

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import BaseObserver

from inspector import photos
from inspector.storage.files import KEPT

SCAN_EVERY = 0.5  # seconds
SCAN_SHARE = 0.05  # the largest share of the time that is spent on scanning a large folder
EVENT_DELAY = 0.05  # seconds, at most, from a change to its event
QUICK_SCAN = 0.3  # seconds that a trigger waits for a scan
CHANGES = [
    *(events.FileCreatedEvent, events.FileModifiedEvent, events.FileMovedEvent),
    *(events.DirCreatedEvent, events.DirMovedEvent, events.FileDeletedEvent),
]


def state_of(facts: os.stat_result) -> str:
    return f"{facts.st_size}:{facts.st_mtime_ns}"


def listing(folder: str, project: Path) -> dict[str, str]:
    """Return each photo's state by path, oldest first. Links into the project are skipped."""
    found, own = [], [os.path.realpath(path) for path in (project, project / KEPT)]
    for entry in photos.entries_under(folder, own):
        with suppress(FileNotFoundError):
            found.append((entry.stat().st_mtime_ns, entry.path, state_of(entry.stat())))
    return {path: state for _, path, state in sorted(found)}


class Listener(Protocol):
    """Receives the changes in a folder. Each `earliest` is a time before the reported change."""

    def on_file(self, path: str, earliest: float) -> None: ...
    def on_moved_away(self, path: str) -> None: ...
    def on_deleted(self, path: str) -> None: ...
    def on_listing(self, present: dict[str, str], earliest: float, began: float) -> None: ...


class FolderWatcher(events.FileSystemEventHandler):
    def __init__(self, folder: str, project: Path, listener: Listener) -> None:
        self._folder, self._project, self._listener = folder, project, listener
        self._observer: BaseObserver | None = None
        self._watched: int | None = None  # the folder's inode
        self._fault: str | None = None
        self._due = time.perf_counter()
        self._scanned = 0.0  # when the last whole scan began
        self._scan_seconds, self._hears_events = 0.0, False
        self._wanted, self._progress = threading.Event(), threading.Condition()

    @property
    def fault(self) -> str | None:
        hangs = time.perf_counter() > self._due + 30
        return f"The folder {self._folder} does not answer." if hangs else self._fault

    def run(self, stopped: threading.Event) -> None:
        while not stopped.is_set():
            self._wanted.clear()
            try:
                self._listen(os.stat(self._folder).st_ino)
                self.scan()
                self._fault = None
            except OSError as error:
                self._listen(None)
                self._scanned, self._hears_events = 0.0, False
                self._fault = f"The folder {error.filename} cannot be read ({error.strerror})."
            pause = max(SCAN_EVERY, min(10, self._scan_seconds / SCAN_SHARE))
            self._due = time.perf_counter() + pause
            if not stopped.is_set():
                self._wanted.wait(pause)
        self._listen(None)

    def wake(self) -> None:
        self._wanted.set()

    def scan(self) -> None:
        began = time.perf_counter()
        self._listener.on_listing(listing(self._folder, self._project), self._scanned, began)
        with self._progress:
            self._scanned, self._scan_seconds = began, time.perf_counter() - began
            self._progress.notify_all()

    def catch_up(self) -> None:
        """Wait until any file that is saved afterwards will be known as later than this call."""
        now = time.perf_counter()
        if self._hears_events and self._scan_seconds > EVENT_DELAY:
            time.sleep(EVENT_DELAY)
        elif self._scanned:
            with self._progress:
                self.wake()
                self._progress.wait_for(lambda: self._scanned > now, QUICK_SCAN)

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        path = os.fsdecode(event.dest_path or event.src_path)
        if isinstance(event, events.FileDeletedEvent):
            return self._listener.on_deleted(path)
        if event.dest_path:
            self._listener.on_moved_away(os.fsdecode(event.src_path))
        *parents, name = os.path.relpath(path, self._folder).split(os.sep)
        if (
            not event.is_directory
            and photos.is_photo(name)
            and not any(map(photos.is_clutter, parents))
        ):
            self._hears_events = True
            self._listener.on_file(path, max(self._scanned, time.perf_counter() - EVENT_DELAY))
        return None

    def _listen(self, inode: int | None) -> None:
        if inode == self._watched:
            return
        if self._observer:
            self._observer.stop()
        self._observer, self._watched = None, inode
        if inode is not None:
            with suppress(OSError):  # scanning alone is slower, but misses nothing
                (observer := Observer()).schedule(
                    self, self._folder, recursive=True, event_filter=CHANGES
                )
                observer.start()
                self._observer = observer
