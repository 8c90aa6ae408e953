"""Notices files in a folder: at once by the system's events, and surely by scanning.

Events are only hints, because a network share sends none and a burst can overflow them.
"""

import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import BaseObserver

from inspector import photos

SCAN_EVERY = 0.5  # seconds
SCAN_SHARE = 0.05  # of the time, at most, in a large folder
WRITES = [
    *(events.FileCreatedEvent, events.FileModifiedEvent, events.FileMovedEvent),
    *(events.DirCreatedEvent, events.DirMovedEvent),
]


def state_of(facts: os.stat_result) -> str:
    return f"{facts.st_size}:{facts.st_mtime_ns}"


def listing(folder: str) -> dict[str, str]:
    """The state of each photo under the folder, oldest first."""

    def walk(parent: str) -> Iterator[tuple[int, str, str]]:
        with os.scandir(parent) as entries:
            for entry in entries:
                with suppress(FileNotFoundError):
                    if entry.is_dir(follow_symlinks=False):
                        yield from () if photos.is_clutter(entry.name) else walk(entry.path)
                    elif photos.is_photo(entry.name):
                        yield entry.stat().st_mtime_ns, entry.path, state_of(entry.stat())

    return {path: state for _, path, state in sorted(walk(folder))}


class Lookout(events.FileSystemEventHandler):
    def __init__(
        self,
        folder: str,
        on_file: Callable[[str], None],
        on_moved_away: Callable[[str], None],
        on_listing: Callable[[dict[str, str]], None],
    ) -> None:
        self._folder, self._on_listing = folder, on_listing
        self._on_file, self._on_moved_away = on_file, on_moved_away
        self._observer: BaseObserver | None = None
        self._watched: int | None = None  # the folder's inode
        self._fault: str | None = None
        self._due = time.monotonic()

    @property
    def fault(self) -> str | None:
        hangs = time.monotonic() > self._due + 30
        return f"The folder {self._folder} does not answer." if hangs else self._fault

    def run(self, stopped: threading.Event) -> None:
        while not stopped.is_set():
            start = time.monotonic()
            try:
                self._listen(os.stat(self._folder).st_ino)
                self._on_listing(listing(self._folder))
                self._fault = None
            except OSError as error:
                self._listen(None)
                self._fault = f"The folder {error.filename} cannot be read ({error.strerror})."
            pause = max(SCAN_EVERY, min(10, (time.monotonic() - start) / SCAN_SHARE))
            self._due = time.monotonic() + pause
            stopped.wait(pause)
        self._listen(None)

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        path = os.fsdecode(event.dest_path or event.src_path)
        if event.dest_path:
            self._on_moved_away(os.fsdecode(event.src_path))
        *parents, name = os.path.relpath(path, self._folder).split(os.sep)
        if (
            not event.is_directory
            and photos.is_photo(name)
            and not any(map(photos.is_clutter, parents))
        ):
            self._on_file(path)

    def _listen(self, inode: int | None) -> None:
        if inode == self._watched:
            return
        if self._observer:
            self._observer.stop()
        self._observer, self._watched = None, inode
        if inode is not None:
            with suppress(OSError):  # scanning alone is slower, but misses nothing
                (observer := Observer()).schedule(
                    self, self._folder, recursive=True, event_filter=WRITES
                )
                observer.start()
                self._observer = observer
