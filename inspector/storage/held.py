"""Retries a rename. On Windows, a virus scanner or an indexer may hold a new file for a while."""

import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

PAUSES = (0.02, 0.05, 0.1, 0.2, 0.4, 0.8, 1.5, 2.0)  # seconds


def retry_rename(rename: Callable[[Path, Path], object], source: Path, target: Path) -> None:
    for pause in PAUSES:
        with suppress(PermissionError):
            rename(source, target)
            return
        time.sleep(pause)
    rename(source, target)
