"""The project's own copies of training and holdout photos."""

import hashlib
from collections.abc import Container, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from sqlite3 import Connection
from typing import TypeVar

from inspector import photos
from inspector.photos import Array, FileReference, Size
from inspector.storage import batches
from inspector.storage.database import as_text
from inspector.storage.files import PHOTOS, move_in
from inspector.support.errors import InspectorError, PhotoError
from inspector.support.progress import OnProgress, map_with_progress

Source = TypeVar("Source", bound=str | FileReference)  # a file as it is now, or as it was inspected

IN_BOTH = "The same photo is used in {}, and no photo may be in both."


@dataclass(frozen=True)
class Photo:
    id: str  # the same for the same pixels, whatever the file's name or lossless format
    file: Path
    name: str
    size: Size
    white: int
    label: str | None  # set for a holdout photo
    batch: str | None = None  # set for a training photo

    def read(self) -> Array:
        try:
            return photos.read(self.file)
        except PhotoError as error:
            raise InspectorError(
                f"The project's copy of {self.name} ({self.file}) is missing or damaged; restore "
                "it, or remove the photo from the project."
            ) from error


@dataclass
class ImportSummary:
    """What became of the files that were offered."""

    added: list[Photo] = field(default_factory=list)
    duplicates: int = 0  # already there, in the same role
    refused: dict[str, str] = field(default_factory=dict)  # the reason, by path
    left_out: dict[str, int] = field(default_factory=dict)  # photos, by folder that is not good
    label_source: str | None = None  # the column or the folders that the labels were read from
    good_names: list[str] = field(default_factory=list)  # the labels taken to mean a good part


def every(sql: Connection, project: Path) -> dict[str, Photo]:
    """Return all photos by id, oldest first. Removed photos have neither label nor batch."""
    rows = sql.execute(
        "SELECT photos.id, file, photos.name, width, height, white, label, batches.name "
        "FROM photos LEFT JOIN batches ON batch = batches.id ORDER BY photos.rowid"
    )
    folder = project / PHOTOS
    return {
        key: Photo(key, folder / Path(file).name, name, (width, height), white, label, batch)
        for key, file, name, width, height, white, label, batch in rows
    }


def labels(sql: Connection) -> set[str]:
    """Return the labels that occur in the holdout."""
    return {label for (label,) in sql.execute("SELECT DISTINCT label FROM photos") if label}


def in_versions(sql: Connection) -> set[str]:
    return {key for (key,) in sql.execute("SELECT DISTINCT photo FROM version_photos")}


def copy_in(
    labels: Mapping[Source, str | None], workspace: Path, on_progress: OnProgress
) -> dict[Source, Photo | str]:
    """Copy each file into the workspace, and return its photo or why it was refused.

    A file without a label is meant for training.
    """

    def copy(source: Source) -> Photo | str:
        try:
            return _copy(source, labels[source], workspace)
        except PhotoError as error:
            return str(error)

    copies = map_with_progress(on_progress, "Adding photos", copy, list(labels))
    return dict(zip(labels, copies, strict=True))


def admit(
    sql: Connection,
    project: Path,
    copies: Mapping[Source, Photo | str],
    may_change_role: Container[str | None] = (),
) -> ImportSummary:
    """Sort the copies into added, duplicate and refused, by their role (training or holdout)."""
    summary, known, trained_on = ImportSummary(), every(sql, project), in_versions(sql)
    offered: dict[str, list[tuple[str, Photo]]] = {}
    for source, copy in copies.items():
        if isinstance(copy, str):
            summary.refused[_path(source)] = copy
        else:
            offered.setdefault(copy.id, []).append((_path(source), copy))
    for key, same in offered.items():
        photo, there, reason = same[0][1], known.get(key), None
        label, batch = (
            (there.label, there.batch) if there and key not in may_change_role else (None, None)
        )
        if len({copy.label for _, copy in same}) > 1:
            reason = "The same photo is there under different labels."
        elif label and photo.label is None:
            reason = IN_BOTH.format("the holdout")
        elif photo.label and (batch or key in trained_on):
            reason = IN_BOTH.format("training")
        if reason:
            summary.refused |= {path: reason for path, _ in same}
        elif (label or batch) and label == photo.label:
            summary.duplicates += len(same)
        else:
            summary.added.append(photo)
            summary.duplicates += len(same) - 1
    return summary


def _path(source: str | FileReference) -> str:
    return source.file if isinstance(source, FileReference) else source


def _copy(source: str | FileReference, label: str | None, workspace: Path) -> Photo:
    data = source.read_bytes() if isinstance(source, FileReference) else photos.read_bytes(source)
    pixels, path = (
        photos.decode(data),
        Path(source.name if isinstance(source, FileReference) else source),
    )
    digest = hashlib.sha256(repr(pixels.shape).encode())
    digest.update(pixels.data)
    suffix = path.suffix.lower()
    file = workspace / (digest.hexdigest() + (suffix if suffix in photos.SUFFIXES else ""))
    with suppress(FileExistsError), file.open("xb") as stream:  # a duplicate may be writing it
        stream.write(data)
    size, white = photos.size_of(pixels), photos.white_level(pixels)
    return Photo(
        digest.hexdigest(), file, as_text(path.name), size, white, label and as_text(label)
    )


def record(
    sql: Connection, project: Path, summary: ImportSummary, batch_name: str | None = None
) -> None:
    """Move the added photos from the workspace into the project, and record them."""
    batch = (
        batches.open_batch(sql, batch_name) if summary.added and batch_name is not None else None
    )
    moves = {}
    for place, photo in enumerate(summary.added):
        ((file,),) = sql.execute(
            "INSERT INTO photos VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE "
            "SET batch = excluded.batch, label = excluded.label RETURNING file",
            (photo.id, photo.file.name, photo.name, *photo.size, photo.white, batch, photo.label),
        ).fetchall()
        kept = project / PHOTOS / Path(file).name
        summary.added[place] = replace(photo, file=kept, batch=batch_name)
        if file == photo.file.name:
            moves[photo.file] = kept
    move_in(moves)


def relabel(sql: Connection, key: str, label: str) -> None:
    query = "UPDATE photos SET label = ? WHERE id = ? AND label IS NOT NULL"
    if not sql.execute(query, (as_text(label), key)).rowcount:
        raise InspectorError("That photo is not in the holdout.")


def release(sql: Connection, ids: Iterable[str]) -> None:
    """Take photos out of training or the holdout. The files stay, as versions may name them."""
    sql.executemany("UPDATE photos SET batch = NULL, label = NULL WHERE id = ?", zip(ids))
