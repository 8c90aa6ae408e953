"""Brings the records of an older project to today's format, one numbered step after another.

A step changes only the database, inside the caller's transaction, so an upgrade is whole or absent
even if the program is killed. A released step never changes, and uses none of today's code.
"""

from collections.abc import Callable
from pathlib import Path
from sqlite3 import Connection

from inspector.storage.migrations import format_4
from inspector.storage.schema import FORMAT

OLDEST_FORMAT = 2
STEPS: dict[int, Callable[[Connection, Path], None]] = {  # by the format that each one makes
    3: lambda sql, project: None,  # it only allowed more in the files of new versions
    4: format_4.migrate,
}


def migrate(sql: Connection, project: Path) -> None:
    (found,) = sql.execute("PRAGMA user_version").fetchone()  # another program may have been first
    for number in range(found + 1, FORMAT + 1):
        STEPS[number](sql, project)
        sql.execute(f"PRAGMA user_version = {number}")
