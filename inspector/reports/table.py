"""Writes result rows as a CSV file that a spreadsheet opens safely."""

import csv
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from inspector.photos import PathLike

COLUMNS = (
    *("path", "verdict", "reason", "score", "threshold", "shift", "shift_details"),
    *("part_residual", "background_residual", "regions", "version", "ms"),
    *("review_threshold", "id"),
)
HISTORY_COLUMNS = ("time", "station", "lot", "label", "overruled", "labelled_by", "labelled_at")
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


@contextmanager
def csv_file(path: PathLike, *more_columns: str) -> Iterator[Callable[[Mapping[str, Any]], None]]:
    """Gives a function that appends one row."""
    # The byte-order mark tells Excel that the text is UTF-8.
    with open(path, "w", newline="", encoding="utf-8-sig", errors="backslashreplace") as file:
        writer, columns = csv.writer(file), (*COLUMNS, *more_columns)
        writer.writerow(columns)
        yield lambda row: writer.writerow(_cell(row.get(column)) for column in columns)


def _cell(value: Any) -> Any:
    if isinstance(value, list):
        region = "{width}x{height} at {x},{y}".format_map
        value = "; ".join(item if isinstance(item, str) else region(item) for item in value)
    return (
        f"'{value}"
        if isinstance(value, str) and value.lstrip(" ").startswith(FORMULA_STARTS)
        else value
    )
