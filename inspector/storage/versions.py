"""Trained versions, and their scores on the holdout."""

import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from sqlite3 import Connection

import msgspec

from inspector.detection.manifest import Manifest
from inspector.detection.zones import Zone
from inspector.inspection.decision import DecisionRule
from inspector.inspection.recipe import Recipe
from inspector.settings import Goal, Settings
from inspector.storage import recipes
from inspector.storage.database import now
from inspector.storage.files import VERSIONS, move_in
from inspector.support.errors import InspectorError

Scores = Mapping[str, tuple[float, bool]]  # by photo: the score, and whether it can be judged


@dataclass(frozen=True)
class Outcome:
    """What a training found out. Photos are named by their ids."""

    manifest: Manifest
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
    based_on: int | None  # the version whose networks it was fine-tuned from
    has_background: bool
    smallest_defect: int | None  # pixels across; None if it could not be measured
    seconds: float  # that the training took
    active: bool
    threshold: float
    review_threshold: float | None
    threshold_source: recipes.Source
    goal: Goal | None  # the one last applied
    photos: int
    odd_photos: tuple[str, ...]  # the ids of training photos that look unlike the rest

    @property
    def rule(self) -> DecisionRule:
        return DecisionRule(self.threshold, self.review_threshold)

    @property
    def chosen_for(self) -> Goal | None:
        """The goal that gave the threshold in force, if one did."""
        return self.goal if self.threshold_source == "holdout" else None


def every(sql: Connection) -> list[Version]:
    rows = sql.execute(
        "SELECT number, created, settings, zones, based_on, has_background, smallest_defect,"
        " seconds, (SELECT count(*) FROM version_photos WHERE version = number),"
        " (SELECT json_group_array(photo) FROM version_photos WHERE version = number AND odd)"
        " FROM versions ORDER BY number"
    ).fetchall()
    latest, in_use = recipes.latest_by_version(sql), recipes.in_use(sql)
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
            active=in_use is not None and in_use.recipe.version == number,
            threshold=latest[number].recipe.rule.threshold,
            review_threshold=latest[number].recipe.rule.review_threshold,
            threshold_source=latest[number].source,
            goal=latest[number].goal,
            photos=photos,
            odd_photos=tuple(json.loads(odd)),
        )
        for number, made, chosen, zones, base, belt, smallest, took, photos, odd in rows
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
        "INSERT INTO versions (created, settings, zones, based_on, manifest, has_background,"
        " smallest_defect, seconds) VALUES (?, ?, ?, ?, ?, ?, ?, ?) RETURNING number",
        (
            now(),
            json.dumps(asdict(settings)),
            msgspec.json.encode(zones).decode(),
            base,
            outcome.manifest.to_json(),
            outcome.has_background,
            outcome.smallest_defect,
            outcome.seconds,
        ),
    ).fetchall()
    rows = [(number, key, key in outcome.validation, key in outcome.odd) for key in ids]
    sql.executemany("INSERT INTO version_photos VALUES (?, ?, ?, ?)", rows)
    move_in({trained: project / VERSIONS / str(number)})
    return int(number)


def photos_of(sql: Connection, number: int) -> dict[str, bool]:
    """Return, for each photo of the version in id order, whether it was a validation photo."""
    query = "SELECT photo, validation FROM version_photos WHERE version = ? ORDER BY photo"
    return {key: bool(validation) for key, validation in sql.execute(query, (number,))}


def manifest(sql: Connection, number: int) -> Manifest:
    (text,) = sql.execute("SELECT manifest FROM versions WHERE number = ?", (number,)).fetchone()
    try:
        return Manifest.from_json(text)
    except ValueError as error:
        raise InspectorError(f"Version {number} cannot be used: {error}.") from error


def checked_folder(project: Path, number: int, listed: Manifest) -> Path:
    """Return the version's folder, after checking that its files are unchanged since training."""
    folder = project / VERSIONS / str(number)
    for name in listed.damaged_files(folder):
        raise InspectorError(
            f"Version {number} cannot be used, because {folder / name} is missing or damaged; "
            "restore it from a copy, or train and activate a new version."
        )
    return folder


def holdout_scores(sql: Connection, number: int) -> Scores:
    query = "SELECT photo, score, judgeable FROM holdout_scores WHERE version = ?"
    return {photo: (score, bool(ok)) for photo, score, ok in sql.execute(query, (number,))}


def record_scores(sql: Connection, recipe: Recipe, scores: Scores) -> None:
    """Store the scores that `recipe` gave, unless the ignore rules have changed meanwhile."""
    if (in_use := recipes.in_use(sql)) is None or in_use.recipe.ignores_the_same_as(recipe):
        query = "INSERT OR REPLACE INTO holdout_scores SELECT ?, id, ?, ? FROM photos WHERE id = ?"
        sql.executemany(query, [(recipe.version, *v, photo) for photo, v in scores.items()])
