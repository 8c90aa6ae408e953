"""Guards every file that is written for a user: it may replace only an earlier one of its kind."""

import os
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

from inspector.photos import PathLike
from inspector.storage import database
from inspector.storage.files import is_owned
from inspector.support.errors import InspectorError

Kind = Literal["result table", "report", "export", "heatmap", "map", "sheet of examples"]

SHEET_MARK = "Anomaly Inspector examples"  # in its PNG file, whose name a person chooses
BEGINNINGS: dict[Kind, bytes] = {
    "result table": rb'(\xef\xbb\xbf)?"?path"?[,;\t]"?verdict"?[,;\t]"?reason',
    "report": rb"<!doctype html>.*content=\"default-src 'none'; img-src data:",
    "heatmap": rb"\x89PNG",  # we name these ourselves, and the maps too
    "map": rb"\x93NUMPY",
    "sheet of examples": rb"\x89PNG.*" + SHEET_MARK.encode(),
}


@contextmanager
def writing(file: PathLike, kind: Kind) -> Iterator[None]:
    """Refuse `file` unless it may be written, and name it in any error of the block."""
    try:
        check(file, kind)
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InspectorError(f"{os.fspath(file)} cannot be written: {error.strerror}.") from error


def check(file: PathLike, kind: Kind) -> None:
    check_outside_projects(file)
    if os.path.isfile(file) and os.path.getsize(file) and not _is_of(kind, file):
        raise InspectorError(
            f"{os.fspath(file)} exists and is not an earlier {kind}, so it is not replaced; choose "
            "another name."
        )


def check_outside_projects(path: PathLike) -> None:
    real = Path(os.path.realpath(path))
    for inner in (real, *real.parents):
        if is_owned(inner.name) and os.path.isfile(inner.parent / database.FILE):
            raise InspectorError(
                f"{os.fspath(path)} belongs to the project at {inner.parent}; choose another place."
            )


def _is_of(kind: Kind, file: PathLike) -> bool:
    if kind == "export":
        try:
            with zipfile.ZipFile(file) as archive:
                return database.FILE in archive.namelist()
        except zipfile.BadZipFile:
            return False
    with open(file, "rb") as stream:
        return bool(re.match(BEGINNINGS[kind], stream.read(512), re.DOTALL))
