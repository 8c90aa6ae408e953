"""Writes tables, heatmaps and reports."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from inspector import photos, wording
from inspector.evaluation.histogram import Histogram
from inspector.evaluation.holdout import Scored
from inspector.inspection.result import Result
from inspector.photos import Array, PathLike
from inspector.project.holdout import HoldoutScores
from inspector.project.models import Models
from inspector.project.recipes import Recipes
from inspector.project.store import Store
from inspector.project.versions import Versions
from inspector.reports import overlay
from inspector.reports.table import HISTORY_COLUMNS, csv_file
from inspector.storage import history
from inspector.storage.dataset import Photo
from inspector.storage.history import Search
from inspector.storage.outputs import writing
from inspector.support.errors import InspectorError, PhotoError
from inspector.support.progress import OnProgress, map_with_progress

INDEPENDENCE = {
    "first": "These photos had no say in the threshold.",
    "holdout": "The threshold was chosen on the holdout, so these error rates look too good.",
    "person": "A person chose the threshold. If they used the holdout, these error "
    "rates look too good.",
}


class Exports:
    def __init__(
        self,
        store: Store,
        trained: Versions,
        holdout: HoldoutScores,
        changes: Recipes,
        models: Models,
    ) -> None:
        self._store, self._versions, self._holdout = store, trained, holdout
        self._recipes, self._models = changes, models

    def save_table(self, results: Iterable[Result], file: PathLike) -> None:
        with csv_file(file) as write:
            for result in results:
                write(result.row())

    def save_history(self, file: PathLike, search: Search) -> None:
        with csv_file(file, *HISTORY_COLUMNS) as write:
            for row in history.rows(self._store.database, search):
                write(row)

    def save_heatmap(self, result: Result, folder: PathLike) -> Path | None:
        """Save a PNG file, named after the result's id; None if the photo could not be read."""
        if result.finding is None:
            return None
        file = Path(folder, f"{result.id:06}-{result.verdict}-{Path(result.path).stem[:50]}.png")
        try:
            photo = result.photo()
        except PhotoError as error:
            raise InspectorError(f"{result.path} gets no heatmap. {error}") from error
        with writing(file, "heatmap"):
            photos.write(file, overlay.heatmap(photos.for_display(photo), result))
        return file

    def save_reconstruction(self, result: Result, folder: PathLike) -> Path | None:
        """Save the photo beside what a pixel model makes of it, as PNG."""
        if result.finding is None:
            return None
        if (
            rebuilt := self._models.reconstruction(photo := result.photo(), result.version)
        ) is None:
            raise InspectorError("The standard model rebuilds features, not a picture to look at.")
        file = Path(folder, f"{result.id:06}-rebuilt-{Path(result.path).stem[:50]}.png")
        with writing(file, "heatmap"):
            photos.write(file, np.hstack([photos.for_display(p) for p in (photo, rebuilt)]))
        return file

    def save_heatmaps(
        self, results: Sequence[Result], folder: PathLike, on_progress: OnProgress
    ) -> None:
        save = partial(self.save_heatmap, folder=folder)
        list(map_with_progress(on_progress, "Saving heatmaps", save, results))

    def save_report(
        self, results: Sequence[Result], file: PathLike, on_progress: OnProgress
    ) -> None:
        from inspector.reports import pages  # slow to load

        pages.write_batch(file, self._store.folder.name, results, on_progress)

    def save_validation(self, file: PathLike, number: int | None, on_progress: OnProgress) -> None:
        from inspector.reports import pages

        version, options = self._versions.get(number), self._store.options()
        holdout, threshold = self._holdout.get(version.number, on_progress), version.threshold
        if not holdout.photos:
            raise InspectorError("A validation needs a holdout; add labelled photos first.")
        report = holdout.report(threshold, version.review_threshold)
        estimate = holdout.cross_validated(threshold, version.chosen_for)
        recipe = self._versions.recipe(version.number)

        def judged(photo: Photo) -> tuple[Array, Result]:
            inspector, pixels = self._versions.inspector_for(recipe), photo.read()
            return pixels, inspector.inspect_stored(photo.name, pixels)

        def card(scored: Scored) -> pages.Card:
            caption = f"{scored.photo.name}: {scored.photo.label}, score {scored.score:.2f}"
            return pages.Card(caption, partial(judged, scored.photo))

        wrong = {"Escapes": holdout.escapes, "False rejects": holdout.false_rejects}
        batches = Counter(p.batch or "since removed" for p in self._versions.photos(version.number))
        values = {
            "title": f"Validation of version {version.number}: {self._store.folder.name}",
            "about": [
                f"{wording.about_version(version)} {wording.about_settings(version)}",
                f"{wording.about_threshold(version)} Zones ignored: {len(recipe.ignore_zones)}. "
                f"Smallest defect area: {recipe.smallest_area} pixels.",
            ],
            "independence": INDEPENDENCE[version.threshold_source],
            "figures": wording.figures(report),
            "confusion": wording.confusion(report),
            "bars": Histogram.of(holdout.ranks, threshold),
            "threshold": threshold,
            "meaning": [
                wording.about_proof(report),
                wording.about_cross_validation(estimate),
                wording.about_line(report, options.defect_rate),
            ],
            "galleries": [
                pages.gallery(title, list(map(card, find(threshold))), on_progress)
                for title, find in wrong.items()
            ],
            "changes": wording.changes(
                change
                for change in self._recipes.threshold_log()
                if change.version == version.number
            ),
            "batches": [("Batch", "Photos"), *batches.items()],
        }
        pages.write("validation.html", file, **values)
