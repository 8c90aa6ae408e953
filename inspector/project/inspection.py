"""Judging photos, and what people then make of the verdicts."""

import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import Literal

import numpy as np

from inspector import photos
from inspector.detection.calibration import SKETCHES
from inspector.detection.detector import Detector
from inspector.detection.verdict import Result, judge
from inspector.errors import InspectorError, PhotoError
from inspector.evaluation import lasting
from inspector.evaluation.labels import GOOD, label_of
from inspector.photos import Array, Stamp
from inspector.progress import OnProgress, counting, silent
from inspector.project.base import Sources
from inspector.project.holdout import Holdouts
from inspector.storage import album, history, versions
from inspector.storage.album import Intake, Photo
from inspector.storage.files import workspace
from inspector.storage.history import Row
from inspector.storage.versions import Version

Queue = Literal["training", "holdout"]


@dataclass(frozen=True)
class Neighbour:
    photo: Photo
    from_given: Array  # 3x3: from the given photo's pixels to the same place on this part


class Inspection(Holdouts):
    def inspect(self, sources: Sources, on_progress: OnProgress = silent) -> Iterator[Result]:
        """Yield a result for each photo, once it is in the history."""
        version = self.version()
        paths, detector = photos.find(sources), self._detector(version.number)
        return self._inspect(paths, version, detector, on_progress)

    def history(self) -> Iterator[Row]:
        """The row of every inspection, with its `time` and any review, oldest first."""
        return map(_with_overruling, history.rows(self._database))

    def stamp(self, inspection: int) -> Stamp | None:
        """The file that an inspection read, if it could."""
        with self._database.reading() as sql:
            return history.stamp_of(sql, inspection)

    def review(
        self,
        inspections: int | Iterable[int],
        label: str,
        queue: Queue | None = None,
        batch: str | None = None,
        on_progress: OnProgress = silent,
    ) -> Intake:
        """Record that a person found these parts good, or to have this kind of defect.

        The verdicts stay on record. A second review takes back what the first one queued.
        """
        ids = [inspections] if isinstance(inspections, int) else list(dict.fromkeys(inspections))
        label, stamps = label_of(label), {key: self.stamp(key) for key in ids}
        if queue not in (None, "training", "holdout"):
            raise InspectorError(f"A photo is queued for training or holdout, not for {queue}.")
        if queue == "training" and label != GOOD:
            raise InspectorError("Only photos that are confirmed as good go into training.")
        if queue and None in stamps.values():
            raise InspectorError("The file could not be opened, so there is no photo to queue.")
        if queue is None:
            with self._database.writing() as sql:
                for key in ids:
                    queued = history.queued_by(sql, key)
                    photo = album.every(sql, self.folder)[queued] if queued else None
                    if photo and (photo.label or GOOD) != label:
                        album.release(sql, [photo.id])
                        queued = None
                    history.review(sql, key, self.user, label, queued)
            return Intake()
        if queue == "training" and batch is None:
            batch = f"Confirmed {date.today()}"
        files = {key: stamp for key, stamp in stamps.items() if stamp}
        return self._queue(files, label, batch if queue == "training" else None, on_progress)

    def lasting_shift(self) -> lasting.LastingShift | None:
        """The shift that most of the recent photos show, with those photos to review."""
        number = self.version().number
        with self._database.reading() as sql:
            return lasting.lasting_shift(history.latest(sql, lasting.MOST_OFFERED), number)

    def nearest_good(self, pixels: Array, number: int | None = None) -> Neighbour:
        """The training photo that looks most like this BGR photo."""
        version = self.version(number)
        detector, good = self._strict_detector(version.number), self.version_photos(version.number)
        sketches = np.load(self.folder / versions.FOLDER / str(version.number) / SKETCHES)
        apart = np.square(sketches.astype(np.float32) - detector.sketch(pixels)).sum(axis=1)
        # Photos that were since removed, or look odd, are no example of a good part.
        doubtful = [photo.batch is None or photo.id in version.odd_photos for photo in good]
        photo = good[np.lexsort((apart, doubtful))[0]]
        given, nearest = (detector.placements(p)[0] for p in (pixels, photo.read()))
        return Neighbour(photo, nearest @ np.linalg.inv(given))

    def _queue(
        self, stamps: dict[int, Stamp], label: str, batch: str | None, on_progress: OnProgress
    ) -> Intake:
        """For the holdout, unless a batch is named."""
        with workspace(self.folder) as work:
            wanted = dict.fromkeys(stamps.values(), label if batch is None else None)
            copies = album.copy_in(wanted, work, on_progress)
            readable = [copy for copy in copies.values() if isinstance(copy, Photo)]
            scores = self._active_scores(readable if batch is None else [], on_progress)
            with self._database.writing() as sql:
                album.release(sql, filter(None, [history.queued_by(sql, key) for key in stamps]))
                intake = album.admit(sql, self.folder, copies)
                album.keep(sql, self.folder, intake, batch)
                added = {photo.id for photo in intake.added}
                for number, new in scores.items():
                    versions.record_scores(sql, number, {k: new[k] for k in added & set(new)})
                for key, stamp in stamps.items():
                    copy = copies[stamp]
                    queued = copy.id if isinstance(copy, Photo) and copy.id in added else None
                    history.review(sql, key, self.user, label, queued)
        return intake

    def _inspect(
        self, paths: Sequence[str], version: Version, detector: Detector, on_progress: OnProgress
    ) -> Iterator[Result]:
        threshold, review, number = version.threshold, version.review_threshold, version.number
        for path in counting(on_progress, "Inspecting", paths):
            start, stamp = time.perf_counter(), None
            try:
                stamp = Stamp.of(path, data := photos.read_bytes(path))
                result = judge(
                    path, detector.examine(photos.decode(data)), threshold, review, number
                )
            except PhotoError as error:
                result = Result(path, "error", str(error), threshold, number, review)
            result = replace(result, ms=round(1000 * (time.perf_counter() - start), 2), stamp=stamp)
            yield replace(result, id=history.append(self._database, result))


def overrules(label: str | None, verdict: str) -> bool:
    return label is not None and (label == GOOD) != (verdict == "pass")


def _with_overruling(row: Row) -> Row:
    return row | {"overruled": overrules(row["label"], row["verdict"])}
