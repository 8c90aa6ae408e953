"""Progress and messages, on standard error."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from tqdm import tqdm

from inspector.progress import OnProgress, Progress

LOG_EVERY = 5  # seconds between lines when standard error is not a terminal


def say(message: str) -> None:
    tqdm.write(message, file=sys.stderr)


@contextmanager
def progress_shown() -> Iterator[OnProgress]:
    """A bar on a terminal; otherwise a line for each stage, and then one now and again."""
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
