"""The project's SQLite file: its tables, its format number, and transactions on it."""

import errno
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import datetime
from pathlib import Path

from inspector.detection.verdict import overrules
from inspector.storage.held import when_released
from inspector.support.errors import InspectorError

FILE = "project.sqlite"
FORMAT, OLDEST_FORMAT = 3, 2  # they differ only in what a version's files may hold
DRAFT = ".project.part"
CLUTTER = (".ds_store", "thumbs.db", "desktop.ini", DRAFT)  # a folder with only these is empty
WAIT = 30  # seconds, for another program's transaction

TABLES = """
CREATE TABLE options (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE batches (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    added TEXT NOT NULL,
    included INTEGER NOT NULL DEFAULT 1
);
CREATE TABLE photos (
    id TEXT PRIMARY KEY,  -- the SHA-256 of the decoded pixels
    file TEXT NOT NULL,
    name TEXT NOT NULL,
    width INTEGER NOT NULL,
    height INTEGER NOT NULL,
    white INTEGER NOT NULL,
    batch INTEGER REFERENCES batches,  -- set for a training photo
    label TEXT,  -- set for a holdout photo
    CHECK (batch IS NULL OR label IS NULL)
);
CREATE TABLE zones (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    kind TEXT NOT NULL,
    photo TEXT NOT NULL REFERENCES photos,
    points TEXT NOT NULL
);
CREATE TABLE versions (
    number INTEGER PRIMARY KEY,
    created TEXT NOT NULL,
    settings TEXT NOT NULL,
    zones TEXT NOT NULL,  -- those that it was trained with
    based_on INTEGER REFERENCES versions,
    checksums TEXT NOT NULL,
    has_background INTEGER NOT NULL,
    smallest_defect INTEGER,
    seconds REAL NOT NULL,  -- that the training took
    active INTEGER NOT NULL DEFAULT 0
);
CREATE TABLE version_photos (
    version INTEGER NOT NULL REFERENCES versions,
    photo TEXT NOT NULL REFERENCES photos,
    kept_aside INTEGER NOT NULL,
    odd INTEGER NOT NULL,
    PRIMARY KEY (version, photo)
);
CREATE TABLE thresholds (  -- a version's last row is in force
    id INTEGER PRIMARY KEY,
    version INTEGER NOT NULL REFERENCES versions,
    time TEXT NOT NULL,
    who TEXT NOT NULL,
    note TEXT NOT NULL,
    value REAL NOT NULL,
    review REAL,
    source TEXT NOT NULL,
    goal TEXT,
    undo_to INTEGER REFERENCES thresholds
);
CREATE TABLE holdout_scores (
    version INTEGER NOT NULL REFERENCES versions,
    photo TEXT NOT NULL REFERENCES photos,
    score REAL NOT NULL,
    judgeable INTEGER NOT NULL,
    PRIMARY KEY (version, photo)
);
CREATE TABLE history (  -- only what is searched, so that a million rows are read quickly
    id INTEGER PRIMARY KEY,
    time TEXT NOT NULL,
    station TEXT NOT NULL,
    lot TEXT NOT NULL,
    version INTEGER NOT NULL,
    threshold REAL NOT NULL,
    verdict TEXT NOT NULL,
    score REAL,
    shifted INTEGER NOT NULL,
    x REAL,  -- the worst defect's place, in shares of the aligned part's sides
    y REAL
);
CREATE TABLE results (
    id INTEGER PRIMARY KEY REFERENCES history,
    result TEXT NOT NULL,  -- the result row, as JSON
    file TEXT,  -- the absolute path, as JSON
    digest TEXT  -- the SHA-256 of the file
);
CREATE TABLE kept (
    inspection INTEGER PRIMARY KEY REFERENCES history,
    file TEXT NOT NULL,
    bytes INTEGER NOT NULL,
    running INTEGER NOT NULL
);
CREATE TABLE arrivals (  -- the files of watched folders that have been inspected
    path BLOB PRIMARY KEY,
    state TEXT NOT NULL,
    identity TEXT NOT NULL,
    digest TEXT
);
CREATE INDEX arrivals_by_identity ON arrivals (identity);
CREATE TABLE outbox (inspection INTEGER PRIMARY KEY REFERENCES history, station TEXT NOT NULL);
CREATE TABLE reviews (  -- an inspection's last row is in force
    id INTEGER PRIMARY KEY,
    inspection INTEGER NOT NULL REFERENCES history,
    time TEXT NOT NULL,
    who TEXT NOT NULL,
    label TEXT NOT NULL,
    queued TEXT REFERENCES photos  -- the photo, if this review added it to the project
);
CREATE INDEX reviews_by_inspection ON reviews (inspection);
"""
# Each is made when it is first needed. Earlier releases ignore them, so they need no new format.
ADDED_TABLES = {
    "label_names": "CREATE TABLE IF NOT EXISTS label_names"
    " (name TEXT PRIMARY KEY, good INTEGER NOT NULL)",
    "backlog": "CREATE TABLE IF NOT EXISTS backlog"
    " (folder BLOB NOT NULL, path BLOB NOT NULL, state BLOB, project BLOB, lot BLOB)",
}


def has_table(sql: sqlite3.Connection, name: str) -> bool:
    return bool(sql.execute("SELECT 1 FROM sqlite_master WHERE name = ?", (name,)).fetchone())


def now() -> str:
    return datetime.now().astimezone().isoformat(timespec="milliseconds")


def as_text(name: str) -> str:
    """Names may hold bytes that are no text, and SQLite refuses those."""
    return name.encode(errors="replace").decode()


def raise_format(sql: sqlite3.Connection) -> None:
    """So that an older program refuses the project, and does not misread a new version."""
    sql.execute(f"PRAGMA user_version = {FORMAT}")


def cannot_change(folder: Path, error: OSError) -> InspectorError:
    cause = f"{error.strerror or error}."
    if error.errno in (errno.EROFS, errno.EACCES, errno.EPERM):
        cause = "it is read-only for you. Copy it to a folder that you can write to."
    elif error.errno in (errno.ENOSPC, errno.EDQUOT):
        cause = "the disk is full. Free some room, and try again."
    return InspectorError(f"The project at {folder} cannot be changed: {cause}")


class Database:
    """Each use has its own connection, so threads and other programs can share a project."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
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
        if found < OLDEST_FORMAT:
            raise InspectorError(f"{folder / FILE} is damaged or does not belong to a project.")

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
                when_released(Path.replace, folder / DRAFT, folder / FILE)
            except OSError as error:
                raise cannot_change(folder, error) from error
        return cls(folder)

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        with _connect(self.folder) as sql:
            yield sql

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """One transaction: all of it is kept, or none."""
        with _connect(self.folder) as sql, sql:
            sql.execute("BEGIN IMMEDIATE")
            yield sql


@contextmanager
def _connect(folder: Path) -> Iterator[sqlite3.Connection]:
    # The default journal stays, because a write-ahead log does not work on a network share.
    file = folder / FILE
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
