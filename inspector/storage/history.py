"""The record of every inspection and of its reviews. Nothing in it is ever changed."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, fields
from datetime import datetime
from pathlib import Path
from sqlite3 import Connection
from typing import Any, NamedTuple

from inspector.inspection.result import Result
from inspector.photos import FileReference
from inspector.storage.database import Database, as_text, now
from inspector.storage.files import KEPT
from inspector.support.errors import InspectorError

PAGE = 1000  # rows read at a time, so that a slow reader does not hold up inspections
# Whether the last review of the inspection says the opposite of its verdict.
OVERRULED = (
    "(SELECT overrules(label, verdict) FROM reviews WHERE inspection = history.id"
    " ORDER BY reviews.id DESC LIMIT 1)"
)
EXTRA = ("id", "time", "station", "lot", "label", "labelled_by", "labelled_at", "overruled", "kept")

Row = dict[str, Any]


class Figures(NamedTuple):
    """What trends need of one inspection."""

    time: str
    version: int
    verdict: str
    score: float | None
    shifted: int
    x: float | None  # the worst defect's place, in shares of the aligned part's sides
    y: float | None


@dataclass(frozen=True)
class Search:
    """A filter on the history. Every condition that is given must hold."""

    since: str | None = None  # a local time or its start, such as 2027-01-02 or 2027-01-02T14
    until: str | None = None  # the same; all of that day, hour or minute counts
    station: str | None = None
    lot: str | None = None  # * stands for any text
    version: int | None = None
    threshold: float | None = None  # to three decimals
    verdict: str | None = None  # or "rejected", for all but pass
    overruled: bool | None = None

    def __post_init__(self) -> None:
        for time in filter(None, (self.since, self.until)):
            try:
                in_full = datetime.fromisoformat(time).isoformat("T", "milliseconds")
                if not in_full.startswith(time.replace(" ", "T")):
                    raise ValueError
            except ValueError:
                raise InspectorError(
                    f"{time} is not a time like 2027-01-02 or 2027-01-02 14:30."
                ) from None

    def clause(self) -> tuple[str, list[Any]]:
        reviewed = f"history.id IN (SELECT inspection FROM reviews) AND {OVERRULED}"
        tests = {
            "since": "history.time >= replace(?, ' ', 'T')",
            "until": "history.time < replace(?, ' ', 'T') || '~'",
            "station": "station = ?",
            "lot": "lot GLOB replace(replace(?, '[', '[[]'), '?', '[?]')",
            "version": "version = ?",
            "threshold": "abs(threshold - ?) <= 0.0005",
            "verdict": "verdict != 'pass' AND ? NOTNULL"
            if self.verdict == "rejected"
            else "verdict = ?",
            "overruled": f"? AND {reviewed}" if self.overruled else f"NOT ? AND NOT ({reviewed})",
        }
        given = {
            f.name: value for f in fields(self) if (value := getattr(self, f.name)) is not None
        }
        values = [as_text(value) if isinstance(value, str) else value for value in given.values()]
        return " AND ".join(["1", *(tests[name] for name in given)]), values


ALL = Search()


def append(sql: Connection, result: Result, station: str, lot: str) -> int:
    """Add a result to the history, and return the id of its row."""
    x, y = (
        result.finding.heatmap.worst_place() if result.finding and result.regions else (None, None)
    )
    searched = result.version, result.threshold, result.verdict, result.score, bool(result.shift)
    key = sql.execute(
        "INSERT INTO history (time, station, lot, version, threshold, verdict, score, shifted,"
        " x, y, recipe) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        (now(), as_text(station), as_text(lot), *searched, x, y, result.recipe),
    ).lastrowid
    file = json.dumps(result.original.file) if result.original and result.original.file else None
    values = key, json.dumps(result.row()), file, result.original and result.original.digest
    sql.execute("INSERT INTO results VALUES (?, ?, ?, ?)", values)
    return key or 0


def rows(database: Database, search: Search = ALL) -> Iterator[Row]:
    """Yield the rows that match the search, oldest first."""
    (clause, values), last = search.clause(), 0
    while True:
        with database.reading() as sql:
            page = select(
                sql, f"{clause} AND history.id > ? ORDER BY id LIMIT ?", *values, last, PAGE
            )
        if not page:
            return
        yield from page
        last = page[-1]["id"]


def latest(
    sql: Connection, count: int, search: Search = ALL, before: int | None = None
) -> list[Row]:
    """Return up to `count` matching rows, newest first. With `before`, only lower ids count."""
    clause, values = search.clause()
    ending = "AND history.id < ? ORDER BY id DESC LIMIT ?"
    return select(sql, f"{clause} {ending}", *values, before or 2**62, count)[::-1]


def select(sql: Connection, clause: str, *values: Any) -> list[Row]:
    """Return the rows that match an SQL clause, oldest first. For speed, it filters, then joins."""
    found = sql.execute(
        f"SELECT result, history.id, history.time, station, lot, label, who, reviews.time,"
        f" {OVERRULED}, kept.file NOTNULL"
        f" FROM (SELECT * FROM history WHERE {clause}) AS history"
        " JOIN results USING (id) LEFT JOIN kept ON kept.inspection = history.id LEFT JOIN reviews"
        " ON reviews.id = (SELECT max(id) FROM reviews WHERE inspection = history.id) ORDER BY 2",
        values,
    ).fetchall()
    results: list[Row] = json.loads(f"[{','.join(each[0] for each in found)}]")  # quicker at once
    for result, (_, *more, overruled, kept) in zip(results, found, strict=True):
        result.update(zip(EXTRA, (*more, bool(overruled), bool(kept)), strict=True))
    return results


def row(sql: Connection, inspection: int) -> Row:
    for found in select(sql, "id = ?", inspection) if 0 < inspection < 2**63 else ():
        return found
    raise InspectorError(f"The history has no inspection {inspection}.")


def counts(sql: Connection, search: Search, verdicts: tuple[str, ...]) -> dict[str, int]:
    """Count the matching rows by verdict, in one pass that sorts nothing."""
    (clause, values), sums = search.clause(), ", ".join(["total(verdict = ?)"] * len(verdicts))
    found = sql.execute(
        f"SELECT {sums} FROM history WHERE {clause}", (*verdicts, *values)
    ).fetchone()
    return {verdict: int(count) for verdict, count in zip(verdicts, found, strict=True) if count}


def figures(sql: Connection, search: Search, count: int) -> list[Figures]:
    """Return the figures of the latest `count` matching rows, oldest first."""
    clause, values = search.clause()
    query = f"SELECT {', '.join(Figures._fields)} FROM history WHERE {clause}"
    found = sql.execute(f"{query} ORDER BY id DESC LIMIT ?", (*values, count))
    return list(map(Figures._make, found))[::-1]


def last_id(sql: Connection) -> int:
    return int(sql.execute("SELECT coalesce(max(id), 0) FROM history").fetchone()[0])


def photo_reference(sql: Connection, project: Path, inspection: int) -> FileReference | None:
    """Find an inspection's photo: the kept photo if there is one, or else the original file."""
    name = Path(row(sql, inspection)["path"]).name
    file, digest, copy = sql.execute(
        "SELECT results.file, digest, kept.file FROM results LEFT JOIN kept ON inspection = id"
        " WHERE id = ?",
        (inspection,),
    ).fetchone()
    if copy:
        return FileReference(str(project / KEPT / Path(copy).name), digest, name)
    return FileReference(json.loads(file), digest, name) if file else None


def queued_by(sql: Connection, inspection: int) -> str | None:
    """Return the id of the photo that the inspection's last review added to the project."""
    query = "SELECT queued FROM reviews WHERE inspection = ? ORDER BY id DESC LIMIT 1"
    return next((key for (key,) in sql.execute(query, (inspection,))), None)


def review(sql: Connection, inspection: int, who: str, label: str, queued: str | None) -> None:
    sql.execute(
        "INSERT INTO reviews (inspection, time, who, label, queued) VALUES (?, ?, ?, ?, ?)",
        (inspection, now(), as_text(who), as_text(label), queued),
    )
