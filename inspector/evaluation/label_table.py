"""Reads labels from a CSV file, as a spreadsheet saves it: a photo and its label on each row."""

import csv
import io
import os
from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import cached_property
from itertools import zip_longest
from pathlib import Path

import charset_normalizer

from inspector import photos
from inspector.errors import InspectorError
from inspector.evaluation.labels import GOOD, label_of, plain

MAX_MEGABYTES = 20
ENCODINGS = ["utf_8", "utf_16", "cp1252"]
LABEL_HEADINGS = ("label", "class", "truth", "result", "status", "verdict")  # the surest first
KIND_HEADINGS = ("kind", "defect", "defect kind", "defect type", "type")


def names_in_table(file: Path, good: Collection[str]) -> tuple[dict[str, str], dict[str, str]]:
    """The name given to each photo file; and, for each row that gives none, the reason."""
    rows = _rows(file)
    columns = list(zip_longest(*rows, fillvalue=""))
    paths = max(columns, key=lambda column: sum(map(_is_photo, column)), default=())
    first = next((number for number, cell in enumerate(paths) if _is_photo(cell)), None)
    if first is None:
        raise InspectorError(f"{file} has no column of photo files, such as part-01.png.")
    others = [column for column in columns if column is not paths and any(column[first:])]
    labels = _label_column(file, others, first, good)
    kinds = next((c for c in others if _heading(c, first) in KIND_HEADINGS), labels)

    finder, names, refused = _Finder(file.parent), dict[str, str](), dict[str, str]()
    contradicted = set()
    for number in range(first, len(rows)):
        path, name = paths[number], labels[number]
        if not (_is_photo(path) or name):  # an empty row, or a remark
            continue
        found = finder.matches(path)
        if len(found) != 1 or not name:
            reason = "It has no label." if name == "" else "No photo has that name."
            if len(found) > 1:
                reason = "Several photos have that name; give its folder too."
            refused[f"Row {number + 1} of {file.name} ({path})"] = reason
            continue
        name = name if label_of(name, good) == GOOD else kinds[number] or name
        if label_of(names.setdefault(found[0], name), good) != label_of(name, good):
            contradicted.add(found[0])
    refused |= dict.fromkeys(sorted(contradicted), "The table gives it different labels.")
    return {path: name for path, name in names.items() if path not in contradicted}, refused


def _rows(file: Path) -> list[list[str]]:
    """With the separator that sets most photo files apart from their labels."""
    try:
        if file.stat().st_size > MAX_MEGABYTES * 1e6:
            raise InspectorError(f"{file} is larger than the limit of {MAX_MEGABYTES} MB.")
        text = str(charset_normalizer.from_path(file, cp_isolation=ENCODINGS).best() or "")
    except OSError as error:
        raise InspectorError(f"{file} cannot be opened: {error.strerror}.") from error
    try:
        readings = [
            [
                [cell.strip() for cell in row]
                for row in csv.reader(io.StringIO(text, None), delimiter=d, skipinitialspace=True)
            ]
            for d in ";\t,|"
        ]
    except csv.Error as error:
        raise InspectorError(f"{file} is not a CSV table ({error}).") from error
    return max(readings, key=lambda rows: sum(len(r) > 1 and any(map(_is_photo, r)) for r in rows))


def _is_photo(cell: str) -> bool:
    return cell.lower().endswith(photos.SUFFIXES)


def _heading(column: Sequence[str], first: int) -> str:
    return next((plain(cell.replace("_", " ")) for cell in reversed(column[:first]) if cell), "")


def _label_column(
    file: Path, columns: Sequence[Sequence[str]], first: int, good: Collection[str]
) -> Sequence[str]:
    headed = ([c for c in columns if _heading(c, first) == name] for name in LABEL_HEADINGS)
    with_good = [c for c in columns if any(x and label_of(x, good) == GOOD for x in c[first:])]
    for fitting in (next(headed), with_good, *headed, columns):
        if len(fitting) == 1:
            return fitting[0]
    raise InspectorError(f"It is not clear which column of {file} holds the labels; head it label.")


class _Finder:
    """Finds the photo that a cell names, though the table may come from another PC."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def matches(self, cell: str) -> list[str]:
        cell = cell.replace("\\", "/")
        if not _is_photo(cell):
            return []
        # A path to another machine is never followed, since that would contact the machine.
        if not cell.startswith("//") and os.path.isfile(self._folder / cell):
            return [str(self._folder / cell)]
        wanted = [part for part in plain(cell).split("/") if part not in ("", ".")]
        return [
            path
            for parts, path in self._by_name[wanted[-1]]
            if all(a == b for a, b in zip(reversed(parts), reversed(wanted), strict=False))
        ]

    @cached_property
    def _by_name(self) -> dict[str, list[tuple[list[str], str]]]:
        index = defaultdict(list)
        for path in photos.under(self._folder):
            parts = [plain(part) for part in Path(path).relative_to(self._folder).parts]
            index[parts[-1]].append((parts, path))
        return index
