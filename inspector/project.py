"""The one API that the window, the command line and scripts share."""

import math
import os
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from sqlite3 import Connection
from typing import Any

from inspector import photos
from inspector.detection.detector import Detector, Finding
from inspector.detection.verdict import Result, judge
from inspector.errors import InspectorError, PhotoError
from inspector.evaluation.holdout import GOOD, Holdout, Report, Scored
from inspector.evaluation.labels import labels_in
from inspector.photos import PathLike
from inspector.progress import OnProgress, counting, silent
from inspector.settings import FEWEST_PHOTOS, Settings
from inspector.storage import album, database, history, versions
from inspector.storage.album import Intake, Photo
from inspector.storage.files import discard, workspace
from inspector.storage.versions import Scores, Version

Sources = PathLike | Iterable[PathLike]  # any number of photo files and folders


@dataclass(frozen=True)
class Training:
    version: Version
    intake: Intake


class Project:
    """A folder with photos, trained versions and a history.

    Long calls block. Their `on_progress` receives reports and may raise `Cancelled`; a call that
    fails or is cancelled changes nothing.
    """

    def __init__(self, folder: PathLike) -> None:
        """Open the project that is in `folder`."""
        self.folder = Path(folder).absolute()
        self._database = database.Database(self.folder)
        self._loaded: tuple[int, Detector] | None = None

    @classmethod
    def create(cls, folder: PathLike) -> "Project":
        """Make a project in a new or empty folder, or open the one that is there."""
        folder = Path(folder)
        if not cls.exists(folder):
            database.Database.create(folder)
        return cls(folder)

    @classmethod
    @contextmanager
    def on_trial(cls, folder: PathLike) -> Iterator["Project"]:
        """Like `create`, but a project that is new is taken away again if the block fails."""
        had_folder, had_project = os.path.exists(folder), cls.exists(folder)
        project = cls.create(folder)
        try:
            yield project
        except BaseException:
            if not had_project:
                discard(project.folder, keep_folder=had_folder)
            raise

    @staticmethod
    def exists(folder: PathLike) -> bool:
        return os.path.isfile(os.path.join(folder, database.FILE))

    def training_photos(self) -> list[Photo]:
        with self._database.reading() as sql:
            return album.training(sql, self.folder)

    def holdout_photos(self) -> list[Photo]:
        with self._database.reading() as sql:
            return album.holdout(sql, self.folder)

    def add_photos(self, sources: Sources, on_progress: OnProgress = silent) -> Intake:
        """Add photos of good parts as a batch for the next training."""
        paths = photos.find(sources)
        with workspace(self.folder) as work:
            intake = self._take_in(dict.fromkeys(paths), work, on_progress)
            with self._database.writing() as sql:
                album.keep(sql, self.folder, intake, _batch_name(paths))
        return intake

    def remove_photos(self, ids: Iterable[str]) -> None:
        """Take photos out of the holdout, or out of future trainings."""
        with workspace(self.folder), self._database.writing() as sql:
            album.release(sql, ids)

    def train(
        self,
        sources: Sources = (),
        settings: Settings | None = None,
        *,
        activate: bool = False,
        backbone: PathLike | None = None,
        on_progress: OnProgress = silent,
    ) -> Training:
        """Add `sources` as a batch, and make a new version from all training photos.

        `backbone` is a folder with the pretrained weights, for a PC that cannot download them.
        """
        from inspector.training.pretrained import find_weights

        paths, settings = photos.find(sources), settings or Settings()
        with workspace(self.folder) as work:
            intake = self._take_in(dict.fromkeys(paths), work, on_progress)
            # In the order of their content, so that names do not shape the model.
            good = sorted([*self.training_photos(), *intake.added], key=lambda photo: photo.id)
            _require_enough(good, intake)
            weights = find_weights(backbone, on_progress)

            from inspector.training import pipeline

            (trained := work / "version").mkdir()
            outcome = pipeline.train(good, settings, weights, trained, on_progress)
            holdout = self.holdout_photos()
            scores = _score(Detector.load(trained), holdout, on_progress) if holdout else {}

            with self._database.writing() as sql:
                album.keep(sql, self.folder, intake, _batch_name(paths))
                facts = outcome.has_background, outcome.smallest_defect
                number = versions.add(sql, self.folder, trained, settings, *facts)
                ids = [photo.id for photo in good]
                versions.record_photos(sql, number, ids, outcome.kept_aside, outcome.odd)
                versions.set_threshold(sql, number, outcome.first_threshold, "first")
                self._follow_holdout(sql, number, scores)
                if activate or number == 1:
                    versions.activate(sql, number)
        return Training(self.version(number), intake)

    def versions(self) -> list[Version]:
        with self._database.reading() as sql:
            return versions.every(sql)

    def version(self, number: int | None = None) -> Version:
        """The version with this number, or else the active one."""
        for version in self.versions():
            if version.number == number or (number is None and version.active):
                return version
        if number is None:
            raise InspectorError(
                f"The project at {self.folder} is not trained yet; train it first."
            )
        raise InspectorError(f"The project at {self.folder} has no version {number}.")

    def activate(self, number: int, on_progress: OnProgress = silent) -> None:
        """Make this the version that judges photos."""
        self._detector(self.version(number))
        scores = self._missing_scores(self.version(number), self.holdout_photos(), on_progress)
        with self._database.writing() as sql:
            if scores:
                self._follow_holdout(sql, number, scores)
            versions.activate(sql, number)

    def inspect(self, sources: Sources, on_progress: OnProgress = silent) -> Iterator[Result]:
        """Yield a result for each photo, once it is in the history."""
        version = self.version()
        return self._inspect(photos.find(sources), version, self._detector(version), on_progress)

    def examine(self, path: PathLike) -> Finding:
        """What the active version sees in a photo, with no verdict and no record."""
        return self._detector(self.version()).examine(photos.read(path))

    def history(self) -> Iterator[dict[str, Any]]:
        """The row of every inspection, with its `time`, oldest first."""
        return history.rows(self._database)

    def add_holdout(self, folder: PathLike, on_progress: OnProgress = silent) -> Intake:
        """Add the labelled photos in `folder`/good and `folder`/<kind of defect>.

        Until a person chooses the threshold, it follows the holdout.
        """
        labels = labels_in(folder, all(photo.label != GOOD for photo in self.holdout_photos()))
        with workspace(self.folder) as work:
            intake = self._take_in(labels, work, on_progress)
            active = [version for version in self.versions() if version.active]
            scores = [self._missing_scores(v, intake.added, on_progress) for v in active]
            with self._database.writing() as sql:
                album.keep(sql, self.folder, intake)
                for version, new in zip(active, scores, strict=True):
                    self._follow_holdout(sql, version.number, new)
        return intake

    def holdout(self) -> Holdout:
        """The holdout as the active version scores it."""
        number = self.version().number
        with self._database.reading() as sql:
            return self._holdout(sql, number)

    def report(self) -> Report:
        """The threshold in force, and its errors on the holdout."""
        return self.holdout().report(self.version().threshold)

    def set_threshold(self, value: float) -> Report:
        """Set the active version's threshold. `holdout()` suggests values by goal."""
        if not 0 <= value < math.inf:
            raise InspectorError(f"A threshold is a number of 0 or more, not {value}.")
        number = self.version().number
        with self._database.writing() as sql:
            versions.set_threshold(sql, number, float(value), "person")
        return self.report()

    def _inspect(
        self, paths: Sequence[str], version: Version, detector: Detector, on_progress: OnProgress
    ) -> Iterator[Result]:
        for path in counting(on_progress, "Inspecting", paths):
            start = time.perf_counter()
            try:
                finding = detector.examine(photos.read(path))
                result = judge(path, finding, version.threshold, version.number)
            except PhotoError as error:
                result = Result(path, "error", str(error), version.threshold, version.number)
            result = replace(result, ms=round(1000 * (time.perf_counter() - start), 2))
            history.append(self._database, result.row())
            yield result

    def _detector(self, version: Version) -> Detector:
        if self._loaded is None or self._loaded[0] != version.number:
            with self._database.reading() as sql:
                folder = versions.checked_folder(sql, self.folder, version.number)
            self._loaded = version.number, Detector.load(folder)
        return self._loaded[1]

    def _take_in(
        self, labels: Mapping[str, str | None], work: Path, on_progress: OnProgress
    ) -> Intake:
        with self._database.reading() as sql:
            taken = album.roles(sql)
        present = [*self.training_photos(), *self.holdout_photos()]
        return album.take_in(labels, taken, present, work, on_progress)

    def _missing_scores(
        self, version: Version, labelled: Sequence[Photo], on_progress: OnProgress
    ) -> Scores:
        with self._database.reading() as sql:
            known = versions.holdout_scores(sql, version.number)
        missing = [photo for photo in labelled if photo.id not in known]
        return _score(self._detector(version), missing, on_progress) if missing else {}

    def _holdout(self, sql: Connection, number: int) -> Holdout:
        scores = versions.holdout_scores(sql, number)
        labelled = [photo for photo in album.holdout(sql, self.folder) if photo.id in scores]
        return Holdout([Scored(p.name, str(p.file), str(p.label), *scores[p.id]) for p in labelled])

    def _follow_holdout(self, sql: Connection, number: int, new_scores: Scores) -> None:
        """Record scores, and let the holdout choose the threshold unless a person has."""
        versions.record_scores(sql, number, new_scores)
        holdout = self._holdout(sql, number)
        version = next(version for version in versions.every(sql) if version.number == number)
        if version.threshold_source != "person" and holdout.can_balance:
            versions.set_threshold(sql, number, holdout.balanced(), "holdout")


def _score(detector: Detector, labelled: Sequence[Photo], on_progress: OnProgress) -> Scores:
    scores = {}
    for photo in counting(on_progress, "Scoring the holdout", labelled):
        finding = detector.examine(photo.read())
        scores[photo.id] = finding.score, finding.obstacle is None
    return scores


def _require_enough(good: Sequence[Photo], intake: Intake) -> None:
    if len(good) < FEWEST_PHOTOS:
        left_out = [f"{intake.duplicates} were duplicates"] if intake.duplicates else []
        for path, reason in list(intake.refused.items())[:1]:
            left_out.append(
                f"{len(intake.refused)} could not be used, such as {path}: {reason[:-1]}"
            )
        raise InspectorError(
            f"Training needs at least {FEWEST_PHOTOS} different photos of good parts, some to "
            f"learn from and some to set the threshold, but there are {len(good)}"
            + (f" ({'; '.join(left_out)})." if left_out else ".")
        )


def _batch_name(paths: Sequence[str]) -> str:
    return Path(paths[0]).absolute().parent.name if paths else ""
