"""Makes a new version from the included batches."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from sqlite3 import Connection
from typing import TYPE_CHECKING

from inspector.detection.detector import Detector
from inspector.detection.zones import Zone
from inspector.inspection.decision import DecisionRule
from inspector.inspection.inspector import Inspector
from inspector.inspection.recipe import Recipe
from inspector.photos import PathLike
from inspector.project.dataset import Dataset, Good, Sources
from inspector.project.holdout import HoldoutScores, score
from inspector.project.recipes import Recipes
from inspector.project.store import Store
from inspector.project.versions import Versions
from inspector.settings import FEWEST_PHOTOS, Settings
from inspector.storage import batches, dataset, recipes, versions
from inspector.storage.dataset import ImportSummary, Photo
from inspector.storage.files import workspace
from inspector.storage.recipes import Entry
from inspector.storage.versions import Version
from inspector.support.errors import InspectorError
from inspector.support.progress import OnProgress, silent

if TYPE_CHECKING:
    from inspector.training.plan import BaseVersion

MOST_GROWTH = 1.35  # of the photos of the last training from scratch; beyond it, one is due again


@dataclass(frozen=True)
class Training:
    version: Version
    summary: ImportSummary


class Trainer:
    def __init__(
        self,
        store: Store,
        photos: Dataset,
        trained: Versions,
        holdout: HoldoutScores,
        changes: Recipes,
    ) -> None:
        self._store, self._dataset, self._versions = store, photos, trained
        self._holdout, self._recipes = holdout, changes

    def train(
        self,
        sources: Sources,
        settings: Settings,
        *,
        batch: str | None = None,
        good: Good = None,
        activate: bool = False,
        from_scratch: bool = False,
        backbone: PathLike | None = None,
        on_progress: OnProgress = silent,
    ) -> Training:
        from inspector.training.pretrained import find_weights

        paths, left_out = self._dataset.good_files(sources, good)
        if batch is not None:
            self._require_included(batch)
        if activate:
            self._recipes.require_unlocked()
        with workspace(self._store.database) as work:
            summary = self._dataset.copy_in(dict.fromkeys(paths), work, on_progress)
            # In the order of their content, so that names do not shape the model.
            chosen = sorted([*self._dataset.training_photos(), *summary.added], key=lambda p: p.id)
            _require_enough(chosen, summary)
            weights = find_weights(backbone, on_progress)

            from inspector.training import families, pipeline, plan  # these load torch

            zones, known = list(self._recipes.zones().values()), self._dataset.by_id()
            request = plan.TrainingRequest(
                chosen, settings, weights, [(zone, known[zone.photo]) for zone in zones]
            )
            fine_tunes = families.family_of(settings).fine_tunes
            earlier = None if from_scratch else self._earlier(chosen, settings, zones, fine_tunes)
            request = (
                replace(request, base=earlier)
                if fine_tunes
                else replace(request, same_scene=earlier)
            )
            (trained := work / "version").mkdir()
            outcome = pipeline.train(request, trained, on_progress)

            # The ignore rules cannot change while this holds the workspace.
            draft = Recipe(0, 0, DecisionRule(outcome.first_threshold))
            if self._versions.every():
                draft = replace(self._versions.recipe(), number=0, rule=draft.rule)
            scores: versions.Scores = {}
            if labelled := self._dataset.holdout_photos():
                detector = Detector.load(trained, outcome.manifest)
                inspector = Inspector(draft, detector, self._versions.read_photo, chosen[0].id)
                scores = score(inspector, labelled, on_progress)

            with self._store.writing() as sql:
                folder, ids = self._store.folder, [photo.id for photo in chosen]
                _require_outside_holdout(chosen, dataset.every(sql, folder))
                self._dataset.record_batch(sql, summary, batch, paths)
                base = earlier.number if earlier and outcome.built_on_base else None
                number = versions.add(sql, folder, trained, outcome, ids, settings, zones, base)
                versions.record_scores(sql, recipe := replace(draft, version=number), scores)
                entry = self._log_thresholds(sql, recipe)
                if activate or not recipes.in_use(sql):
                    self._recipes.apply(sql, entry, "activation")
        return Training(self._versions.get(number), replace(summary, left_out=left_out))

    def _require_included(self, name: str) -> None:
        name = batches.checked_name(name)
        if any(batch.name == name and not batch.included for batch in self._dataset.batches()):
            raise InspectorError(f"The batch {name} is left out; include it, or name another.")

    def _earlier(
        self, good: Sequence[Photo], settings: Settings, zones: list[Zone], fine_tunes: bool
    ) -> "BaseVersion | None":
        """Find the latest version that this training can start from."""
        from inspector.training.plan import BaseVersion

        ids, fits = {p.id for p in good}, self._can_grow if fine_tunes else self._has_same_scene
        for version in reversed(self._versions.every()):
            roles = self._versions.roles(version.number)
            alike = _corrections(version.zones) == _corrections(zones)
            if alike and fits(version, set(roles), ids, settings):
                with suppress(InspectorError):  # training is the way out of a damaged version
                    folder, manifest = self._versions.checked(version.number)
                    validation = {key for key, is_validation in roles.items() if is_validation}
                    photos = list(roles), validation, version.odd_photos
                    return BaseVersion(version.number, folder, manifest.parameters, *photos)
        return None

    def _can_grow(self, version: Version, own: set[str], ids: set[str], settings: Settings) -> bool:
        """Whether the version lacks only a few of the photos, and has no others."""
        root = version
        while root.based_on:
            root = self._versions.get(root.based_on)
        return version.settings == settings and own < ids and len(ids) <= MOST_GROWTH * root.photos

    def _has_same_scene(
        self, version: Version, own: set[str], ids: set[str], settings: Settings
    ) -> bool:
        """Whether the version has these very photos, and differs at most in its model."""
        as_asked = replace(version.settings, model=settings.model, options=settings.options)
        return as_asked == settings and own == ids

    def _log_thresholds(self, sql: Connection, first: Recipe) -> Entry:
        """Log a new version's first threshold, and then the one for the goal that carries over.

        The review threshold keeps its proportion. Neither recipe is put to use.
        """
        in_use, goal, proportion = recipes.in_use(sql), None, None
        if in_use and (rule := in_use.recipe.rule).review_threshold and rule.threshold:
            proportion = rule.review_threshold / rule.threshold
        # Earlier releases also applied a goal by themselves, and such a goal does not carry over.
        by_people = {
            e.goal for e in recipes.every(sql) if e.change == "threshold" and e.source == "holdout"
        }
        if in_use and in_use.goal in by_people:
            goal = in_use.goal

        def at(threshold: float) -> Recipe:
            return replace(
                first, rule=DecisionRule(threshold, proportion and proportion * threshold)
            )

        entry = Entry(at(first.rule.threshold), "training", False, "first", goal)
        entry = recipes.append(sql, replace(entry, note="From good photos alone"), None)
        if goal:
            with suppress(InspectorError):  # the holdout lacks a side that the goal needs
                recipe = at(self._holdout.read(sql, first.version, {}).suggest(goal))
                chosen = Entry(recipe, "training", False, "holdout", goal, entry.recipe.number)
                return recipes.append(sql, replace(chosen, note=f"Chosen for {goal}"), None)
        return entry


def _corrections(zones: Sequence[Zone]) -> list[Zone]:
    return [zone for zone in zones if zone.kind != "ignore"]


def _require_outside_holdout(trained_on: Sequence[Photo], known: Mapping[str, Photo]) -> None:
    for photo in (known[p.id] for p in trained_on if p.id in known and known[p.id].label):
        raise InspectorError(
            f"A review has put {photo.name} into the holdout, as {photo.label}, while this "
            "training learned from it. Train again."
        )


def _require_enough(good: Sequence[Photo], summary: ImportSummary) -> None:
    if len(good) < FEWEST_PHOTOS:
        left_out = [f"{summary.duplicates} were duplicates"] if summary.duplicates else []
        for path, reason in list(summary.refused.items())[:1]:
            left_out.append(
                f"{len(summary.refused)} could not be used, such as {path}: {reason[:-1]}"
            )
        raise InspectorError(
            f"Training needs at least {FEWEST_PHOTOS} different photos of good parts, some to "
            f"learn from and some to set the threshold, but there are {len(good)}"
            + (f" ({'; '.join(left_out)})." if left_out else ".")
        )
