"""The log of every threshold that a version has had. Undoing adds to it too."""

import json
from dataclasses import asdict, dataclass
from sqlite3 import Connection
from typing import Literal

from inspector.settings import Goal
from inspector.storage.database import as_text, now
from inspector.support.errors import InspectorError

Source = Literal["first", "holdout", "person"]  # good photos alone, a goal, or a person's eye


@dataclass(frozen=True)
class Change:
    version: int
    time: str
    who: str  # empty where the program made the change
    note: str
    old: float | None
    new: float
    old_review: float | None
    new_review: float | None
    source: Source
    goal: Goal | None  # the goal last applied, even if a person has moved the line since
    can_undo: bool


def log(sql: Connection) -> list[Change]:
    """Oldest first."""
    rows = sql.execute(
        "SELECT version, time, who, note, lag(value) OVER own, value, lag(review) OVER own, review,"
        " source, goal, undo_to FROM thresholds WINDOW own AS (PARTITION BY version ORDER BY id)"
        " ORDER BY id"
    )
    return [
        Change(*row, goal and Goal(**json.loads(goal)), undo_to is not None)  # type: ignore[call-arg]
        for *row, goal, undo_to in rows
    ]


def in_force(sql: Connection) -> dict[int, Change]:
    """By version."""
    return {change.version: change for change in log(sql)}


def first(sql: Connection, version: int) -> float:
    """The threshold that the version's validation photos gave."""
    query = "SELECT value FROM thresholds WHERE version = ? ORDER BY id LIMIT 1"
    return float(sql.execute(query, (version,)).fetchone()[0])


def was_applied_by_a_person(sql: Connection, goal: Goal) -> bool:
    """Earlier releases also applied a goal by themselves."""
    return any(c.goal == goal and c.source == "holdout" and c.who for c in log(sql))


def record(
    sql: Connection,
    version: int,
    value: float,
    review: float | None,
    source: Source,
    goal: Goal | None,
    who: str = "",
    note: str = "",
) -> None:
    said = now(), as_text(who), as_text(note)
    sql.execute(
        "INSERT INTO thresholds (version, time, who, note, value, review, source, goal, undo_to) "
        "SELECT ?, ?, ?, ?, ?, ?, ?, ?, max(id) FROM thresholds WHERE version = ?",
        (version, *said, value, review, source, goal and json.dumps(asdict(goal)), version),
    )


def undo(sql: Connection, version: int, who: str, note: str) -> None:
    """Each call goes back one more change."""
    added = sql.execute(
        "INSERT INTO thresholds (version, time, who, note, value, review, source, goal, undo_to) "
        "SELECT version, ?, ?, ?, value, review, source, goal, undo_to FROM thresholds WHERE id = "
        "(SELECT undo_to FROM thresholds WHERE version = ? ORDER BY id DESC LIMIT 1)",
        (now(), as_text(who), as_text(note), version),
    )
    if not added.rowcount:
        raise InspectorError(
            f"Version {version} has its first threshold; there is nothing to undo."
        )
