"""The code that runs in a job's thread or process. Importing this module needs no Qt."""

import multiprocessing
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from inspector import demo
from inspector.evaluation.codes import CodeLength
from inspector.evaluation.comparison import Ranked
from inspector.photos import Array
from inspector.project import Project, Training
from inspector.settings import Settings
from inspector.support import error_log
from inspector.support.errors import Cancelled
from inspector.support.progress import OnProgress, Progress

Work = Callable[[OnProgress], Any]  # returns its answer, or an iterator of items


def perform(work: Work, messages: Any, stop: Any) -> None:
    """Run the work, and put (kind, value) on `messages`. The last is done, failed or cancelled."""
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
    folder: Path,
    user: str,
    settings: Settings,
    from_scratch: bool,
    backbone: str | None,
    report: OnProgress,
) -> Training:
    (project := Project(folder)).user = user
    return project.train((), settings, afresh=from_scratch, backbone=backbone, on_progress=report)


def compare_models(
    folder: Path, choices: list[Settings], backbone: str | None, report: OnProgress
) -> list[Ranked]:
    return Project(folder).compare_models(choices, backbone, report)


def code_lengths(
    folder: Path, settings: Settings, report: OnProgress
) -> tuple[list[Array], list[CodeLength]]:
    return Project(folder).code_lengths(settings, on_progress=report)


def build_demo(folder: Path, backbone: str | None, report: OnProgress) -> Path:
    return demo.build(folder, backbone, report).folder
