"""Trained versions, their thresholds and their scores on the holdout."""

import json
from collections.abc import Collection, Iterable, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from sqlite3 import Connection
from typing import Any, Literal

from inspector.errors import InspectorError
from inspector.settings import Settings
from inspector.storage.database import now
from inspector.storage.files import checksums, move_in

FOLDER = "versions"

Source = Literal["first", "holdout", "person"]  # what chose a threshold
Scores = Mapping[str, tuple[float, bool]]  # by photo: the score, and whether it can be judged


@dataclass(frozen=True)
class Version:
    number: int
    created: str
    settings: Settings
    has_background: bool
    smallest_defect: int | None  # pixels across; None if it could not be measured
    active: bool
    threshold: float
    threshold_source: Source
    photos: int
    odd_photos: tuple[str, ...]  # the ids of training photos that look unlike the rest


def every(sql: Connection) -> list[Version]:
    rows = sql.execute(
        "SELECT number, created, settings, has_background, smallest_defect, active, value, source,"
        " (SELECT count(*) FROM version_photos WHERE version = number),"
        " (SELECT json_group_array(photo) FROM version_photos WHERE version = number AND odd)"
        " FROM versions JOIN thresholds"
        " ON id = (SELECT max(id) FROM thresholds WHERE version = number) ORDER BY number"
    )
    return [_version(*row) for row in rows]


def _version(number: int, created: str, settings: str, *rest: Any) -> Version:
    background, smallest, active, threshold, source, photos, odd = rest
    return Version(
        number=number,
        created=created,
        settings=Settings(**json.loads(settings)),
        has_background=bool(background),
        smallest_defect=smallest,
        active=bool(active),
        threshold=threshold,
        threshold_source=source,
        photos=photos,
        odd_photos=tuple(json.loads(odd)),
    )


def add(
    sql: Connection,
    project: Path,
    trained: Path,
    settings: Settings,
    has_background: bool,
    smallest_defect: int | None,
) -> int:
    """Move the folder `trained` into the project as its next version, and return the number."""
    sums = json.dumps(checksums(trained))
    ((number,),) = sql.execute(
        "INSERT INTO versions (created, settings, checksums, has_background, smallest_defect) "
        "VALUES (?, ?, ?, ?, ?) RETURNING number",
        (now(), json.dumps(asdict(settings)), sums, has_background, smallest_defect),
    ).fetchall()
    move_in(trained, project / FOLDER / str(number))
    return int(number)


def record_photos(
    sql: Connection,
    number: int,
    ids: Iterable[str],
    kept_aside: Collection[int],
    odd: Collection[int],
) -> None:
    """`kept_aside` and `odd` are places in `ids`."""
    rows = [(number, key, place in kept_aside, place in odd) for place, key in enumerate(ids)]
    sql.executemany("INSERT INTO version_photos VALUES (?, ?, ?, ?)", rows)


def checked_folder(sql: Connection, project: Path, number: int) -> Path:
    """The version's folder, once its files are known to be as they were trained."""
    (recorded,) = sql.execute(
        "SELECT checksums FROM versions WHERE number = ?", (number,)
    ).fetchone()
    folder = project / FOLDER / str(number)
    found = checksums(folder)
    for name, checksum in json.loads(recorded).items():
        if found.get(name) != checksum:
            raise InspectorError(
                f"Version {number} cannot be used, because {folder / name} is missing or damaged; "
                "restore it from a copy, or train and activate a new version."
            )
    return folder


def activate(sql: Connection, number: int) -> None:
    sql.execute("UPDATE versions SET active = (number = ?)", (number,))


def set_threshold(sql: Connection, number: int, value: float, source: Source) -> None:
    sql.execute(
        "INSERT INTO thresholds (version, time, value, source) VALUES (?, ?, ?, ?)",
        (number, now(), value, source),
    )


def holdout_scores(sql: Connection, number: int) -> Scores:
    rows = sql.execute(
        "SELECT photo, score, judgeable FROM holdout_scores WHERE version = ?", (number,)
    )
    return {photo: (score, bool(judgeable)) for photo, score, judgeable in rows}


def record_scores(sql: Connection, number: int, scores: Scores) -> None:
    rows = [(number, photo, *values) for photo, values in scores.items()]
    sql.executemany("INSERT OR REPLACE INTO holdout_scores VALUES (?, ?, ?, ?)", rows)
