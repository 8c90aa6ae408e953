"""The project's SQLite file, and transactions on it."""

import errno
import os
import sqlite3
import tempfile
import weakref
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import datetime
from pathlib import Path

from inspector.inspection.decision import overrules
from inspector.storage import migrations
from inspector.storage.held import retry_rename
from inspector.storage.schema import FORMAT, TABLES
from inspector.support.errors import InspectorError

FILE = "project.sqlite"
DRAFT = ".project.part"
CLUTTER = (".ds_store", "thumbs.db", "desktop.ini", DRAFT)  # a folder with only these is empty
WAIT = 30  # seconds, for another program's transaction


class ReadOnly(InspectorError):
    """The project can be looked at, and not changed."""


def now() -> str:
    return datetime.now().astimezone().isoformat(timespec="milliseconds")


def as_text(name: str) -> str:
    """Replace the characters that are not valid Unicode, because SQLite refuses them."""
    return name.encode(errors="replace").decode()


def cannot_change(folder: Path, error: OSError) -> InspectorError:
    start = f"The project at {folder} cannot be changed:"
    if error.errno in (errno.EROFS, errno.EACCES, errno.EPERM):
        return ReadOnly(
            f"{start} it is read-only for you. Copy it to a folder that you can write to."
        )
    if error.errno in (errno.ENOSPC, errno.EDQUOT):
        return InspectorError(f"{start} the disk is full. Free some room, and try again.")
    return InspectorError(f"{start} {error.strerror or error}.")


def require_plain_data(sql: sqlite3.Connection) -> None:
    """Refuse a database with a trigger or an SQL view, which could run someone else's code."""
    if sql.execute("SELECT 1 FROM sqlite_master WHERE type IN ('trigger', 'view')").fetchall():
        raise InspectorError("Its records hold code.")


class Database:
    """A project's database. Each use has its own connection, so threads and programs share it."""

    def __init__(self, folder: Path) -> None:
        """Open the records, and bring those of an older format up to date."""
        self.folder, self._file = folder, folder / FILE
        if not (folder / FILE).is_file():
            raise InspectorError(f"There is no project at {folder}; train one there first.")
        with self.reading() as sql:
            (found,) = sql.execute("PRAGMA user_version").fetchone()
        if found > FORMAT:
            raise InspectorError(
                f"{folder} was saved by a newer Anomaly Inspector; update this one."
            )
        if found == 1:
            raise InspectorError(
                f"{folder} was saved before the first release; train a new project on the photos "
                f"in {folder / 'photos'}."
            )
        if found < migrations.OLDEST_FORMAT:
            raise InspectorError(f"{folder / FILE} is damaged or does not belong to a project.")
        if found < FORMAT:
            try:
                self._migrate(self._file)
            except ReadOnly:
                self._migrate(self._temporary_copy())

    @classmethod
    def create(cls, folder: Path) -> "Database":
        try:
            folder.mkdir(parents=True, exist_ok=True)
            occupied = any(path.name.lower() not in CLUTTER for path in folder.iterdir())
        except OSError as error:
            raise InspectorError(
                f"No project can be made at {folder}: {error.strerror}."
            ) from error
        if occupied:
            raise InspectorError(f"{folder} holds other files; choose a new or empty folder.")
        with closing(sqlite3.connect(":memory:")) as sql:
            sql.executescript(f"{TABLES} PRAGMA user_version = {FORMAT};")
            try:
                with (folder / DRAFT).open("wb") as draft:
                    draft.write(sql.serialize())
                    draft.flush()
                    os.fsync(draft.fileno())
                retry_rename(Path.replace, folder / DRAFT, folder / FILE)
            except OSError as error:
                raise cannot_change(folder, error) from error
        return cls(folder)

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        with _connect(self.folder, self._file) as sql:
            yield sql

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """Yield a connection in one transaction: all of its changes are saved, or none."""
        if self._file.parent != self.folder:  # a change to the temporary copy would be lost
            raise cannot_change(self.folder, OSError(errno.EROFS, ""))
        with _transaction(self.folder, self._file) as sql:
            yield sql

    def _migrate(self, file: Path) -> None:
        with _transaction(self.folder, file) as sql:
            require_plain_data(sql)
            migrations.migrate(sql, self.folder)

    def _temporary_copy(self) -> Path:
        """Switch to reading a temporary copy of the database, which is deleted with this object."""
        temporary = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        weakref.finalize(self, temporary.cleanup)
        copy = Path(temporary.name, FILE)
        with closing(sqlite3.connect(copy)) as target, self.reading() as sql:
            sql.backup(target)
        self._file = copy
        return copy


@contextmanager
def _transaction(folder: Path, file: Path) -> Iterator[sqlite3.Connection]:
    with _connect(folder, file) as sql, sql:
        sql.execute("BEGIN IMMEDIATE")
        yield sql


@contextmanager
def _connect(folder: Path, file: Path) -> Iterator[sqlite3.Connection]:
    # The default journal stays, because a write-ahead log does not work on a network share.
    if not file.is_file():
        raise InspectorError(f"The project at {folder} is no longer there.")
    try:
        with closing(sqlite3.connect(file, WAIT, isolation_level=None)) as sql:
            sql.executescript("PRAGMA foreign_keys = ON; PRAGMA trusted_schema = OFF")
            sql.create_function("overrules", 2, overrules, deterministic=True)
            yield sql
    except sqlite3.Error as error:
        name = getattr(error, "sqlite_errorname", "")
        if name.startswith(("SQLITE_READONLY", "SQLITE_CANTOPEN")):
            raise cannot_change(folder, OSError(errno.EROFS, "")) from error
        if name == "SQLITE_FULL":
            raise cannot_change(folder, OSError(errno.ENOSPC, "")) from error
        raise InspectorError(f"The project's records in {file} cannot be used: {error}.") from error
