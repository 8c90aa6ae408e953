"""The changes that a person can make to the recipe, and the PIN that guards them."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from sqlite3 import Connection
from typing import get_args

import cv2
import numpy as np

from inspector.detection.zones import Kind, Zone
from inspector.inspection.decision import DecisionRule
from inspector.inspection.inspector import Inspector
from inspector.inspection.recipe import Recipe
from inspector.project.dataset import Dataset
from inspector.project.holdout import HoldoutScores, score
from inspector.project.store import Store
from inspector.project.versions import Versions
from inspector.settings import Goal, check_defect_rate
from inspector.storage import options, recipes, versions
from inspector.storage.files import workspace
from inspector.storage.recipes import Change, Entry, Source, ThresholdChange
from inspector.support.errors import InspectorError
from inspector.support.progress import OnProgress

SHORTEST_PIN = 4
LEAST_INSPECTED = 0.1  # of the part, that zones must leave to be judged


class Recipes:
    def __init__(
        self, store: Store, dataset: Dataset, trained: Versions, holdout: HoldoutScores
    ) -> None:
        self._store, self._dataset, self._versions, self._holdout = store, dataset, trained, holdout

    def log(self) -> list[Entry]:
        with self._store.reading() as sql:
            return recipes.every(sql)

    def threshold_log(self) -> list[ThresholdChange]:
        with self._store.reading() as sql:
            return recipes.threshold_changes(sql)

    def zones(self) -> dict[int, Zone]:
        with self._store.reading() as sql:
            return dict(in_use.recipe.zones) if (in_use := recipes.in_use(sql)) else {}

    def previous_version(self) -> int | None:
        with self._store.reading() as sql:
            return recipes.previous_version(sql)

    def apply(self, sql: Connection, entry: Entry, change: Change, note: str = "") -> None:
        """Put a recipe to use, in the name of the user."""
        entry = replace(entry, change=change, applied=True, who=self._store.user, note=note)
        recipes.append(sql, entry, self._store.pin)

    def require_unlocked(self) -> None:
        """Refuse at once what would be refused after long work."""
        with self._store.reading() as sql:
            recipes.require_unlocked(sql, self._store.pin)

    def set_threshold(
        self, choice: float | Goal, review: float | None, note: str, number: int | None
    ) -> None:
        number = self._versions.recipe().version if number is None else number
        goal = choice if isinstance(choice, Goal) else None
        value = self._holdout.get(number).suggest(choice) if isinstance(choice, Goal) else choice
        if not 0 <= value < math.inf:
            raise InspectorError(f"A threshold is a number of 0 or more, not {value}.")
        if review is not None and not value < review < math.inf:
            raise InspectorError(
                f"The review threshold ({review:g}) must lie above the threshold ({value:g})."
            )
        with self._store.writing() as sql:
            before = self._versions.entry(sql)
            if (active := before.recipe.version) != number:
                raise InspectorError(f"Version {active} is active now; look at it first.")
            source: Source = "holdout" if goal else "person"
            if not goal and value == before.recipe.rule.threshold:  # only the review one has moved
                source = before.source
            recipe = replace(before.recipe, rule=DecisionRule(float(value), review))
            after = replace(before, recipe=recipe, source=source, goal=goal or before.goal)
            self.apply(sql, replace(after, undo_to=before.recipe.number), "threshold", note)

    def undo_threshold(self, note: str) -> None:
        with self._store.writing() as sql:
            recipes.require_unlocked(sql, self._store.pin)
            now = self._versions.entry(sql)
            if now.undo_to is None:
                raise InspectorError(
                    f"Version {now.recipe.version} has its first threshold; there is nothing to "
                    "undo."
                )
            earlier = recipes.get(sql, now.undo_to)
            entry = replace(earlier, recipe=replace(now.recipe, rule=earlier.recipe.rule))
            self.apply(sql, entry, "threshold", f"Undo: {note}" if note else "Undo")

    def activate(self, number: int, on_progress: OnProgress) -> None:
        self.require_unlocked()
        self._versions.inspector(number)  # a damaged version is refused
        self._holdout.get(number, on_progress)
        with self._store.writing() as sql:
            self.apply(sql, self._versions.entry(sql, number), "activation")

    def roll_back(self, on_progress: OnProgress) -> None:
        if (previous := self.previous_version()) is None:
            raise InspectorError(
                "No other version has been active, so there is none to go back to."
            )
        self.activate(previous, on_progress)

    def add_zone(
        self, kind: Kind, photo_id: str, points: Iterable[Sequence[float]], on_progress: OnProgress
    ) -> None:
        zone = self._checked_zone(kind, photo_id, points)
        with workspace(self._store.database):
            recipe = self._versions.recipe()
            number = 1 + max((n for e in self.log() for n, _ in e.recipe.zones), default=0)
            changed = replace(recipe, zones=(*recipe.zones, (number, zone)))
            self._apply_ignore_rules(recipe, changed, "zones", on_progress)

    def remove_zone(self, number: int, on_progress: OnProgress) -> None:
        with workspace(self._store.database):
            if number not in self.zones():
                raise InspectorError(f"There is no zone {number}.")
            recipe = self._versions.recipe()
            changed = replace(recipe, zones=tuple(z for z in recipe.zones if z[0] != number))
            self._apply_ignore_rules(recipe, changed, "zones", on_progress)

    def set_smallest_area(self, pixels: int, on_progress: OnProgress) -> None:
        if not 0 <= pixels < 2**31:
            raise InspectorError(f"The smallest area is a number of pixels, not {pixels}.")
        with workspace(self._store.database):
            recipe = self._versions.recipe()
            changed = replace(recipe, smallest_area=int(pixels))
            self._apply_ignore_rules(recipe, changed, "smallest_area", on_progress)

    def set_defect_rate(self, rate: float) -> None:
        check_defect_rate(rate)
        with self._store.writing() as sql:
            options.change(sql, defect_rate=rate)

    def set_pin(self, pin: str | None) -> None:
        if pin is not None and len(pin) < SHORTEST_PIN:
            raise InspectorError(f"A PIN has {SHORTEST_PIN} characters or more.")
        with self._store.writing() as sql:
            if not options.read(sql).accepts(self._store.pin):
                raise InspectorError(recipes.LOCKED)
            options.change(sql, pin=pin and options.hashed(pin))
        self._store.pin = None

    def enter_pin(self, pin: str | None) -> None:
        if pin is not None and not self._store.options().accepts(pin):
            raise InspectorError("The PIN is wrong.")
        self._store.pin = pin

    def _checked_zone(self, kind: Kind, photo_id: str, points: Iterable[Sequence[float]]) -> Zone:
        if kind not in get_args(Kind):
            raise InspectorError(f"A zone is one of {', '.join(get_args(Kind))}, not {kind}.")
        photo = self._dataset.by_id().get(photo_id)
        if photo is None or photo.batch is None:
            raise InspectorError("Zones are drawn on training photos; choose one of those.")
        zone = Zone(kind, photo_id, tuple((float(x), float(y)) for x, y in points))
        corners = np.array(zone.points, np.float32).reshape(-1, 2)
        if not (np.abs(corners / photo.size - 0.5) <= 1).all():
            raise InspectorError(
                "The zone lies far outside the photo of {} × {}.".format(*photo.size)
            )
        if len(corners) < 3 or cv2.contourArea(cv2.convexHull(corners)) < 1:
            raise InspectorError("A zone needs three corners or more, which are not on one line.")
        return zone

    def _apply_ignore_rules(
        self, before: Recipe, after: Recipe, change: Change, on_progress: OnProgress
    ) -> None:
        """Apply the zones and the smallest area of `after`, and score the holdout with them."""
        self.require_unlocked()
        scores: versions.Scores = {}
        if not after.ignores_the_same_as(before):
            inspector = self._versions.inspector_for(replace(after, number=0))
            if len(after.zones) >= len(before.zones):
                _require_enough_inspected(inspector)
            scores = score(inspector, self._dataset.holdout_photos(), on_progress)
        with self._store.writing() as sql:
            now = self._versions.entry(sql)  # its threshold may have been changed meanwhile
            recipe = replace(now.recipe, zones=after.zones, smallest_area=after.smallest_area)
            self.apply(sql, replace(now, recipe=recipe), change)
            versions.record_scores(sql, after, scores)


def _require_enough_inspected(inspector: Inspector) -> None:
    whole, inspected = inspector.areas()
    if inspected < LEAST_INSPECTED * whole:
        raise InspectorError("Nearly all of the part would be ignored; draw a smaller zone.")
    most = inspector.detector.calibration.setup.parameters.ignore.largest_area * inspected
    if inspector.recipe.smallest_area > most:
        raise InspectorError(
            f"Only about {inspected:.0f} pixels are inspected, so the smallest area can be "
            f"{most:.0f} at most."
        )
