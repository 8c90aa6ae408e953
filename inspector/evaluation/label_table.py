"""Reads labels from a table, as a spreadsheet saves it: a photo and its label on each row."""

import os
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import zip_longest
from pathlib import Path

from inspector import photos
from inspector.evaluation import sheets
from inspector.evaluation.labels import KnownLabels, Named, key_of, plain
from inspector.evaluation.sheets import Sheet
from inspector.photos import has_photo_suffix
from inspector.support.errors import InspectorError, UnclearLabelSource

LABEL_HEADINGS = (
    *("label", "class", "truth", "groundtruth", "result", "status", "verdict", "finding"),
    *("ergebnis", "befund", "résultat", "resultado", "判定", "結果", "结果"),
)
KIND_HEADINGS = ("kind", "defect", "defectkind", "defecttype", "type")
NO_LABEL = ("", "?", "na", "#na", "unknown", "tbd")


@dataclass(frozen=True, eq=False)
class Column:
    number: int  # from 1
    heading: str
    cells: Sequence[str]  # from the first row that names a photo
    values: list[str]  # the distinct values, on the rows that name a photo

    @property
    def name(self) -> str:
        return self.heading or str(self.number)

    @property
    def counts_or_measures(self) -> bool:
        """Whether it holds running numbers, times or sizes, and so no labels."""
        varied = len(self.values) > max(2, sum(map(bool, self.cells)) // 2)
        return varied and all(re.search(r"\d", value) for value in self.values)


def names_in_table(file: Path, known: KnownLabels, column: str | None = None) -> Named:
    """Read each photo's label name from a table. `column` is the labels' heading or number."""
    named, sources, finder = Named(""), [], _Finder(file.parent)
    for sheet in sheets.read(file):
        if any(has_photo_suffix(cell) for row in sheet.rows for cell in row):
            sources.append(_read_sheet(sheet, known, column, finder, named))
    if not sources:
        raise InspectorError(f"{file} has no column of photo files, such as part-01.png.")
    named.source = " and ".join(sources)
    return named


def _read_sheet(
    sheet: Sheet, known: KnownLabels, column: str | None, finder: "_Finder", named: Named
) -> str:
    """Add the sheet's rows to `named`, and return a description of the labels' column."""
    first, paths, others = _columns(sheet)
    labels = _label_column(sheet, others, known, column)
    kinds = next((c for c in others if key_of(c.heading) in KIND_HEADINGS), labels)
    rows = zip(paths, labels.cells, kinds.cells, strict=True)
    for number, (path, name, kind) in enumerate(rows, first + 1):
        if not (has_photo_suffix(path) or name):  # an empty row, or a remark
            continue
        sheet.require_readable(path + name + kind)
        found = finder.matches(path)
        if len(found) == 1 and key_of(name) not in NO_LABEL:
            named.names.append((found[0], name, "" if key_of(kind) in NO_LABEL else kind))
            continue
        reason = "It has no label." if key_of(name) in NO_LABEL else "No photo has that name."
        if len(found) > 1:
            reason = "Several photos have that name; give its folder too."
        named.refused[f"Row {number} of {sheet.name} ({path})"] = reason
    heading = f'"{labels.heading}"' if labels.heading else labels.number
    with_kinds = f', with kinds from "{kinds.heading}"' * (kinds is not labels)
    return f"column {heading} of {sheet.name}{with_kinds}"


def _columns(sheet: Sheet) -> tuple[int, Sequence[str], list[Column]]:
    """Return the first row that names a photo, and from there the photo column and the others."""
    columns = list(zip_longest(*sheet.rows, fillvalue=""))
    counts = [sum(map(has_photo_suffix, column)) for column in columns]
    paths = columns[counts.index(max(counts))]
    with_photo = [number for number, cell in enumerate(paths) if has_photo_suffix(cell)]
    first, others = with_photo[0], []
    for number, (cells, count) in enumerate(zip(columns, counts, strict=True), 1):
        heading = next(filter(None, reversed(cells[:first])), "")
        values = sorted({plain(cells[row]) for row in with_photo} - {""})
        if count == max(counts) and "mask" not in plain(heading):
            if any(_file_name(cells[row]) != _file_name(paths[row]) for row in with_photo):
                raise InspectorError(
                    f"Columns {counts.index(count) + 1} and {number} of {sheet.name} both name "
                    "photos. Keep only the one that the labels belong to."
                )
            paths = max(paths, cells, key=lambda column: len(column[first]))  # the fuller path
        elif values and not all(map(has_photo_suffix, values)):
            others.append(Column(number, heading, cells[first:], values))
        elif key_of(heading) in LABEL_HEADINGS:  # it is empty, and no other may stand in for it
            others.append(Column(number, heading, cells[first:], []))
    return first, paths[first:], others


def _file_name(cell: str) -> str:
    return plain(cell).replace("\\", "/").rpartition("/")[2]


def _label_column(
    sheet: Sheet, columns: Sequence[Column], known: KnownLabels, chosen: str | None
) -> Column:
    if not columns:
        raise InspectorError(f"{sheet.name} has no column of labels beside the photo files.")
    if chosen is None:
        fitting = [c for c in columns if key_of(c.heading) == "label"]
        fitting = fitting or _possible_columns(columns, known)
    else:
        fitting = [c for c in columns if plain(c.heading) == plain(chosen)]
        fitting = fitting or [c for c in columns if str(c.number) == chosen]
        if not fitting:
            names = ", ".join(column.name for column in columns)
            raise InspectorError(f"{sheet.name} has no column {chosen} of labels, only: {names}.")
    if len(fitting) == 1:
        return fitting[0]
    alike = len({plain(column.name) for column in fitting}) < len(fitting)
    choices = {str(c.number) if alike else c.name: c.values for c in fitting}
    raise UnclearLabelSource(f"column of {sheet.name}", choices)


def _possible_columns(columns: Sequence[Column], known: KnownLabels) -> list[Column]:
    """List every column that could hold the labels, for a table with no `label` heading."""

    def has_labels(column: Column) -> bool:
        return any(map(known.may_be_label, column.values))

    def sorts_parts(column: Column) -> bool:
        return len(set(map(known.is_good, column.values))) == 2

    headed = [c for c in columns if key_of(c.heading) in LABEL_HEADINGS]
    kinds = [c for c in columns if key_of(c.heading) in KIND_HEADINGS]
    rest = [c for c in columns if c not in headed and not c.counts_or_measures]
    if sorting := list(filter(sorts_parts, headed or rest)):
        # It tells good parts from others. Only a column that also varies can say otherwise.
        rest = [c for c in rest if c in sorting or (len(c.values) > 1 and c not in kinds)]
        rest = list(filter(has_labels, rest)) if headed else rest
    elif any(len(column.values) > 1 for column in headed):
        rest = [c for c in rest if has_labels(c) and c not in kinds]
    return [c for c in columns if c in headed or c in rest] or list(columns)


class _Finder:
    """Finds the photo that a cell names, though the table may come from another PC."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def matches(self, cell: str) -> list[str]:
        cell = cell.replace("\\", "/")
        if not has_photo_suffix(cell):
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
