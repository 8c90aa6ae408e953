"""What a station must not forget over a restart: the files it has done, and the unsent results."""

import os
from collections.abc import Iterable, Sequence
from sqlite3 import Connection
from typing import NamedTuple

from inspector.storage import history

CHUNK = 500  # names in one query


class Done(NamedTuple):
    """A file of a watched folder that has its row in the history."""

    path: str
    state: str  # its size and time of change
    identity: str  # what stays when it is renamed
    digest: str | None  # None where it could not be read


class Waiting(NamedTuple):
    """A file of a watched folder that had no verdict yet when its station stopped."""

    path: str
    state: str
    project: str  # the folder of the project whose product it shows; empty for this one
    lot: str


def backlog(sql: Connection, folder: str) -> dict[str, Waiting]:
    query = "SELECT path, state, project, lot FROM backlog WHERE folder = ?"
    found = (Waiting(*map(os.fsdecode, row)) for row in sql.execute(query, (os.fsencode(folder),)))
    return {each.path: each for each in found}


def set_backlog(sql: Connection, folder: str, files: Iterable[Waiting]) -> None:
    rows = [tuple(map(os.fsencode, (folder, *each))) for each in files]
    sql.execute("DELETE FROM backlog WHERE folder = ?", (os.fsencode(folder),))
    sql.executemany("INSERT INTO backlog VALUES (?, ?, ?, ?, ?)", rows)


def mark_done(sql: Connection, files: Iterable[Done]) -> None:
    rows = [(os.fsencode(done.path), *done[1:]) for done in files]
    sql.executemany("INSERT OR REPLACE INTO arrivals VALUES (?, ?, ?, ?)", rows)


def done_among(sql: Connection, paths: Sequence[str]) -> dict[str, Done]:
    found: dict[str, Done] = {}
    for start in range(0, len(paths), CHUNK):
        chunk = list(map(os.fsencode, paths[start : start + CHUNK]))
        query = f"SELECT * FROM arrivals WHERE path IN ({','.join('?' * len(chunk))})"
        found |= {done.path: done for done in _select(sql, query, *chunk)}
    return found


def done_as(sql: Connection, identity: str) -> list[Done]:
    return _select(sql, "SELECT * FROM arrivals WHERE identity = ?", identity)


def _select(sql: Connection, query: str, *values: object) -> list[Done]:
    return [Done(os.fsdecode(path), *rest) for path, *rest in sql.execute(query, values)]


def post(sql: Connection, inspection: int, station: str) -> None:
    sql.execute("INSERT INTO outbox VALUES (?, ?)", (inspection, station))


def unsent(sql: Connection, station: str, after: int, count: int) -> list[history.Row]:
    """Return up to `count` of the station's unsent rows with an id above `after`, oldest first."""
    waiting = (
        "SELECT inspection FROM outbox WHERE station = ? AND inspection > ? ORDER BY 1 LIMIT ?"
    )
    return history.select(sql, f"id IN ({waiting})", station, after, count)


def count_unsent(sql: Connection, station: str) -> int:
    return int(
        sql.execute("SELECT count(*) FROM outbox WHERE station = ?", (station,)).fetchone()[0]
    )


def mark_sent(sql: Connection, inspections: Iterable[int]) -> None:
    sql.executemany("DELETE FROM outbox WHERE inspection = ?", zip(inspections))
