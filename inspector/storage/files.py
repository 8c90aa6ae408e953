"""Puts files into the project so that a crash leaves them either whole or absent."""

import hashlib
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import filelock

from inspector.errors import InspectorError
from inspector.storage import database
from inspector.storage.database import Database

WORK, LOCK = "work", "work.lock"
PHOTOS, VERSIONS, KEPT = "photos", "versions", "kept"
# For each folder, the names in it that a record stands behind.
RECORDED = {
    PHOTOS: "SELECT file FROM photos",
    VERSIONS: "SELECT CAST(number AS TEXT) FROM versions",
}
MOVED = "moved.txt"  # in the workspace: what has left it, in case its record never follows
PATIENCE = 1.5  # seconds; another program may only be tidying up


@contextmanager
def workspace(records: Database) -> Iterator[Path]:
    """An empty folder inside the project for one job at a time. What stays in it is deleted."""
    project = records.folder
    try:
        with filelock.FileLock(project / LOCK, timeout=PATIENCE):
            _sweep(records)
            (project / WORK).mkdir()
            try:
                yield project / WORK
            finally:
                with suppress(OSError, InspectorError):  # the next job tries again
                    _sweep(records)
    except filelock.Timeout as error:
        raise InspectorError(
            f"A training or an import is already running in {project}; wait for it to end."
        ) from error
    except OSError as error:
        raise database.cannot_change(project, error) from error


def tidy(records: Database) -> None:
    """Delete what a killed job has left, unless a job is running."""
    if (records.folder / WORK).exists():
        lock = filelock.FileLock(records.folder / LOCK, blocking=False)
        with suppress(OSError, InspectorError), lock:
            _sweep(records)


def _sweep(records: Database) -> None:
    work = records.folder / WORK
    if (work / MOVED).exists():
        moved = (work / MOVED).read_text(encoding="utf-8").splitlines()
        with records.reading() as sql:
            for folder, query in RECORDED.items():
                recorded = {f"{folder}/{name}" for (name,) in sql.execute(query)}
                strays = set(moved) - recorded
                for path in (records.folder / folder).glob("*"):
                    if f"{folder}/{path.name}" in strays:
                        shutil.rmtree(path) if path.is_dir() else path.unlink()
    shutil.rmtree(work, ignore_errors=True)


def discard(project: Path, keep_folder: bool) -> None:
    """Take away a project in which nothing has been stored, and leave any other alone."""
    with suppress(OSError):
        if {p.name for p in project.rglob("*")} <= {database.FILE, LOCK, PHOTOS, VERSIONS}:
            for path in project.iterdir():
                path.rmdir() if path.is_dir() else path.unlink()
            if not keep_folder:
                project.rmdir()


def move_in(moves: dict[Path, Path]) -> None:
    """Move files, or folders of files, from the workspace to their places, safely on the disk."""
    if not moves:
        return
    with (next(iter(moves)).parent / MOVED).open("a", encoding="utf-8") as log:
        log.writelines(f"{target.parent.name}/{target.name}\n" for target in moves.values())
    for source, target in moves.items():
        for file in source.iterdir() if source.is_dir() else [source]:
            with file.open("rb+") as stream:
                os.fsync(stream.fileno())
        target.parent.mkdir(exist_ok=True)
        shutil.rmtree(target, ignore_errors=True)  # no record points here yet
        source.replace(target)
    for folder in {target if target.is_dir() else target.parent for target in moves.values()}:
        with suppress(OSError):  # Windows neither can nor needs to
            handle = os.open(folder, os.O_RDONLY)
            os.fsync(handle)
            os.close(handle)


@contextmanager
def replacing(file: Path) -> Iterator[Path]:
    """A path to write, which takes the place of `file` only once the block has succeeded."""
    draft = file.with_name(f".{file.name}.part")
    try:
        yield draft
        draft.replace(file)
    finally:
        with suppress(OSError):
            draft.unlink()


def checksums(folder: Path) -> dict[str, str]:
    sums = {}
    for file in sorted(filter(Path.is_file, folder.glob("*"))):
        with suppress(OSError), file.open("rb") as stream:
            sums[file.name] = hashlib.file_digest(stream, "sha256").hexdigest()
    return sums
