"""Prints results on standard output, and progress and messages on standard error."""

import json
import sys
import time
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, is_dataclass
from typing import Any

from tqdm import tqdm

from inspector import wording
from inspector.inspection.result import Result
from inspector.project import Project
from inspector.storage.dataset import ImportSummary
from inspector.storage.history import Row
from inspector.support.progress import OnProgress, Progress

LOG_EVERY = 5  # seconds between lines when standard error is not a terminal
JSON = json.JSONEncoder(default=lambda v: asdict(v) if is_dataclass(v) else str(v))  # type: ignore[arg-type]


def say(message: str) -> None:
    tqdm.write(message, file=sys.stderr)


def sign_in(project: Project, options: Namespace) -> Project:
    """Give the project the name and the PIN from the command line."""
    project.user = options.name or project.user
    project.enter_pin(options.pin)
    return project


def tell(summary: ImportSummary) -> bool:
    """Print which files were added or refused, and return whether all could be used."""
    for path, reason in summary.refused.items():
        say(f"{path}: {reason}")
    say(wording.about_import(summary))
    return not summary.refused


def result_line(result: Result) -> str:
    score = "" if result.score is None else f"{result.score:.2f}"
    notes = " ".join(filter(None, [result.reason, wording.about_shift(result)]))
    return f"{result.verdict:9} {score:>5}  {result.path}  {notes}".rstrip()


def print_json(*objects: Any) -> None:
    for each in objects:
        print(JSON.encode(each))


def print_row(row: Row, as_json: bool) -> None:
    if as_json:
        return print_json(row)
    notes = [row["path"], row["lot"] and f"lot {row['lot']}"]
    notes.append(row["label"] and f"({row['label']}, labelled by {row['labelled_by']})")
    start = f"{row['id']:6}  {wording.moment(row['time'])}  {row['verdict']:9}"
    return print("  ".join([start, *filter(None, notes)]))


def print_table(rows: wording.Table) -> None:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print("  ".join(map(str.ljust, row, widths)).rstrip())


@contextmanager
def progress_shown() -> Iterator[OnProgress]:
    """Show progress: a bar on a terminal, otherwise a message per stage and every few seconds."""
    stage, said = "", 0.0
    layout = "{percentage:3.0f}% |{bar:24}| {desc}"
    with tqdm(total=1, bar_format=layout, leave=False, disable=None) as bar:

        def show(progress: Progress) -> None:
            nonlocal stage, said
            if not bar.disable:
                bar.n = progress.fraction
                bar.set_description_str(str(progress))
            elif progress.stage != stage or time.monotonic() - said > LOG_EVERY:
                stage, said = progress.stage, time.monotonic()
                say(f"{progress.fraction:4.0%} {progress}")

        yield show
