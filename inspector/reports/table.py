"""Writes result rows as a CSV file that a spreadsheet opens safely."""

import csv
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from inspector.photos import PathLike
from inspector.storage.outputs import writing

COLUMNS = (
    *("path", "verdict", "reason", "score", "threshold", "shift", "shift_details"),
    *("part_residual", "background_residual", "regions", "version", "ms"),
    *("review_threshold", "id"),
)
LAST_COLUMNS = ("recipe", "reason_code")
HISTORY_COLUMNS = ("time", "station", "lot", "label", "overruled", "labelled_by", "labelled_at")
TEXTS = (str, list)
REGION = "%(width)sx%(height)s at %(x)s,%(y)s"
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


@contextmanager
def csv_file(path: PathLike, *more_columns: str) -> Iterator[Callable[[Mapping[str, Any]], None]]:
    """Open a CSV file, write its header, and yield a function that appends one row."""
    # The byte-order mark tells Excel that the text is UTF-8.
    with (
        writing(path, "result table"),
        open(path, "w", newline="", encoding="utf-8-sig", errors="backslashreplace") as file,
    ):
        writer, columns = csv.writer(file), (*COLUMNS, *more_columns, *LAST_COLUMNS)
        writer.writerow(columns)

        def write(row: Mapping[str, Any]) -> None:
            values = map(row.get, columns)
            writer.writerow([_text(v) if isinstance(v, TEXTS) else v for v in values])

        yield write


def _text(value: str | list[Any]) -> str:
    if isinstance(value, list):
        value = "; ".join([item if isinstance(item, str) else REGION % item for item in value])
    return f"'{value}" if value.lstrip(" ").startswith(FORMULA_STARTS) else value
