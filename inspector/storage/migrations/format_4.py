"""From format 3 to 4: recipes, manifests and reason codes."""

import json
import statistics
from contextlib import suppress
from datetime import datetime
from importlib import resources
from pathlib import Path
from sqlite3 import Connection
from typing import Any

TABLES = (
    "CREATE TABLE recipes (number INTEGER PRIMARY KEY, time TEXT NOT NULL, who TEXT NOT NULL,"
    " note TEXT NOT NULL, change TEXT NOT NULL, applied INTEGER NOT NULL,"
    " version INTEGER NOT NULL REFERENCES versions, threshold REAL NOT NULL,"
    " review_threshold REAL, zones TEXT NOT NULL, smallest_area INTEGER NOT NULL,"
    " source TEXT NOT NULL, goal TEXT, undo_to INTEGER REFERENCES recipes)",
    "CREATE TABLE IF NOT EXISTS label_names (name TEXT PRIMARY KEY, good INTEGER NOT NULL)",
    "CREATE TABLE IF NOT EXISTS backlog"
    " (folder BLOB NOT NULL, path BLOB NOT NULL, state BLOB, project BLOB, lot BLOB)",
    "ALTER TABLE versions RENAME COLUMN checksums TO manifest",
    "ALTER TABLE version_photos RENAME COLUMN kept_aside TO validation",
    "ALTER TABLE history ADD COLUMN recipe INTEGER REFERENCES recipes",
)
OUTDATED = (
    "DROP TABLE thresholds",
    "DROP TABLE zones",
    "ALTER TABLE versions DROP COLUMN active",
    "DELETE FROM options WHERE name IN ('smallest_area', 'previous_version')",
)
FINE_SMOOTHING = {"blur": 0.5, "discount": 0.6}
BROAD_SMOOTHING = {"blur": 0.6, "discount": 0.4}  # also that of format 2, whose files name none
# Words of the stored sentences, and their codes. The first that occurs counts.
CODES = {
    "Something unexpected": "unexpected",
    "Most of the part": "widespread_defect",
    "differs from a good one": "local_defect",
    "the light is not why": "discoloured",
    "the same view": "other_shape",
    "small defects would not": "too_small",
    "white all over": "white",
    "photo is black": "black",
    "photo is blank": "blank",
    "No part like": "no_part",
    "overexposed": "overexposed",
    "no background shows": "no_light_reference",
    "darker than in training": "too_dark",
    "separate parts": "part_count",
    "outside the frame": "outside_frame",
    "A second part": "second_part",
    "too blurred": "blurred",
    "repeats one frame": "frozen_camera",
    "cannot be opened": "cannot_open",
    "It is not a file": "cannot_open",
    "file is empty": "empty_file",
    "file is not a": "not_a_photo",
    "cut off": "damaged_file",
    "; save ": "unsupported_format",
    "larger than the limit": "too_large",
    "taken away": "file_gone",
    "no new frame": "no_frame",
    "too far behind": "station_behind",
}


def migrate(sql: Connection, project: Path) -> None:
    for statement in TABLES:
        sql.execute(statement)
    _write_manifests(sql, project)
    _write_recipes(sql)
    _cite_recipes(sql)
    _forget_outdated_scores(sql)
    for statement in OUTDATED:
        sql.execute(statement)


def _write_manifests(sql: Connection, project: Path) -> None:
    """Give each version the parameters that were constants of the program that trained it."""
    constants = resources.files(__package__).joinpath("format_3_parameters.json").read_text("utf-8")
    sizes = "SELECT width * height FROM version_photos JOIN photos ON id = photo WHERE version = ?"
    rows = sql.execute("SELECT number, settings, manifest FROM versions").fetchall()
    for number, settings, checksums in rows:
        parameters = json.loads(constants)
        smoothing = (
            FINE_SMOOTHING if json.loads(settings)["model"] == "standard" else BROAD_SMOOTHING
        )
        # A version with a damaged file is refused later, by its checksum.
        with suppress(FileNotFoundError, ValueError):
            calibration = (project / "versions" / str(number) / "calibration.json").read_bytes()
            smoothing = json.loads(calibration).get("smoothing", BROAD_SMOOTHING)
        parameters["score"] |= {"blur": smoothing["blur"], "median_discount": smoothing["discount"]}
        manifest = {
            "files": json.loads(checksums),
            "parameters": parameters,
            "photo_pixels": statistics.median(area for (area,) in sql.execute(sizes, (number,))),
        }
        sql.execute(
            "UPDATE versions SET manifest = ? WHERE number = ?", (json.dumps(manifest), number)
        )


def _write_recipes(sql: Connection) -> None:
    """One for each threshold in the log. Only today's zones were stored, so all get those."""
    options: dict[str, Any] = {k: json.loads(v) for k, v in sql.execute("SELECT * FROM options")}
    zones = [
        [number, {"kind": kind, "photo": photo, "points": json.loads(points)}]
        for number, kind, photo, points in sql.execute("SELECT * FROM zones ORDER BY id")
    ]
    sql.execute(
        "INSERT INTO recipes SELECT id, time, who, note, iif(who = '', 'training', 'threshold'), 0,"
        " version, value, review, ?, ?, source, goal, undo_to FROM thresholds ORDER BY id",
        (json.dumps(zones), options.get("smallest_area", 0)),
    )
    active = [number for (number,) in sql.execute("SELECT number FROM versions WHERE active")]
    now = datetime.now().astimezone().isoformat(timespec="milliseconds")
    for version in filter(None, [options.get("previous_version"), *active]):
        sql.execute(
            "INSERT INTO recipes SELECT NULL, ?, '', '', 'upgrade', 1, version, threshold,"
            " review_threshold, zones, smallest_area, source, goal, undo_to FROM recipes"
            " WHERE version = ? ORDER BY number DESC LIMIT 1",
            (now, version),
        )


def _cite_recipes(sql: Connection) -> None:
    """Give each history row the recipe with its version and thresholds, and its reason's code."""
    known: dict[tuple[int, float, float | None], list[tuple[str, int]]] = {}
    first: dict[int, list[tuple[str, int]]] = {}  # by version, for a row that was edited by hand
    for number, time, *key in sql.execute(
        "SELECT number, time, version, threshold, review_threshold FROM recipes"
        " WHERE change != 'upgrade' ORDER BY number"
    ):
        known.setdefault(tuple(key), []).append((time, number))
        first.setdefault(key[0], [(time, number)])

    def upgraded(result: str, judged_at: str) -> str:
        row = json.loads(result)
        key = row["version"], row["threshold"], row["review_threshold"]
        same = known.get(key) or first[row["version"]]
        recipe = max((number for time, number in same if time <= judged_at), default=same[0][1])
        reason = row["reason"]
        code = reason and next((c for words, c in CODES.items() if words in reason), "unexpected")
        return json.dumps(row | {"recipe": recipe, "reason_code": code, "reason_values": {}})

    sql.create_function("recipe_in", 1, lambda result: json.loads(result)["recipe"])
    sql.create_function("upgraded", 2, upgraded, deterministic=True)
    sql.execute(
        "UPDATE results SET result ="
        " upgraded(result, (SELECT time FROM history WHERE history.id = results.id))"
    )
    sql.execute(
        "UPDATE history SET recipe ="
        " (SELECT recipe_in(result) FROM results WHERE results.id = history.id)"
    )


def _forget_outdated_scores(sql: Connection) -> None:
    """The smallest area now counts in a training photo's pixels, so other sizes score anew."""
    sql.execute(
        "DELETE FROM holdout_scores WHERE (SELECT max(smallest_area) FROM recipes) > 0"
        " AND (SELECT width * height FROM photos WHERE id = photo) !="
        " (SELECT json_extract(manifest, '$.photo_pixels') FROM versions WHERE number = version)"
    )
