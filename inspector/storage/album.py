"""The project's own copies of training and holdout photos."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from sqlite3 import Connection

from inspector import photos
from inspector.errors import InspectorError, PhotoError
from inspector.photos import Array, Size
from inspector.progress import OnProgress, counting
from inspector.storage.database import now
from inspector.storage.files import move_in

FOLDER = "photos"


@dataclass(frozen=True)
class Photo:
    id: str  # the same for the same pixels, whatever the file's name or lossless format
    file: Path
    name: str
    size: Size
    white: int
    label: str | None  # None for a training photo

    def read(self) -> Array:
        try:
            return photos.read(self.file)
        except PhotoError as error:
            raise InspectorError(
                f"The project's copy of {self.name} ({self.file}) is missing or damaged; restore "
                "it, or remove the photo from the project."
            ) from error


@dataclass
class Intake:
    """What became of the files that were offered."""

    added: list[Photo] = field(default_factory=list)
    duplicates: int = 0  # already there, in the same role
    refused: dict[str, str] = field(default_factory=dict)  # the reason, by path


def training(sql: Connection, project: Path) -> list[Photo]:
    return _select(sql, project, "batch IS NOT NULL")


def holdout(sql: Connection, project: Path) -> list[Photo]:
    return _select(sql, project, "label IS NOT NULL")


def _select(sql: Connection, project: Path, condition: str) -> list[Photo]:
    rows = sql.execute(
        f"SELECT id, file, name, width, height, white, label FROM photos WHERE {condition} "
        "ORDER BY rowid"
    )
    return [
        Photo(key, project / FOLDER / Path(file).name, name, (width, height), white, label)
        for key, file, name, width, height, white, label in rows
    ]


def roles(sql: Connection) -> dict[str, str | None]:
    """The label of each holdout photo, and None for each that is or has been used in training."""
    rows = sql.execute(
        "SELECT id, label FROM photos WHERE label IS NOT NULL OR batch IS NOT NULL "
        "UNION SELECT photo, NULL FROM version_photos"
    )
    return dict(rows.fetchall())


def take_in(
    labels: Mapping[str, str | None],
    taken: Mapping[str, str | None],
    present: Iterable[Photo],
    workspace: Path,
    on_progress: OnProgress,
) -> Intake:
    """Check files and copy them to the workspace. A label of None asks for training.

    `taken` is from `roles`, and `present` holds the photos that need no adding.
    """
    intake, there = Intake(), {photo.id: photo.label for photo in present}
    offered: dict[str, dict[str, Photo]] = {}
    for path in counting(on_progress, "Adding photos", list(labels)):
        try:
            photo = _copy(path, labels[path], workspace)
        except PhotoError as error:
            intake.refused[path] = str(error)
        else:
            offered.setdefault(photo.id, {})[path] = photo
    for key, copies in offered.items():
        photo, reason = next(iter(copies.values())), None
        if len({copy.label for copy in copies.values()}) > 1:
            reason = "The same photo is there under different labels."
        elif key in taken and (taken[key] is None) != (photo.label is None):
            other = "the holdout" if photo.label is None else "training"
            reason = f"The same photo is used in {other}, and no photo may be in both."
        if reason:
            intake.refused |= dict.fromkeys(copies, reason)
        elif key in there and there[key] == photo.label:
            intake.duplicates += len(copies)
        else:
            intake.added.append(photo)
            intake.duplicates += len(copies) - 1
    return intake


def _copy(path: str, label: str | None, workspace: Path) -> Photo:
    data = photos.read_bytes(path)
    pixels = photos.decode(data)
    digest = hashlib.sha256(repr(pixels.shape).encode())
    digest.update(pixels.data)
    suffix = Path(path).suffix.lower()
    file = workspace / (digest.hexdigest() + (suffix if suffix in photos.SUFFIXES else ""))
    file.write_bytes(data)
    size, white = photos.size_of(pixels), photos.white_level(pixels)
    return Photo(
        digest.hexdigest(), file, _text(Path(path).name), size, white, label and _text(label)
    )


def _text(name: str) -> str:
    """File names may hold bytes that are no text, and SQLite refuses those."""
    return name.encode(errors="replace").decode()


def keep(sql: Connection, project: Path, intake: Intake, batch_name: str = "") -> None:
    """Move the added photos from the workspace into the project, and record them."""
    batch = None
    if any(photo.label is None for photo in intake.added):
        new = "INSERT INTO batches (name, added) VALUES (?, ?)"
        batch = sql.execute(new, (_text(batch_name), now())).lastrowid
    for place, photo in enumerate(intake.added):
        ((file,),) = sql.execute(
            "INSERT INTO photos VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE "
            "SET batch = excluded.batch, label = excluded.label RETURNING file",
            (photo.id, photo.file.name, photo.name, *photo.size, photo.white, batch, photo.label),
        ).fetchall()
        intake.added[place] = replace(photo, file=project / FOLDER / Path(file).name)
        if file == photo.file.name:
            move_in(photo.file, project / FOLDER / file)


def release(sql: Connection, ids: Iterable[str]) -> None:
    """Take photos out of training or the holdout. The files stay, as versions may name them."""
    sql.executemany("UPDATE photos SET batch = NULL, label = NULL WHERE id = ?", zip(ids))
