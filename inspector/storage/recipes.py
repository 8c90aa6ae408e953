"""The log of every recipe. `append` is the only way to change what decides a verdict."""

from dataclasses import dataclass, replace
from sqlite3 import Connection
from typing import Any, Literal

import msgspec

from inspector.detection.zones import Zone
from inspector.inspection.decision import DecisionRule
from inspector.inspection.recipe import Recipe
from inspector.settings import Goal
from inspector.storage import options
from inspector.storage.database import as_text, now
from inspector.support.errors import InspectorError

Change = Literal["training", "threshold", "zones", "smallest_area", "activation", "upgrade"]
Source = Literal["first", "holdout", "person"]  # good photos alone, a goal, or a person's eye

LOCKED = "The recipe is locked; an engineer's PIN is needed."


@dataclass(frozen=True)
class Entry:
    """A recipe, and how it came about."""

    recipe: Recipe
    change: Change
    applied: bool  # it was put to use; a new version's recipe waits until a person activates it
    source: Source  # of the threshold
    goal: Goal | None = None  # the one last applied, even if a person has moved the threshold since
    undo_to: int | None = None  # the recipe whose threshold an undo brings back
    who: str = ""  # empty where the program made it
    note: str = ""
    time: str = ""


@dataclass(frozen=True)
class ThresholdChange:
    version: int
    time: str
    who: str
    note: str
    old: float | None
    new: float
    old_review: float | None
    new_review: float | None
    source: Source
    goal: Goal | None
    can_undo: bool


def append(sql: Connection, entry: Entry, pin: str | None) -> Entry:
    """Check the lock, and log the recipe under the next number."""
    before = in_use(sql)
    if entry.applied:
        require_unlocked(sql, pin)
    recipe, time = entry.recipe, now()
    if before and not recipe.ignores_the_same_as(before.recipe):
        sql.execute("DELETE FROM holdout_scores")
    about = time, as_text(entry.who), as_text(entry.note), entry.change, entry.applied
    rule, zones = recipe.rule, msgspec.json.encode(recipe.zones).decode()
    content = recipe.version, rule.threshold, rule.review_threshold, zones, recipe.smallest_area
    origin = entry.source, entry.goal and msgspec.json.encode(entry.goal).decode(), entry.undo_to
    query = f"INSERT INTO recipes VALUES (NULL{', ?' * 13})"
    number = sql.execute(query, (*about, *content, *origin)).lastrowid or 0
    return replace(entry, recipe=replace(recipe, number=number), time=time)


def require_unlocked(sql: Connection, pin: str | None) -> None:
    """Refuse a missing or wrong PIN while the recipe is locked. The first recipe needs none."""
    if in_use(sql) and not options.read(sql).accepts(pin):
        raise InspectorError(LOCKED)


def every(sql: Connection) -> list[Entry]:
    """List the whole log, oldest first."""
    return _select(sql, "1 ORDER BY number")


def get(sql: Connection, number: int) -> Entry:
    return _select(sql, "number = ?", number)[0]


def in_use(sql: Connection) -> Entry | None:
    """Return the entry of the recipe in use, or None before the first training."""
    return next(iter(_select(sql, "applied ORDER BY number DESC LIMIT 1")), None)


def latest_by_version(sql: Connection) -> dict[int, Entry]:
    """Return each version's latest entry, which holds its present threshold."""
    entries = _select(sql, "number IN (SELECT max(number) FROM recipes GROUP BY version)")
    return {entry.recipe.version: entry for entry in entries}


def first_threshold(sql: Connection, version: int) -> float:
    """Return the threshold that the version's validation photos gave."""
    return _select(sql, "version = ? ORDER BY number LIMIT 1", version)[0].recipe.rule.threshold


def previous_version(sql: Connection) -> int | None:
    """Return the version that was in use before the present one."""
    now_in_use = in_use(sql)
    clause = "applied AND version != ? ORDER BY number DESC LIMIT 1"
    earlier = _select(sql, clause, now_in_use.recipe.version) if now_in_use else []
    return earlier[0].recipe.version if earlier else None


def threshold_changes(sql: Connection) -> list[ThresholdChange]:
    """List every threshold of every version, oldest first."""
    changes, last = [], dict[int, DecisionRule]()
    for entry in _select(sql, "change IN ('training', 'threshold') ORDER BY number"):
        version, new = entry.recipe.version, entry.recipe.rule
        old, last[version] = last.get(version), new
        changes.append(
            ThresholdChange(
                version=version,
                time=entry.time,
                who=entry.who,
                note=entry.note,
                old=old.threshold if old else None,
                new=new.threshold,
                old_review=old.review_threshold if old else None,
                new_review=new.review_threshold,
                source=entry.source,
                goal=entry.goal,
                can_undo=entry.undo_to is not None,
            )
        )
    return changes


def _select(sql: Connection, clause: str, *values: Any) -> list[Entry]:
    entries = []
    for row in sql.execute(f"SELECT * FROM recipes WHERE {clause}", values):
        number, time, who, note, change, applied, version, threshold, review = row[:9]
        zones, smallest_area, source, goal, undo_to = row[9:]
        zones = msgspec.json.decode(zones, type=tuple[tuple[int, Zone], ...])
        recipe = Recipe(number, version, DecisionRule(threshold, review), zones, smallest_area)
        goal = goal and msgspec.json.decode(goal, type=Goal)
        entries.append(Entry(recipe, change, bool(applied), source, goal, undo_to, who, note, time))
    return entries
