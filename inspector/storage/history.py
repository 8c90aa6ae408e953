"""The record of every inspection."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from inspector.storage.database import Database, now

PAGE = 1000  # rows read at a time, so that a slow reader does not hold up inspections


def append(database: Database, row: Mapping[str, Any]) -> None:
    with database.writing() as sql:
        sql.execute("INSERT INTO history (time, result) VALUES (?, ?)", (now(), json.dumps(row)))


def rows(database: Database) -> Iterator[dict[str, Any]]:
    """Oldest first."""
    last = 0
    while True:
        with database.reading() as sql:
            query = "SELECT id, time, result FROM history WHERE id > ? ORDER BY id LIMIT ?"
            page = sql.execute(query, (last, PAGE)).fetchall()
        if not page:
            return
        yield from (json.loads(result) | {"time": time} for _, time, result in page)
        last = page[-1][0]
