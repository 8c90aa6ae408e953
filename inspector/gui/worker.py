"""The far side of a job, in its thread or process. Importing this module needs no Qt."""

import multiprocessing
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from inspector import demo
from inspector.project import Project, Training
from inspector.settings import Settings
from inspector.support import error_log
from inspector.support.errors import Cancelled
from inspector.support.progress import OnProgress, Progress

Work = Callable[[OnProgress], Any]  # returns its answer, or an iterator of items


def perform(work: Work, messages: Any, stop: Any) -> None:
    """Put (kind, value) on `messages`, ending in exactly one of done, failed and cancelled."""
    window = multiprocessing.parent_process()

    def on_progress(progress: Progress) -> None:
        if stop.is_set() or (window and not window.is_alive()):
            raise Cancelled
        messages.put(("progress", progress))

    try:
        answer = work(on_progress)
        if isinstance(answer, Iterator):
            for item in answer:
                messages.put(("item", item))
            answer = None
        messages.put(("done", answer))
    except Cancelled:
        messages.put(("cancelled", None))
    except Exception as error:
        messages.put(("failed", error_log.explain(error)))


def train(
    folder: Path, settings: Settings, afresh: bool, backbone: str | None, report: OnProgress
) -> Training:
    return Project(folder).train(
        settings=settings, afresh=afresh, backbone=backbone, on_progress=report
    )


def on_project(folder: Path, call: Callable[..., Any], *arguments: Any) -> Any:
    """A method of `Project`, for a process of its own. The last argument receives the progress."""
    return call(Project(folder), *arguments)


def build_demo(folder: Path, backbone: str | None, report: OnProgress) -> Path:
    return demo.build(folder, backbone, report).folder
