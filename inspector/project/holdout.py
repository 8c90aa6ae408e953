"""The labelled photos that versions are measured on."""

import os
import tempfile
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from sqlite3 import Connection

from inspector import photos
from inspector.detection.detector import Detector
from inspector.errors import InspectorError
from inspector.evaluation import experiment, goals, labels
from inspector.evaluation.holdout import Holdout, Report, Scored
from inspector.photos import PathLike
from inspector.progress import OnProgress, silent, working
from inspector.project.base import Sources
from inspector.project.batches import Batches
from inspector.settings import Goal
from inspector.storage import album, options, thresholds, versions
from inspector.storage.album import Intake, Photo
from inspector.storage.files import workspace
from inspector.storage.versions import Scores


class Holdouts(Batches):
    def holdout_photos(self) -> list[Photo]:
        return [photo for photo in self._photos().values() if photo.label]

    def add_holdout(
        self,
        source: PathLike,
        good: Collection[str] | None = None,
        on_progress: OnProgress = silent,
    ) -> Intake:
        """Add the photos of a folder of labelled folders, of an MVTec set, or of a CSV file.

        Raises `UnclearLabels` until `good` says which labels mean a good part, if that is unclear.
        """
        labelled, refused = self._labels_in(source, good)
        intake = self._add_labelled(labelled, on_progress)
        intake.refused |= refused
        return intake

    def label_photos(
        self, sources: Sources, label: str, on_progress: OnProgress = silent
    ) -> Intake:
        """Add photos to the holdout, all as good or as one kind of defect."""
        labelled = dict.fromkeys(photos.find(sources), labels.label_of(label))
        return self._add_labelled(labelled, on_progress)

    def relabel(self, photo_id: str, label: str) -> None:
        with self._database.writing() as sql:
            album.relabel(sql, photo_id, labels.label_of(label))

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
                labelled, refused = self._labels_in(new, good)
                copies = album.copy_in(labelled, Path(work), on_progress)
                refused |= {str(path): c for path, c in copies.items() if isinstance(c, str)}
                for path, reason in refused.items():
                    raise InspectorError(f"{path}: {reason}")
                own = [copy for copy in copies.values() if isinstance(copy, Photo)]
            detector = self._detector(version.number)
            return experiment.run(detector, version.threshold, old, own, on_progress)

    def _labels_in(
        self, source: PathLike, good: Collection[str] | None
    ) -> tuple[dict[str, str], dict[str, str]]:
        """The label of each photo file, and the reason for each table row that names none."""
        good, refused = [good] if isinstance(good, str) else good, dict[str, str]()
        if os.path.isdir(source):
            names = labels.names_in_folder(Path(source))
        elif not os.path.exists(source):
            raise InspectorError(f"There is no folder or table {source}.")
        elif os.fspath(source).lower().endswith((*photos.SUFFIXES, ".xls", ".xlsx", ".ods")):
            raise InspectorError(f"{source} is neither a folder of labelled photos nor a CSV file.")
        else:
            from inspector.evaluation.label_table import names_in_table  # slow to load

            names, refused = names_in_table(Path(source), good or ())
        known = {photo.label for photo in self.holdout_photos()}
        return labels.understand(names, good, known), refused

    def _add_labelled(self, labelled: Mapping[str, str], on_progress: OnProgress) -> Intake:
        with workspace(self._database) as work:
            intake = self._take_in(labelled, work, on_progress)
            scores = self._active_scores(intake.added, on_progress)
            with self._database.writing() as sql:
                album.keep(sql, self.folder, intake)
                for number, new in scores.items():
                    versions.record_scores(sql, number, new)
                    if options.read(sql).pin is None:
                        self._replace_first_threshold(sql, number)
        return intake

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
        scores, known = versions.holdout_scores(sql, number), album.every(sql, self.folder)
        return Holdout([Scored(p, *scores[k]) for k, p in known.items() if p.label and k in scores])

    def _replace_first_threshold(self, sql: Connection, number: int) -> None:
        """Choose by the goal last applied, once the holdout can. After that, only people do."""
        (first, *later) = (change for change in thresholds.log(sql) if change.version == number)
        if later:
            return
        holdout, goal = self._holdout(sql, number), first.goal or Goal()
        if not (first.goal or goals.is_enough(holdout.ranks)):
            return
        try:
            value = holdout.suggest(goal)
        except InspectorError:  # the holdout lacks a side that the goal needs
            return
        review = first.new_review and first.new_review / first.new * value
        thresholds.record(sql, number, value, review, "holdout", goal, note=f"Chosen for {goal}")


def score(detector: Detector, labelled: Sequence[Photo], on_progress: OnProgress) -> Scores:
    def scored(photo: Photo) -> tuple[str, tuple[float, bool]]:
        finding = detector.examine(photo.read())
        return photo.id, (finding.score, finding.obstacle is None)

    return dict(working(on_progress, "Scoring the holdout", scored, labelled))
