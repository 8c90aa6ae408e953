"""The zones that people have drawn."""

import json
from sqlite3 import Connection

from inspector.detection.zones import Zone


def every(sql: Connection) -> dict[int, Zone]:
    """By number, oldest first."""
    rows = sql.execute("SELECT id, kind, photo, points FROM zones ORDER BY id")
    return {
        number: Zone(kind, photo, tuple((x, y) for x, y in json.loads(points)))
        for number, kind, photo, points in rows
    }


def replace_all(sql: Connection, kept: dict[int, Zone], added: list[Zone]) -> None:
    sql.execute("DELETE FROM zones")
    numbered = [*kept.items(), *((None, zone) for zone in added)]
    rows = [(number, z.kind, z.photo, json.dumps(z.points)) for number, z in numbered]
    sql.executemany("INSERT INTO zones VALUES (?, ?, ?, ?)", rows)
