"""Would another model do better, and what has this one learned?"""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np

from inspector import photos
from inspector.detection.geometry import rescale, sample, size_with_area
from inspector.detection.verdict import camera_fault, verdict_on
from inspector.evaluation import experiment, goals
from inspector.evaluation.codes import CodeBook, Coded, CodeLength
from inspector.evaluation.comparison import Ranked
from inspector.evaluation.labels import GOOD
from inspector.photos import Array, PathLike
from inspector.project.history import History
from inspector.project.training import Versions
from inspector.settings import Goal, Settings
from inspector.settings.models import STANDARD
from inspector.storage import versions
from inspector.storage.history import Search
from inspector.storage.versions import Version
from inspector.support.errors import InspectorError, PhotoError
from inspector.support.progress import OnProgress, Progress, map_with_progress, silent

COMMON_GOAL = Goal("false_rejects", 0.05)  # at which models are set side by side
TIMED = 9  # photos
LENGTHS = (1, 2, 4, 8, 16, 32, 64, 128)
MOST_TRAINING, MOST_HOLDOUT, MOST_REJECTS = 300, 1000, 300  # photos in a code book
RAW_PIXELS = 32**2


class Models(Versions, History):
    def compare_models(
        self,
        choices: Sequence[Settings],
        backbone: PathLike | None = None,
        on_progress: OnProgress = silent,
    ) -> list[Ranked]:
        """Make a version of each, unless there is one already, and rank them, the best first.

        None becomes active. Those that are finished stay if the work is cancelled.
        """
        self.version()
        if {photo.label == GOOD for photo in self.holdout_photos()} != {True, False}:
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
                version or self.train((), settings, backbone=backbone, on_progress=report).version
            )
            ranked.append(self._rank(version, report))
        return sorted(
            ranked,
            key=lambda r: (-r.auroc, r.escapes.count, r.false_rejects_under_shift.count, r.ms),
        )

    def code_lengths(
        self, settings: Settings, lengths: Sequence[int] = LENGTHS, on_progress: OnProgress = silent
    ) -> tuple[list[Array], list[CodeLength]]:
        """Example parts, and a point for each length, on the active version's photos."""
        if settings.model == STANDARD:
            raise InspectorError("The standard model has no code length; choose a pixel model.")
        for length in lengths:
            settings.changed(code=length)  # refuses a bad one before any work is done
        number, known = self.version().number, self._photos()
        with self._database.reading() as sql:
            roles = versions.photos_of(sql, number)
        sides = (
            [known[key] for key, kept in roles.items() if kept == side] for side in (False, True)
        )
        from inspector.training.lengths import curve

        fitted, validation = sides
        detector, holdout = self._strict_detector(number), self.holdout_photos()
        return curve(
            detector, fitted, validation, holdout, settings, sorted(set(lengths)), on_progress
        )

    def reconstruction(self, pixels: Array, number: int | None = None) -> Array | None:
        """What a pixel model makes of this BGR photo, laid out like it; otherwise None."""
        study = self._detector(self.version(number).number).study(pixels)
        if study.rebuilt is None:
            return None
        heat, laid = study.finding.heatmap, []
        for tile, to_photo in zip(
            np.split(study.rebuilt, len(heat.to_photo)), heat.to_photo, strict=True
        ):
            grid = heat.cells.shape[1], heat.cells.shape[0] // len(heat.to_photo)
            from_photo = np.linalg.inv(to_photo @ rescale(photos.size_of(tile), grid))
            laid.append(sample(tile, from_photo, heat.photo_size))
        return np.asarray(np.max(laid, axis=0))

    def code_of(self, pixels: Array, number: int | None = None) -> Array:
        return self._detector(self.version(number).number).study(pixels).code

    def codes(self, number: int | None = None, on_progress: OnProgress = silent) -> CodeBook:
        """Of the version's training photos, the holdout, and the latest rejects that were kept."""
        version = self.version(number)
        detector = self._detector(version.number)
        stored = [
            *self.version_photos(version.number)[:MOST_TRAINING],
            *self.holdout_photos()[:MOST_HOLDOUT],
        ]
        wanted: list[tuple[str, str, str | None, Callable[[], Array]]] = [
            (p.name, "holdout" if p.label else p.batch or "removed", p.label or GOOD, p.read)
            for p in stored
        ]
        wanted += [
            (Path(row["path"]).name, "history", row["label"], partial(self._photo_of, row["id"]))
            for row in self.recent(MOST_REJECTS, Search(verdict="rejected"))
            if not camera_fault(row)
        ]

        def coded(entry: tuple[str, str, str | None, Callable[[], Array]]) -> Coded | None:
            name, batch, label, read = entry
            try:
                study = detector.study(read())
            except PhotoError:
                return None
            verdict = verdict_on(study.finding, version.threshold, version.review_threshold)
            small = size_with_area(photos.size_of(study.crop), RAW_PIXELS, 1)
            pixels = photos.resize(study.crop, small)
            return Coded(name, batch, label, verdict, study.code, pixels, read)

        # A twin would let the head be tested on a photo that it has learned.
        distinct: dict[bytes, Coded] = {}
        for photo in filter(
            None, map_with_progress(on_progress, "Reading the codes", coded, wanted)
        ):
            distinct.setdefault(photo.code.tobytes(), photo)
        return CodeBook(version.number, list(distinct.values()))

    def _same_as(self, settings: Settings) -> Version | None:
        ids, zones = {photo.id for photo in self.training_photos()}, tuple(self.zones().values())
        for version in reversed(self.versions()):
            same = (version.settings, version.zones) == (settings, zones)
            if same and {photo.id for photo in self.version_photos(version.number)} == ids:
                return version
        return None

    def _rank(self, version: Version, on_progress: OnProgress) -> Ranked:
        holdout = self.holdout(version.number, on_progress)
        detector = self._detector(version.number)
        try:
            threshold = goals.choose(holdout.ranks, COMMON_GOAL)
        except InspectorError:  # too many good photos cannot be judged
            threshold = version.threshold
        report, times = holdout.report(threshold), []
        good = [scored.photo for scored in holdout.photos if scored.is_good]
        table = experiment.run(detector, threshold, good, None, on_progress).table()
        shifted = next(row.wrong for row in table if row.condition == experiment.NEW)
        for pixels in (photo.read() for photo in good[:TIMED]):
            start = time.perf_counter()
            detector.examine(pixels)
            times.append(1000 * (time.perf_counter() - start))
        return Ranked(version, report.auroc or 0, report.escape_rate, shifted, median(times))
