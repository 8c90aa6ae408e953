"""The names that a person has said to mean a good part.

The table is made with the first answer. Earlier releases ignore it, so it needs no new format.
"""

from collections.abc import Mapping
from sqlite3 import Connection

from inspector.storage.database import as_text


def good(sql: Connection) -> frozenset[str]:
    if not sql.execute("SELECT 1 FROM sqlite_master WHERE name = 'label_names'").fetchone():
        return frozenset()
    return frozenset(name for (name,) in sql.execute("SELECT name FROM label_names WHERE good"))


def remember(sql: Connection, answers: Mapping[str, bool]) -> None:
    if answers:
        sql.execute(
            "CREATE TABLE IF NOT EXISTS label_names (name TEXT PRIMARY KEY, good INTEGER NOT NULL)"
        )
        rows = [(as_text(name), is_good) for name, is_good in answers.items()]
        sql.executemany("INSERT OR REPLACE INTO label_names VALUES (?, ?)", rows)
