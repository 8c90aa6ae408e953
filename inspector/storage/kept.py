"""Copies of inspected photos, under a disk budget. Training and holdout photos are elsewhere."""

import os
from contextlib import suppress
from pathlib import Path
from sqlite3 import Connection

from inspector import photos
from inspector.storage.files import KEPT


def add(
    sql: Connection, project: Path, inspection: int, path: str, data: bytes, budget: int
) -> None:
    """Keep a copy of an inspected photo. A failure is ignored, so that the verdict is not lost."""
    if len(data) > budget:
        return
    suffix = Path(path).suffix.lower()
    file = project / KEPT / f"{inspection}{suffix if suffix in photos.SUFFIXES else ''}"
    try:
        file.parent.mkdir(exist_ok=True)
        file.write_bytes(data)
    except OSError:
        with suppress(OSError):
            file.unlink()
        return
    # Each row holds the bytes of all rows so far, so that no sum is needed.
    sql.execute(
        "INSERT INTO kept SELECT ?, ?, ?, ? + coalesce("
        "(SELECT running FROM kept ORDER BY inspection DESC LIMIT 1), 0)",
        (inspection, file.name, len(data), len(data)),
    )
    trim(sql, project, budget)


def used(sql: Connection) -> int:
    """Return the total size of the kept photos, in bytes."""
    (total,) = sql.execute(
        "SELECT (SELECT running FROM kept ORDER BY inspection DESC LIMIT 1)"
        " - (SELECT running - bytes FROM kept ORDER BY inspection LIMIT 1)"
    ).fetchone()
    return int(total or 0)


def trim(sql: Connection, project: Path, budget: int) -> None:
    """Delete the oldest kept photos until the rest fit in `budget` bytes."""
    while used(sql) > budget:
        query = (
            "DELETE FROM kept WHERE inspection = (SELECT min(inspection) FROM kept) RETURNING file"
        )
        ((name,),) = sql.execute(query).fetchall()
        with suppress(OSError):
            (project / KEPT / Path(name).name).unlink()


def candidates(project: Path, inspection: int) -> list[Path]:
    """List the kept files of this inspection, whether or not the database records them."""
    files = (project / KEPT / f"{inspection}{suffix}" for suffix in ("", *photos.SUFFIXES))
    return list(filter(os.path.isfile, files))
