"""Trained versions, and their scores on the holdout."""

import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from sqlite3 import Connection

import msgspec

from inspector.detection.zones import Zone
from inspector.settings import Goal, Settings
from inspector.storage import options, thresholds
from inspector.storage.database import now, raise_format
from inspector.storage.files import VERSIONS, checksums, move_in
from inspector.support.errors import InspectorError

Scores = Mapping[str, tuple[float, bool]]  # by photo: the score, and whether it can be judged


@dataclass(frozen=True)
class Outcome:
    """What a training found out. Photos are named by their ids."""

    first_threshold: float
    has_background: bool
    smallest_defect: int | None
    built_on_base: bool
    seconds: float
    validation: Collection[str]
    odd: Collection[str]


@dataclass(frozen=True)
class Version:
    number: int
    created: str
    settings: Settings
    zones: tuple[Zone, ...]  # those that it was trained with
    based_on: int | None  # the version whose networks it was trained on from
    has_background: bool
    smallest_defect: int | None  # pixels across; None if it could not be measured
    seconds: float  # that the training took
    active: bool
    threshold: float
    review_threshold: float | None
    threshold_source: thresholds.Source
    goal: Goal | None  # the one last applied
    photos: int
    odd_photos: tuple[str, ...]  # the ids of training photos that look unlike the rest

    @property
    def chosen_for(self) -> Goal | None:
        """The goal that gave the threshold in force, if one did."""
        return self.goal if self.threshold_source == "holdout" else None


def every(sql: Connection) -> list[Version]:
    rows = sql.execute(
        "SELECT number, created, settings, zones, based_on, has_background, smallest_defect,"
        " seconds, active, (SELECT count(*) FROM version_photos WHERE version = number),"
        " (SELECT json_group_array(photo) FROM version_photos WHERE version = number AND odd)"
        " FROM versions ORDER BY number"
    ).fetchall()
    lines = thresholds.in_force(sql)
    return [
        Version(
            number=number,
            created=made,
            settings=Settings(**json.loads(chosen)),
            zones=msgspec.json.decode(zones, type=tuple[Zone, ...]),
            based_on=base,
            has_background=bool(belt),
            smallest_defect=smallest,
            seconds=took,
            active=bool(on),
            threshold=lines[number].new,
            review_threshold=lines[number].new_review,
            threshold_source=lines[number].source,
            goal=lines[number].goal,
            photos=photos,
            odd_photos=tuple(json.loads(odd)),
        )
        for number, made, chosen, zones, base, belt, smallest, took, on, photos, odd in rows
    ]


def add(
    sql: Connection,
    project: Path,
    trained: Path,
    outcome: Outcome,
    ids: Sequence[str],
    settings: Settings,
    zones: Sequence[Zone],
    base: int | None,
) -> int:
    """Move the folder `trained` into the project as its next version, and return the number."""
    ((number,),) = sql.execute(
        "INSERT INTO versions (created, settings, zones, based_on, checksums, has_background,"
        " smallest_defect, seconds) VALUES (?, ?, ?, ?, ?, ?, ?, ?) RETURNING number",
        (
            now(),
            json.dumps(asdict(settings)),
            msgspec.json.encode(zones).decode(),
            base,
            json.dumps(checksums(trained)),
            outcome.has_background,
            outcome.smallest_defect,
            outcome.seconds,
        ),
    ).fetchall()
    rows = [(number, key, key in outcome.validation, key in outcome.odd) for key in ids]
    sql.executemany("INSERT INTO version_photos VALUES (?, ?, ?, ?)", rows)
    raise_format(sql)
    move_in({trained: project / VERSIONS / str(number)})
    return int(number)


def photos_of(sql: Connection, number: int) -> dict[str, bool]:
    """Whether each of its photos was kept aside, in the order of their ids."""
    query = "SELECT photo, kept_aside FROM version_photos WHERE version = ? ORDER BY photo"
    return {key: bool(kept) for key, kept in sql.execute(query, (number,))}


def photo_sizes(sql: Connection, number: int) -> list[tuple[int, int]]:
    query = "SELECT width, height FROM version_photos JOIN photos ON id = photo WHERE version = ?"
    return sql.execute(query, (number,)).fetchall()


def checked_folder(sql: Connection, project: Path, number: int) -> Path:
    """The version's folder, once its files are known to be as they were trained."""
    query = "SELECT checksums FROM versions WHERE number = ?"
    (recorded,) = sql.execute(query, (number,)).fetchone()
    folder = project / VERSIONS / str(number)
    found = checksums(folder)
    for name, checksum in json.loads(recorded).items():
        if found.get(name) != checksum:
            raise InspectorError(
                f"Version {number} cannot be used, because {folder / name} is missing or damaged; "
                "restore it from a copy, or train and activate a new version."
            )
    return folder


def activate(sql: Connection, number: int) -> None:
    query = "SELECT number FROM versions WHERE active AND number != ?"
    for (previous,) in sql.execute(query, (number,)).fetchall():
        options.change(sql, previous_version=previous)
    sql.execute("UPDATE versions SET active = (number = ?)", (number,))


def holdout_scores(sql: Connection, number: int) -> Scores:
    query = "SELECT photo, score, judgeable FROM holdout_scores WHERE version = ?"
    return {photo: (score, bool(ok)) for photo, score, ok in sql.execute(query, (number,))}


def record_scores(sql: Connection, number: int, scores: Scores) -> None:
    rows = [(number, photo, *values) for photo, values in scores.items()]
    sql.executemany("INSERT OR REPLACE INTO holdout_scores VALUES (?, ?, ?, ?)", rows)


def forget_scores(sql: Connection) -> None:
    sql.execute("DELETE FROM holdout_scores")
