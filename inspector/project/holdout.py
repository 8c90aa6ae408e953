"""The labelled photos that versions are measured on."""

import os
import tempfile
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from sqlite3 import Connection

from inspector import photos
from inspector.detection.detector import Detector
from inspector.evaluation import experiment, labels
from inspector.evaluation.holdout import Holdout, Report, Scored
from inspector.evaluation.label_folders import names_in_folder
from inspector.photos import PathLike
from inspector.project.base import Sources
from inspector.project.batches import Batches
from inspector.storage import dataset, label_names, thresholds, versions
from inspector.storage.dataset import ImportSummary, Photo
from inspector.storage.files import workspace
from inspector.storage.versions import Scores
from inspector.support.errors import InspectorError
from inspector.support.progress import OnProgress, map_with_progress, silent


class Holdouts(Batches):
    def holdout_photos(self) -> list[Photo]:
        return [photo for photo in self._photos().values() if photo.label]

    def add_holdout(
        self,
        source: PathLike,
        good: Collection[str] | None = None,
        on_progress: OnProgress = silent,
        *,
        labels_in: str | None = None,
    ) -> ImportSummary:
        """Add the photos of a folder of labelled folders, of an MVTec set, or of a table.

        Nothing is guessed. `UnclearLabelSource` asks for the column or the level of folders that
        holds the labels, as `labels_in`. `UnclearLabels` asks for those that mean `good`.
        """
        found, place = self._read_labels(source, good, labels_in)
        summary = self._add_labelled(found.labels, on_progress, found.answered)
        refused = summary.refused | found.refused
        return replace(summary, refused=refused, label_source=place, good_names=found.good_names)

    def label_photos(
        self, sources: Sources, label: str, on_progress: OnProgress = silent
    ) -> ImportSummary:
        """Add photos to the holdout, all as good or as one kind of defect."""
        labelled = dict.fromkeys(photos.find(sources), self._meanings().label_of(label))
        return self._add_labelled(labelled, on_progress, {})

    def relabel(self, photo_id: str, label: str) -> None:
        label = self._meanings().label_of(label)
        with self._database.writing() as sql:
            dataset.relabel(sql, photo_id, label)

    def holdout(self, number: int | None = None, on_progress: OnProgress = silent) -> Holdout:
        """The holdout as a version scores it; the active one unless `number` is given."""
        number = self.version(number).number
        with self._database.reading() as sql:
            known = versions.holdout_scores(sql, number)
        if any(photo.id not in known for photo in self.holdout_photos()):
            with workspace(self._database):
                scores = self._missing_scores(number, self.holdout_photos(), on_progress)
                with self._database.writing() as sql:
                    versions.record_scores(sql, number, scores)
        with self._database.reading() as sql:
            return self._holdout(sql, number)

    def report(self, number: int | None = None) -> Report:
        """A version's threshold, and its errors on the holdout."""
        version = self.version(number)
        return self.holdout(version.number).report(version.threshold, version.review_threshold)

    def experiment(
        self,
        new: PathLike | None = None,
        good: Collection[str] | None = None,
        on_progress: OnProgress = silent,
        *,
        labels_in: str | None = None,
    ) -> experiment.Experiment:
        """Judge good and defective parts under the holdout's conditions and under new ones.

        These are simulated, unless `new` holds labelled photos that were taken under them.
        """
        version, old = self.version(), self.holdout_photos()
        if not old:
            raise InspectorError("The experiment needs a holdout; add labelled photos first.")
        with tempfile.TemporaryDirectory() as work:
            own = None
            if new is not None:
                found, _ = self._read_labels(new, good, labels_in)
                copies = dataset.copy_in(found.labels, Path(work), on_progress)
                unread = {path: c for path, c in copies.items() if isinstance(c, str)}
                for path, reason in (found.refused | unread).items():
                    raise InspectorError(f"{path}: {reason}")
                own = [copy for copy in copies.values() if isinstance(copy, Photo)]
            detector = self._detector(version.number)
            return experiment.run(detector, version.threshold, old, own, on_progress)

    def _read_labels(
        self, source: PathLike, good: Collection[str] | None, labels_in: str | None
    ) -> tuple[labels.Labelled, str]:
        """The labels, and where they stand."""
        good, known = [good] if isinstance(good, str) else good, self._meanings()
        if os.path.isdir(source):
            named = names_in_folder(Path(source), known.with_good(good or ()), labels_in)
        elif not os.path.exists(source):
            raise InspectorError(f"There is no folder or table {source}.")
        elif photos.is_photo(os.path.basename(source)):
            raise InspectorError(f"{source} is neither a folder of labelled photos nor a table.")
        else:
            from inspector.evaluation.label_table import names_in_table  # slow to load

            named = names_in_table(Path(source), known.with_good(good or ()), labels_in)
        return labels.understand(named, good, known), named.source

    def _add_labelled(
        self, labelled: Mapping[str, str], on_progress: OnProgress, answered: Mapping[str, bool]
    ) -> ImportSummary:
        with workspace(self._database) as work:
            summary = self._take_in(labelled, work, on_progress)
            scores = self._active_scores(summary.added, on_progress)
            with self._database.writing() as sql:
                dataset.keep(sql, self.folder, summary)
                label_names.remember(sql, answered)
                for number, new in scores.items():
                    versions.record_scores(sql, number, new)
        return summary

    def _active_scores(self, added: Sequence[Photo], on_progress: OnProgress) -> dict[int, Scores]:
        """By version; empty before the first training."""
        numbers = [version.number for version in self.versions() if version.active]
        return {number: self._missing_scores(number, added, on_progress) for number in numbers}

    def _missing_scores(
        self, number: int, labelled: Sequence[Photo], on_progress: OnProgress
    ) -> Scores:
        with self._database.reading() as sql:
            known = versions.holdout_scores(sql, number)
        missing = [photo for photo in labelled if photo.id not in known]
        return score(self._detector(number), missing, on_progress) if missing else {}

    def _holdout(self, sql: Connection, number: int) -> Holdout:
        scores, known = versions.holdout_scores(sql, number), dataset.every(sql, self.folder)
        scored = [Scored(p, *scores[k]) for k, p in known.items() if p.label and k in scores]
        return Holdout(scored, thresholds.first(sql, number))


def score(detector: Detector, labelled: Sequence[Photo], on_progress: OnProgress) -> Scores:
    def scored(photo: Photo) -> tuple[str, tuple[float, bool]]:
        finding = detector.examine(photo.read())
        return photo.id, (finding.score, finding.recapture_reason is None)

    return dict(map_with_progress(on_progress, "Scoring the holdout", scored, labelled))
