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

WORK, LOCK = "work", "work.lock"


@contextmanager
def workspace(project: Path) -> Iterator[Path]:
    """An empty folder inside the project for one job at a time. What stays in it is deleted."""
    folder, lock = project / WORK, filelock.FileLock(project / LOCK, blocking=False)
    try:
        with lock:
            shutil.rmtree(folder, ignore_errors=True)  # left by a job that was killed
            folder.mkdir()
            try:
                yield folder
            finally:
                shutil.rmtree(folder, ignore_errors=True)
    except filelock.Timeout as error:
        raise InspectorError(
            f"A training or an import is already running in {project}; wait for it to end."
        ) from error
    except OSError as error:
        raise InspectorError(
            f"The project at {project} cannot be changed: {error.strerror or error}."
        ) from error


def discard(project: Path, keep_folder: bool) -> None:
    """Take away a project in which nothing has been stored, and leave any other alone."""
    with suppress(OSError):
        if {path.name for path in project.iterdir()} <= {database.FILE, LOCK}:
            (project / LOCK).unlink(missing_ok=True)
            (project / database.FILE).unlink()
            if not keep_folder:
                project.rmdir()


def move_in(source: Path, target: Path) -> None:
    """Move a file or a folder of files from the workspace to its place, once it is on the disk."""
    for file in source.iterdir() if source.is_dir() else [source]:
        with file.open("rb+") as stream:
            os.fsync(stream.fileno())
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.rmtree(target, ignore_errors=True)  # no record points here yet
    source.replace(target)


def checksums(folder: Path) -> dict[str, str]:
    sums = {}
    for file in sorted(filter(Path.is_file, folder.glob("*"))):
        with file.open("rb") as stream:
            sums[file.name] = hashlib.file_digest(stream, "sha256").hexdigest()
    return sums
