"""The record of every inspection, and of what people made of it. Nothing in it is ever changed."""

import json
from collections.abc import Iterator
from dataclasses import asdict
from sqlite3 import Connection
from typing import Any

from inspector.detection.verdict import Result
from inspector.errors import InspectorError
from inspector.photos import Stamp
from inspector.storage.database import Database, as_text, now

PAGE = 1000  # rows read at a time, so that a slow reader does not hold up inspections
SELECT = (
    "SELECT history.id, history.time, result, label, who, reviews.time FROM history LEFT JOIN"
    " reviews ON reviews.id = (SELECT max(id) FROM reviews WHERE inspection = history.id)"
)

Row = dict[str, Any]


def append(database: Database, result: Result) -> int:
    """The id of the new row."""
    stamp = result.stamp and json.dumps(asdict(result.stamp))
    with database.writing() as sql:
        query = "INSERT INTO history (time, result, stamp) VALUES (?, ?, ?)"
        return sql.execute(query, (now(), json.dumps(result.row()), stamp)).lastrowid or 0


def rows(database: Database) -> Iterator[Row]:
    """Oldest first."""
    last = 0
    while True:
        with database.reading() as sql:
            page = _select(sql, "WHERE history.id > ? ORDER BY history.id LIMIT ?", last, PAGE)
        if not page:
            return
        yield from page
        last = page[-1]["id"]


def latest(sql: Connection, count: int) -> list[Row]:
    """Newest first."""
    return _select(sql, "ORDER BY history.id DESC LIMIT ?", count)


def _select(sql: Connection, clause: str, *values: Any) -> list[Row]:
    return [
        json.loads(result)
        | {"id": key, "time": time, "label": label, "labelled_by": who, "labelled_at": at}
        for key, time, result, label, who, at in sql.execute(f"{SELECT} {clause}", values)
    ]


def stamp_of(sql: Connection, inspection: int) -> Stamp | None:
    found = None
    if 0 < inspection < 2**63:
        found = sql.execute("SELECT stamp FROM history WHERE id = ?", (inspection,)).fetchone()
    if found is None:
        raise InspectorError(f"The history has no inspection {inspection}.")
    return Stamp(**json.loads(found[0])) if found[0] else None


def queued_by(sql: Connection, inspection: int) -> str | None:
    """The id of the photo that the inspection's last review added to the project."""
    query = "SELECT queued FROM reviews WHERE inspection = ? ORDER BY id DESC LIMIT 1"
    return next((key for (key,) in sql.execute(query, (inspection,))), None)


def review(sql: Connection, inspection: int, who: str, label: str, queued: str | None) -> None:
    sql.execute(
        "INSERT INTO reviews (inspection, time, who, label, queued) VALUES (?, ?, ?, ?, ?)",
        (inspection, now(), as_text(who), as_text(label), queued),
    )
