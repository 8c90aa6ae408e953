"""Exports and imports a project as one ZIP file. An import is data only, kept in its folder."""

import re
import shutil
import sqlite3
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

from inspector.storage import database, versions
from inspector.storage.database import Database
from inspector.storage.files import KEPT, PHOTOS, VERSIONS, replacing, workspace
from inspector.storage.held import retry_rename
from inspector.storage.outputs import writing
from inspector.support.errors import InspectorError
from inspector.support.progress import OnProgress, with_progress

MEMBER = re.compile(
    rf"{re.escape(database.FILE)}|{PHOTOS}/[0-9a-f]{{64}}(\.[a-z]+)?|{KEPT}/[0-9]+(\.[a-z]+)?"
    rf"|{VERSIONS}/[0-9]+/[A-Za-z0-9_-][A-Za-z0-9_.-]*"
)
MOST_COMPRESSION = 500  # the largest compression ratio; nothing that we pack shrinks more


def pack(records: Database, file: Path, on_progress: OnProgress) -> None:
    """Export the project as a ZIP file. Inspections may go on, as the database is a snapshot."""
    project = records.folder
    with (
        _scratch(records) as temporary,
        writing(file, "export"),
        replacing(file, temporary) as draft,
    ):
        with (
            closing(sqlite3.connect(Path(temporary, database.FILE))) as copy,
            records.reading() as sql,
        ):
            sql.backup(copy)
        with Database(temporary).reading() as sql:
            names = [f"{PHOTOS}/{name}" for (name,) in sql.execute("SELECT file FROM photos")]
            kept = [f"{KEPT}/{name}" for (name,) in sql.execute("SELECT file FROM kept")]
            names += _version_files(sql)
        with zipfile.ZipFile(draft, "w", strict_timestamps=False) as archive:
            archive.write(Path(temporary, database.FILE), database.FILE, zipfile.ZIP_DEFLATED, 1)
            for name in with_progress(on_progress, "Packing", _plain_names(names + kept)):
                try:
                    packed = zipfile.ZIP_DEFLATED if name.endswith(".json") else zipfile.ZIP_STORED
                    archive.write(project / name, name, packed)
                except FileNotFoundError as error:
                    if not name.startswith(KEPT):  # the disk budget may just have deleted it
                        raise InspectorError(f"{project / name} is missing; restore it.") from error


def _version_files(sql: sqlite3.Connection) -> list[str]:
    """Return the files that the manifests list, as paths inside the project."""
    numbers = (version.number for version in versions.every(sql))
    return [f"{VERSIONS}/{n}/{name}" for n in numbers for name in versions.manifest(sql, n).files]


def _plain_names(names: list[str]) -> list[str]:
    """Refuse to pack a name that would lead out of the project, or that an import would refuse."""
    for name in (name for name in names if not MEMBER.fullmatch(name)):
        raise InspectorError(f"The project's records name {name!r}, which is no part of a project.")
    return names


@contextmanager
def _scratch(records: Database) -> Iterator[Path]:
    """Yield a temporary folder, in the project if possible, where a killed export is cleaned up."""
    with ExitStack() as stack:
        try:
            folder = stack.enter_context(workspace(records, "work-export"))
        except database.ReadOnly:
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        yield folder


def unpack(file: Path, folder: Path, on_progress: OnProgress) -> None:
    """Import an exported project into `folder`, which appears complete or not at all."""
    folder = folder.absolute()
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InspectorError(f"{folder} holds other files; choose a new or empty folder.")
    draft = folder.with_name(f".{folder.name}.part")
    try:
        with zipfile.ZipFile(file) as archive:
            members = _checked_members(archive, file)
            shutil.rmtree(draft, ignore_errors=True)  # left by an import that was killed
            draft.mkdir(parents=True)
            if sum(member.file_size for member in members) > shutil.disk_usage(draft).free:
                raise InspectorError(f"The disk has too little room for {file}.")
            for member in with_progress(on_progress, "Unpacking", members):
                archive.extract(member, draft)
        _check_records(draft, file, members)
        with suppress(FileNotFoundError):
            folder.rmdir()
        retry_rename(Path.rename, draft, folder)
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError) as error:
        raise InspectorError(f"{file} is not an exported project, or it is damaged.") from error
    except OSError as error:
        raise InspectorError(f"{file} cannot be imported: {error.strerror}.") from error
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _checked_members(archive: zipfile.ZipFile, file: Path) -> list[zipfile.ZipInfo]:
    members = archive.infolist()
    if database.FILE not in archive.namelist():
        raise zipfile.BadZipFile
    for member in members:
        if not MEMBER.fullmatch(member.filename):
            raise InspectorError(
                f"{file} holds {member.filename!r}, which is no part of a project."
            )
    if sum(member.file_size for member in members) > MOST_COMPRESSION * file.stat().st_size:
        raise InspectorError(f"{file} unpacks to far more than any project of its size.")
    return members


def _check_records(draft: Path, file: Path, members: list[zipfile.ZipInfo]) -> None:
    try:
        with Database(draft).writing() as sql:
            database.require_plain_data(sql)
            listed = _version_files(sql)
            for name in (member.filename for member in members):
                if name.startswith(VERSIONS) and name not in listed:
                    raise InspectorError(f"It holds {name!r}, which is no part of a project.")
            # Paths of another PC are never followed here, and its messages are not sent from here.
            sql.execute("UPDATE results SET file = NULL WHERE file IS NOT NULL")
            sql.execute("DELETE FROM outbox")
            sql.execute("DELETE FROM backlog")
            for version in versions.every(sql):
                if version.active:
                    versions.checked_folder(
                        draft, version.number, versions.manifest(sql, version.number)
                    )
    except (InspectorError, ValueError, TypeError, KeyError) as error:
        cause = str(error).replace(str(draft), file.name)
        raise InspectorError(f"{file} cannot be imported. {cause}") from error
