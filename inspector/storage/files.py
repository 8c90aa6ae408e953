"""Puts files into the project so that a crash leaves them either whole or absent."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Literal

import filelock

from inspector.storage import database
from inspector.storage.database import Database
from inspector.storage.held import retry_rename
from inspector.support.errors import InspectorError

PHOTOS, VERSIONS, KEPT = "photos", "versions", "kept"
# For each folder, the query for the names in it that the database records.
RECORDED = {
    PHOTOS: "SELECT file FROM photos",
    VERSIONS: "SELECT CAST(number AS TEXT) FROM versions",
}
# Each has a lock of its own, so that a review or an export need not wait for a training.
Workspace = Literal["work", "work-review", "work-export"]
# For each: the seconds to wait for another job, and what that job is.
WORKSPACES: dict[Workspace, tuple[float, str]] = {
    "work": (1.5, "A training or an import"),  # another program may only be tidying up
    "work-review": (30, "A large review"),
    "work-export": (1.5, "An export"),
}
# Notes in a workspace, for cleaning up after a crash: the files that were moved out of it, and the
# path of a draft file elsewhere.
MOVED, DRAFTED = "moved.txt", "drafted.txt"
DRAFT_SUFFIX = ".part"


@contextmanager
def workspace(records: Database, name: Workspace = "work") -> Iterator[Path]:
    """Yield an empty folder in the project, for one job at a time. Leftovers are deleted."""
    project, (patience, job) = records.folder, WORKSPACES[name]
    try:
        with filelock.FileLock(project / f"{name}.lock", timeout=patience):
            _clean_up(records, name)
            # A new name, because a file that another program holds may have survived the clean-up.
            (folder := project / name / secrets.token_hex(4)).mkdir(parents=True)
            try:
                yield folder
            finally:
                with suppress(OSError, InspectorError):  # the next job tries again
                    _clean_up(records, name)
    except filelock.Timeout as error:
        raise InspectorError(
            f"{job} is already running in {project}; wait for it to end."
        ) from error
    except OSError as error:
        raise database.cannot_change(project, error) from error


def tidy(records: Database) -> None:
    """Delete what a killed job has left, unless a job is running."""
    for name in WORKSPACES:
        if (records.folder / name).exists():
            lock = filelock.FileLock(records.folder / f"{name}.lock", blocking=False)
            with suppress(OSError, InspectorError), lock:
                _clean_up(records, name)


def _clean_up(records: Database, name: Workspace) -> None:
    work = records.folder / name
    moved = {line for log in work.rglob(MOVED) for line in log.read_text("utf-8").splitlines()}
    if moved:
        with records.writing() as sql:  # so that no other job is between its move and its record
            for folder, query in RECORDED.items():
                strays = moved - {f"{folder}/{file}" for (file,) in sql.execute(query)}
                for path in (records.folder / folder).glob("*") if strays else ():
                    if f"{folder}/{path.name}" in strays:
                        shutil.rmtree(path) if path.is_dir() else path.unlink()
    for note in work.rglob(DRAFTED):
        draft = Path(os.fsdecode(note.read_bytes()))
        if draft.name.startswith(".") and draft.suffix == DRAFT_SUFFIX:
            with suppress(OSError):
                draft.unlink()
    shutil.rmtree(work, ignore_errors=True)


def is_owned(name: str) -> bool:
    """Whether this name, directly in a project's folder, belongs to the project."""
    name = name.lower()
    folders = PHOTOS, VERSIONS, KEPT, *WORKSPACES
    return name in folders or name.startswith(database.FILE) or name.endswith(".lock")


def discard(project: Path, keep_folder: bool) -> None:
    """Delete the project if nothing has been stored in it."""
    empty = {database.FILE, PHOTOS, VERSIONS, *(f"{name}.lock" for name in WORKSPACES)}
    with suppress(OSError):
        if {path.name for path in project.rglob("*")} <= empty:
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
        target.parent.mkdir(exist_ok=True)
        shutil.rmtree(target, ignore_errors=True)  # no record points here yet
        try:
            retry_rename(_move, source, target)
        except PermissionError:  # a file that another program holds can still be read
            if source.is_dir():
                shutil.copytree(source, target, dirs_exist_ok=True)
            elif not target.exists():
                shutil.copyfile(source, target)
            with suppress(PermissionError):  # the copy may be held in its turn
                _flush(target)
    for folder in {target if target.is_dir() else target.parent for target in moves.values()}:
        with suppress(OSError):  # Windows neither can nor needs to
            handle = os.open(folder, os.O_RDONLY)
            os.fsync(handle)
            os.close(handle)


def _move(source: Path, target: Path) -> None:
    _flush(source)
    source.replace(target)


def _flush(path: Path) -> None:
    for file in path.iterdir() if path.is_dir() else [path]:
        with file.open("rb+") as stream:
            os.fsync(stream.fileno())


@contextmanager
def replacing(file: Path, work: Path) -> Iterator[Path]:
    """Yield a temporary path to write, which replaces `file` only if the block succeeds.

    It is noted in the workspace `work`, so that it is deleted even if the program is killed.
    """
    draft = file.absolute().with_name(f".{file.name}{DRAFT_SUFFIX}")
    (work / DRAFTED).write_bytes(os.fsencode(draft))
    try:
        yield draft
        retry_rename(_move, draft, file)
    finally:
        with suppress(OSError):
            draft.unlink()
