"""Stores which label names a person has confirmed to mean a good part."""

from collections.abc import Mapping
from sqlite3 import Connection

from inspector.storage.database import as_text


def good(sql: Connection) -> frozenset[str]:
    return frozenset(name for (name,) in sql.execute("SELECT name FROM label_names WHERE good"))


def remember(sql: Connection, answers: Mapping[str, bool]) -> None:
    rows = [(as_text(name), is_good) for name, is_good in answers.items()]
    sql.executemany("INSERT OR REPLACE INTO label_names VALUES (?, ?)", rows)
