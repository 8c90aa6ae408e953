"""Compares models, and shows what one has learned."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np

from inspector import photos
from inspector.detection.geometry import rescale, sample, size_with_area
from inspector.evaluation import experiment, goals
from inspector.evaluation.codes import CodeBook, CodeLength, EncodedPhoto
from inspector.evaluation.comparison import Ranked
from inspector.evaluation.labels import GOOD
from inspector.inspection.decision import DecisionRule
from inspector.photos import Array, PathLike
from inspector.project.dataset import Dataset
from inspector.project.history import History, camera_was_frozen
from inspector.project.holdout import HoldoutScores
from inspector.project.training import Trainer
from inspector.project.versions import Versions
from inspector.settings import Goal, Settings
from inspector.settings.models import rebuilds_pixels
from inspector.storage.history import Search
from inspector.storage.versions import Version
from inspector.support.errors import InspectorError, PhotoError
from inspector.support.progress import OnProgress, Progress, map_with_progress

COMMON_GOAL = Goal("false_rejects", 0.05)  # at which models are set side by side
TIMED = 9  # photos
LENGTHS = (1, 2, 4, 8, 16, 32, 64, 128)
MOST_TRAINING, MOST_HOLDOUT, MOST_REJECTS = 300, 1000, 300  # photos in a code book
RAW_PIXELS = 32**2


class Models:
    def __init__(
        self,
        photos: Dataset,
        trained: Versions,
        holdout: HoldoutScores,
        history: History,
        trainer: Trainer,
    ) -> None:
        self._dataset, self._versions, self._holdout = photos, trained, holdout
        self._history, self._trainer = history, trainer

    def compare(
        self,
        choices: Sequence[Settings],
        backbone: PathLike | None,
        on_progress: OnProgress,
    ) -> list[Ranked]:
        self._versions.get()
        if {photo.label == GOOD for photo in self._dataset.holdout_photos()} != {True, False}:
            raise InspectorError(
                "Comparing needs good and defective holdout photos; add some first."
            )
        ranked = []
        for place, settings in enumerate(choices):

            def report(progress: Progress, place: int = place, name: str = settings.model) -> None:
                share = (place + progress.fraction) / len(choices)
                stage = f"{name} ({place + 1} of {len(choices)}): {progress.stage}"
                on_progress(replace(progress, stage=stage, fraction=share, seconds_left=None))

            version = self._same_as(settings)
            version = (
                version
                or self._trainer.train((), settings, backbone=backbone, on_progress=report).version
            )
            ranked.append(self._rank(version, report))
        return sorted(
            ranked,
            key=lambda r: (-r.auroc, r.escapes.count, r.false_rejects_under_shift.count, r.ms),
        )

    def code_lengths(
        self, settings: Settings, lengths: Sequence[int], on_progress: OnProgress
    ) -> tuple[list[Array], list[CodeLength]]:
        if not rebuilds_pixels(settings.model):
            raise InspectorError("The standard model has no code length; choose a pixel model.")
        for length in lengths:
            settings.changed(code=length)  # refuses a bad one before any work is done
        number, known = self._versions.get().number, self._dataset.by_id()
        roles = self._versions.roles(number)
        sides = (
            [known[key] for key, kept in roles.items() if kept == side] for side in (False, True)
        )
        from inspector.training.lengths import curve

        fitted, validation = sides
        detector, holdout = (
            self._versions.inspector(number).detector,
            self._dataset.holdout_photos(),
        )
        return curve(
            detector, fitted, validation, holdout, settings, sorted(set(lengths)), on_progress
        )

    def reconstruction(self, pixels: Array, number: int | None = None) -> Array | None:
        """Rebuild a BGR photo with a pixel model, in the photo's layout. None for other models."""
        encoding = self._versions.inspector(number).encode(pixels)
        if encoding.rebuilt is None:
            return None
        heatmap, laid = encoding.finding.heatmap, []
        for tile, to_photo in zip(
            np.split(encoding.rebuilt, len(heatmap.to_photo)), heatmap.to_photo, strict=True
        ):
            grid = heatmap.cells.shape[1], heatmap.cells.shape[0] // len(heatmap.to_photo)
            from_photo = np.linalg.inv(to_photo @ rescale(photos.size_of(tile), grid))
            laid.append(sample(tile, from_photo, heatmap.photo_size))
        return np.asarray(np.max(laid, axis=0))

    def code_of(self, pixels: Array, number: int | None = None) -> Array:
        return self._versions.inspector(number).encode(pixels).code

    def codes(self, number: int | None, on_progress: OnProgress) -> CodeBook:
        version = self._versions.get(number)
        inspector = self._versions.inspector(version.number)
        stored = [
            *self._versions.photos(version.number)[:MOST_TRAINING],
            *self._dataset.holdout_photos()[:MOST_HOLDOUT],
        ]
        wanted: list[tuple[str, str, str | None, Callable[[], Array]]] = [
            (p.name, "holdout" if p.label else p.batch or "removed", p.label or GOOD, p.read)
            for p in stored
        ]
        wanted += [
            (
                Path(row["path"]).name,
                "history",
                row["label"],
                partial(self._history.read_photo, row["id"]),
            )
            for row in self._history.recent(MOST_REJECTS, Search(verdict="rejected"))
            if not camera_was_frozen(row)
        ]

        def coded(entry: tuple[str, str, str | None, Callable[[], Array]]) -> EncodedPhoto | None:
            name, batch, label, read = entry
            try:
                encoding = inspector.encode(read())
            except PhotoError:
                return None
            verdict = inspector.recipe.rule.verdict(encoding.finding)
            small = size_with_area(photos.size_of(encoding.crop), RAW_PIXELS, 1)
            pixels = photos.resize(encoding.crop, small)
            return EncodedPhoto(name, batch, label, verdict, encoding.code, pixels, read)

        # A twin would let the head be tested on a photo that it has learned.
        distinct: dict[bytes, EncodedPhoto] = {}
        for photo in filter(
            None, map_with_progress(on_progress, "Reading the codes", coded, wanted)
        ):
            distinct.setdefault(photo.code.tobytes(), photo)
        return CodeBook(version.number, list(distinct.values()))

    def _same_as(self, settings: Settings) -> Version | None:
        ids = {photo.id for photo in self._dataset.training_photos()}
        zones = tuple(zone for _, zone in self._versions.recipe().zones)
        for version in reversed(self._versions.every()):
            same = (version.settings, version.zones) == (settings, zones)
            if same and {photo.id for photo in self._versions.photos(version.number)} == ids:
                return version
        return None

    def _rank(self, version: Version, on_progress: OnProgress) -> Ranked:
        holdout = self._holdout.get(version.number, on_progress)
        try:
            threshold = goals.choose(holdout.ranks, COMMON_GOAL)
        except InspectorError:  # too many good photos cannot be judged
            threshold = version.threshold
        report, times = holdout.report(threshold), []
        good = [scored.photo for scored in holdout.photos if scored.is_good]
        recipe = replace(
            self._versions.recipe(version.number), number=0, rule=DecisionRule(threshold)
        )
        inspector = self._versions.inspector_for(recipe)
        table = experiment.run(inspector, good, None, on_progress).table()
        shifted = next(row.wrong for row in table if row.condition == experiment.NEW)
        for pixels in (photo.read() for photo in good[:TIMED]):
            start = time.perf_counter()
            inspector.examine(pixels)
            times.append(1000 * (time.perf_counter() - start))
        return Ranked(version, report.auroc or 0, report.escape_rate, shifted, median(times))
