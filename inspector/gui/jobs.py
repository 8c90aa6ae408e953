"""All threads and processes of the window. Answers always arrive on the window's own thread."""

import gc
import multiprocessing
import queue
import sys
import threading
import time
from collections import deque
from collections.abc import Callable
from functools import cache
from typing import Any

from pyqtgraph.util.garbage_collector import GarbageCollector
from PySide6.QtCore import QObject, QTimer, Signal

from inspector.gui.worker import Work, perform

POLL_MS = 15
BUSY_SECONDS = 0.02  # spent on messages before the window gets to draw again
PATIENCE_SECONDS = 5  # for a job to stop when the window closes
LIBRARY = 50  # modules
ENDINGS = ("done", "failed", "cancelled")


class Job(QObject):
    """Runs one piece of work at a time."""

    progress = Signal(object)
    item = Signal(object)
    done = Signal(object)
    failed = Signal(str)
    cancelled = Signal(object)
    running_changed = Signal(bool)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._runner: Any = None
        self._messages: Any = None
        self._stop: Any = threading.Event()
        self._on_cancel: Callable[[], None] | None = None
        self._timer = QTimer(self, interval=POLL_MS)
        self._timer.timeout.connect(self._poll)

    @property
    def running(self) -> bool:
        return self._runner is not None

    def start(
        self, work: Work, own_process: bool = False, on_cancel: Callable[[], None] | None = None
    ) -> None:
        """Work for a process of its own must be a module's function, or a partial of one.

        `on_cancel` stops work that reports no progress.
        """
        self._on_cancel = on_cancel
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
                kind, value = "failed", "The work stopped suddenly, perhaps for lack of memory."
            if kind in ENDINGS:
                self._timer.stop()
                self._runner = None
                self.running_changed.emit(False)
            getattr(self, kind).emit(value)


class Latest(QObject):
    """Runs short pieces of work in turn, and answers only the one that was asked for last."""

    done = Signal(object)
    failed = Signal(str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._waiting: Callable[[], Any] | None = None
        self._wanted = False
        self._job = Job(self)
        self._job.done.connect(lambda answer: self._answer(self.done, answer))
        self._job.failed.connect(lambda message: self._answer(self.failed, message))

    def ask(self, work: Callable[[], Any]) -> None:
        self._wanted = True
        if self._job.running:
            self._waiting = work
        else:
            self._job.start(lambda _: work())

    def forget(self) -> None:
        """No answer is wanted any more."""
        self._waiting, self._wanted = None, False

    def _answer(self, signal: Any, value: Any) -> None:
        work, self._waiting = self._waiting, None
        if work:
            self.ask(work)
        elif self._wanted:
            signal.emit(value)


class InTurn(Job):
    """Runs short pieces of work one after another, and drops none, even when the window closes."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._waiting = deque[Callable[[], Any]]()
        self.done.connect(self._next)
        self.failed.connect(self._next)

    def add(self, work: Callable[[], Any]) -> None:
        self._waiting.append(work)
        self._next()

    def abandon(self) -> None:
        super().abandon()
        while self._waiting:
            perform(lambda _: self._waiting.popleft()(), queue.Queue(), threading.Event())

    def _next(self) -> None:
        if self._waiting and not self.running:
            work = self._waiting.popleft()
            self.start(lambda _: work())


class _Collector(GarbageCollector):  # type: ignore[misc]
    """Leaves loaded libraries out of its collections, which would otherwise stall the window."""

    _modules = 0

    def check(self) -> None:
        if len(sys.modules) > self._modules + LIBRARY:
            self._modules = len(sys.modules)
            gc.freeze()
        super().check()


@cache
def collect_garbage_here() -> object:
    """Left to itself, Python may destroy Qt objects on a job's thread, which crashes."""
    return _Collector()
