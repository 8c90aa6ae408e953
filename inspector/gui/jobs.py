"""All threads and processes of the window. Answers always arrive on the window's own thread."""

import gc
import multiprocessing
import queue
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Any, TypeVar

from pyqtgraph.util.garbage_collector import GarbageCollector
from PySide6.QtCore import QObject, QTimer, Signal

from inspector.gui.worker import Work, perform
from inspector.support.progress import OnProgress

POLL_MS = 15
BUSY_SECONDS = 0.02  # spent on messages before the window gets to draw again
PATIENCE_SECONDS = 5  # for a job to stop when the window closes
LIBRARY = 50  # modules
ENDINGS = ("done", "failed", "cancelled")


T = TypeVar("T")
OnDone = Callable[[T], object]  # it is called on the window's thread


def nothing(answer: object) -> None:
    """Ignore the answer. Use this as `on_done` when the answer is not needed."""


class Job(QObject):
    """Runs one piece of work at a time. Each piece names the function that gets its answer."""

    progress = Signal(object)
    failed = Signal(str)
    cancelled = Signal()
    running_changed = Signal(bool)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._runner: Any = None
        self._messages: Any = None
        self._stop: Any = threading.Event()
        self._receivers: dict[str, OnDone[Any]] = {}  # by the kind of message
        self._on_cancel: Callable[[], None] | None = None
        self._timer = QTimer(self, interval=POLL_MS)
        self._timer.timeout.connect(self._poll)

    @property
    def running(self) -> bool:
        return self._runner is not None

    def run(
        self, work: Callable[[OnProgress], T], on_done: OnDone[T], own_process: bool = False
    ) -> None:
        """Start the work. With `own_process`, it must be a module's function or its partial."""
        self._start(work, {"done": on_done}, own_process)

    def stream(
        self,
        work: Callable[[OnProgress], Iterator[T]],
        on_item: OnDone[T],
        on_done: OnDone[None] = nothing,
        on_cancel: Callable[[], None] | None = None,
    ) -> None:
        """Run work that yields its answers. `on_cancel` stops work that reports no progress."""
        self._start(work, {"item": on_item, "done": on_done}, on_cancel=on_cancel)

    def _start(
        self,
        work: Work,
        receivers: dict[str, OnDone[Any]],
        own_process: bool = False,
        on_cancel: Callable[[], None] | None = None,
    ) -> None:
        self._on_cancel = on_cancel
        self._receivers = receivers | {
            "progress": self.progress.emit,
            "failed": self.failed.emit,
            "cancelled": lambda _: self.cancelled.emit(),
        }
        runner: Callable[..., Any]
        if own_process:
            spawn = multiprocessing.get_context("spawn")  # a fork can deadlock in OpenCV or torch
            runner, self._messages, self._stop = spawn.Process, spawn.Queue(), spawn.Event()
        else:
            runner, self._messages, self._stop = threading.Thread, queue.Queue(), threading.Event()
        self._runner = runner(target=perform, args=(work, self._messages, self._stop), daemon=True)
        self._runner.start()
        self._timer.start()
        self.running_changed.emit(True)

    def cancel(self) -> None:
        self._stop.set()
        if self._on_cancel:
            self._on_cancel()

    def abandon(self) -> None:
        """Stop the work and wait for it, with no more signals."""
        self._timer.stop()
        if self.running:
            self.cancel()
            self._runner.join(PATIENCE_SECONDS)
            if not isinstance(self._runner, threading.Thread):
                self._runner.kill()
            self._runner = None

    def _poll(self) -> None:
        deadline = time.monotonic() + BUSY_SECONDS
        while self.running and time.monotonic() < deadline:
            alive = self._runner.is_alive()
            try:
                kind, value = self._messages.get_nowait()
            except queue.Empty:
                if alive:
                    return
                kind, value = (
                    "failed",
                    "The work stopped suddenly, perhaps because memory was full.",
                )
            receive = self._receivers[kind]
            if kind in ENDINGS:
                self._timer.stop()
                self._runner = None
                self.running_changed.emit(False)
            receive(value)


class Latest(QObject):
    """Runs short pieces of work in turn, and answers only the one that was asked for last."""

    failed = Signal(str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._waiting: tuple[Callable[[], Any], OnDone[Any]] | None = None
        self._wanted = False
        self._job = Job(self)
        self._job.failed.connect(partial(self._answer, self.failed.emit))

    def ask(self, work: Callable[[], T], on_done: OnDone[T]) -> None:
        self._wanted = True
        if self._job.running:
            self._waiting = work, on_done
        else:
            self._job.run(lambda _: work(), partial(self._answer, on_done))

    def forget(self) -> None:
        """Drop the answer of any work that has been asked for."""
        self._waiting, self._wanted = None, False

    def _answer(self, receive: OnDone[Any], value: Any) -> None:
        waiting, self._waiting = self._waiting, None
        if waiting:
            self.ask(*waiting)
        elif self._wanted:
            receive(value)


class InTurn(Job):
    """Runs short pieces of work one after another, and drops none, even when the window closes."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._waiting = deque[tuple[Callable[[], Any], OnDone[Any]]]()
        self.running_changed.connect(self._next)

    def add(self, work: Callable[[], T], on_done: OnDone[T]) -> None:
        self._waiting.append((work, on_done))
        self._next()

    def abandon(self) -> None:
        super().abandon()
        while self._waiting:
            run_and_wait(self._waiting.popleft()[0])

    def _next(self) -> None:
        if self._waiting and not self.running:
            work, on_done = self._waiting.popleft()
            self.run(lambda _: work(), on_done)


def run_and_wait(work: Callable[[], object]) -> None:
    """Finish work while a project closes, when no page is left to get its answer."""
    arguments = lambda _: work(), queue.Queue[Any](), threading.Event()
    (thread := threading.Thread(target=perform, args=arguments, daemon=True)).start()
    thread.join(PATIENCE_SECONDS)


class _Collector(GarbageCollector):  # type: ignore[misc]
    """A garbage collector that skips loaded libraries. Scanning them would freeze the window."""

    _modules = 0

    def check(self) -> None:
        if len(sys.modules) > self._modules + LIBRARY:
            self._modules = len(sys.modules)
            gc.freeze()
        super().check()


@cache
def collect_garbage_here() -> object:
    """Collect garbage only on this thread. Destroying Qt objects on a job's thread crashes."""
    return _Collector()
