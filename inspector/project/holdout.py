"""Adds labelled photos, and measures versions on them."""

import tempfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from sqlite3 import Connection

from inspector import photos
from inspector.evaluation import experiment
from inspector.evaluation.comparison import Comparison, compare
from inspector.evaluation.holdout import Holdout, Proposal, Report, Scored
from inspector.inspection.inspector import Inspector
from inspector.inspection.recipe import Recipe
from inspector.photos import PathLike
from inspector.project.dataset import Dataset, Good, Sources
from inspector.project.store import Store
from inspector.project.versions import Versions
from inspector.settings import Goal
from inspector.storage import dataset, label_names, recipes, versions
from inspector.storage.database import ReadOnly
from inspector.storage.dataset import ImportSummary, Photo
from inspector.storage.files import workspace
from inspector.storage.versions import Scores
from inspector.support.errors import InspectorError
from inspector.support.progress import OnProgress, map_with_progress, silent


class HoldoutScores:
    def __init__(self, store: Store, photos: Dataset, trained: Versions) -> None:
        self._store, self._dataset, self._versions = store, photos, trained

    def add(
        self, source: PathLike, good: Good, labels_in: str | None, on_progress: OnProgress
    ) -> ImportSummary:
        found, place = self._dataset.read_labels(source, good, labels_in)
        summary = self._add(found.labels, found.answered, on_progress)
        refused = summary.refused | found.refused
        return replace(summary, refused=refused, label_source=place, good_names=found.good_names)

    def add_as(self, sources: Sources, label: str, on_progress: OnProgress) -> ImportSummary:
        label = self._dataset.known_labels().label_of(label)
        return self._add(dict.fromkeys(photos.find(sources), label), {}, on_progress)

    def get(self, number: int | None = None, on_progress: OnProgress = silent) -> Holdout:
        """The holdout as a version scores it. Photos that have no score yet get one."""
        recipe = self._versions.recipe(number)
        new = self.missing(recipe, self._dataset.holdout_photos(), on_progress)
        if new:
            with suppress(ReadOnly), self._store.writing() as sql:
                versions.record_scores(sql, recipe, new)
        with self._store.reading() as sql:
            return self.read(sql, recipe.version, new)

    def read(self, sql: Connection, number: int, more: Scores) -> Holdout:
        """The photos that have a stored score, or one in `more`."""
        scores = {**more, **versions.holdout_scores(sql, number)}
        known = dataset.every(sql, self._store.folder)
        scored = [Scored(p, *scores[k]) for k, p in known.items() if p.label and k in scores]
        return Holdout(scored, recipes.first_threshold(sql, number))

    def report(self, number: int | None = None) -> Report:
        recipe = self._versions.recipe(number)
        return self.get(recipe.version).report(recipe.rule.threshold, recipe.rule.review_threshold)

    def propose(self, goal: Goal | None) -> Proposal:
        version = self._versions.get()
        return self.get(version.number).propose(goal or version.goal or Goal(), version.threshold)

    def compare(self, number: int, on_progress: OnProgress) -> Comparison:
        active, other = self._versions.get(), self._versions.get(number)
        before, after = (self.get(version.number, on_progress) for version in (active, other))
        return compare(active, before, other, after)

    def experiment(
        self, new: PathLike | None, good: Good, labels_in: str | None, on_progress: OnProgress
    ) -> experiment.Experiment:
        inspector, old = self._versions.inspector(), self._dataset.holdout_photos()
        if not old:
            raise InspectorError("The experiment needs a holdout; add labelled photos first.")
        with tempfile.TemporaryDirectory() as work:
            own = None
            if new is not None:
                found, _ = self._dataset.read_labels(new, good, labels_in)
                copies = dataset.copy_in(found.labels, Path(work), on_progress)
                unread = {path: c for path, c in copies.items() if isinstance(c, str)}
                for path, reason in (found.refused | unread).items():
                    raise InspectorError(f"{path}: {reason}")
                own = [copy for copy in copies.values() if isinstance(copy, Photo)]
            return experiment.run(inspector, old, own, on_progress)

    def missing(self, recipe: Recipe, labelled: Sequence[Photo], on_progress: OnProgress) -> Scores:
        """Score those of the photos that the recipe's version has no stored score for."""
        with self._store.reading() as sql:
            known = versions.holdout_scores(sql, recipe.version)
        unscored = [photo for photo in labelled if photo.id not in known]
        return (
            score(self._versions.inspector_for(recipe), unscored, on_progress) if unscored else {}
        )

    def _add(
        self, labelled: Mapping[str, str], answered: Mapping[str, bool], on_progress: OnProgress
    ) -> ImportSummary:
        with workspace(self._store.database) as work:
            summary = self._dataset.copy_in(labelled, work, on_progress)
            recipe = self._versions.recipe() if self._versions.every() else None
            scores = self.missing(recipe, summary.added, on_progress) if recipe else {}
            with self._store.writing() as sql:
                dataset.record(sql, self._store.folder, summary)
                label_names.remember(sql, answered)
                if recipe:
                    versions.record_scores(sql, recipe, scores)
        return summary


def score(inspector: Inspector, labelled: Sequence[Photo], on_progress: OnProgress) -> Scores:
    def scored(photo: Photo) -> tuple[str, tuple[float, bool]]:
        result = inspector.inspect_stored(photo.name, photo.read())
        return photo.id, (result.score or 0, result.verdict != "recapture")

    return dict(map_with_progress(on_progress, "Scoring the holdout", scored, labelled))
