"""Judging photos, on record."""

import socket
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

import cv2
import numpy as np

from inspector import photos
from inspector.detection.calibration import EMBEDDINGS
from inspector.detection.detector import Detector
from inspector.detection.verdict import Result, judge
from inspector.photos import Array, FileReference, unwritten
from inspector.project.base import Sources
from inspector.project.batches import Batches
from inspector.storage import history, kept, options
from inspector.storage import station as stations
from inspector.storage.dataset import Photo
from inspector.storage.files import VERSIONS
from inspector.storage.versions import Version
from inspector.support import error_log
from inspector.support.errors import PhotoError
from inspector.support.progress import OnProgress, map_with_progress, silent


@dataclass(frozen=True)
class Capture:
    """A photo on its way to a verdict, or the reason why there is none."""

    path: str
    pixels: Array | None = None
    data: bytes | None = None  # of its file; a camera's frame has none
    fault: str | None = None
    seconds: float = 0.0  # spent on reading it

    @classmethod
    def read(cls, path: str) -> "Capture":
        start = time.perf_counter()
        try:
            return cls.of(path, photos.read_bytes(path), start)
        except PhotoError as error:
            return cls(path, fault=str(error))

    @classmethod
    def of(cls, path: str, data: bytes, start: float) -> "Capture":
        """`start` is when reading began, on the performance counter."""
        try:
            pixels, fault = photos.decode(data), None
        except PhotoError as error:
            pixels, fault = None, str(error)
        return cls(path, pixels, data, fault, time.perf_counter() - start)


@dataclass(frozen=True)
class Neighbour:
    photo: Photo
    from_given: Array  # 3x3: from the given photo's pixels to the same place on this part


class Inspection(Batches):
    def inspect(
        self,
        sources: Sources,
        on_progress: OnProgress = silent,
        *,
        lot: str = "",
        station: str | None = None,
    ) -> Iterator[Result]:
        """Yield a result for each photo, once it is in the history."""
        version = self.version()
        paths, detector = photos.find(sources), self._detector(version.number)

        def judged(capture: Capture) -> tuple[Capture, Result]:
            return capture, self._judge(capture, version, detector)

        # While one photo is judged, this thread records the one before and reads the one after.
        captures = map(Capture.read, paths)
        answers = map_with_progress(
            on_progress, "Inspecting", judged, captures, len(paths), workers=1
        )
        return (self.record(*answer, lot, station) for answer in answers)

    def load(self) -> None:
        """Check and load the active version now, so that the first photo does not wait for it."""
        self._detector(self.version().number)

    def judge(self, capture: Capture) -> Result:
        """With the version, threshold and zones of this moment, and no record."""
        version = self.version()
        return self._judge(capture, version, self._detector(version.number))

    def record(
        self,
        capture: Capture,
        result: Result,
        lot: str = "",
        station: str | None = None,
        done: stations.Done | None = None,
        publish: bool = False,
    ) -> Result:
        """In one transaction: the row, the kept photo, the watched file and the message to send."""
        station, data = station or socket.gethostname(), capture.data
        if data is None and capture.pixels is not None and self.options().keeps(result.verdict):
            data = cv2.imencode(".png", capture.pixels)[1].tobytes()  # slow, so not under the lock
            result = replace(
                result, original=replace(FileReference.of(capture.path, data), file="")
            )
        with self._database.writing() as sql:
            key, chosen = history.append(sql, result, station, lot), options.read(sql)
            if data and chosen.keeps(result.verdict):
                kept.add(sql, self.folder, key, capture.path, data, chosen.budget)
                result = replace(result, copy=history.photo_reference(sql, self.folder, key))
            if done:
                stations.mark_done(sql, [done])
            if publish:
                stations.post(sql, key, station)
        return replace(result, id=key)

    def nearest_good(self, pixels: Array, number: int | None = None) -> Neighbour:
        """The training photo that looks most like this BGR photo."""
        version = self.version(number)
        detector, good = self._strict_detector(version.number), self.version_photos(version.number)
        embeddings = np.load(self.folder / VERSIONS / str(version.number) / EMBEDDINGS)
        embedding, given = detector.embedding(pixels)
        apart = np.square(embeddings.astype(np.float32) - embedding).sum(axis=1)
        # Photos that were since removed, or look odd, are no example of a good part.
        doubtful = [photo.batch is None or photo.id in version.odd_photos for photo in good]
        photo = good[np.lexsort((apart, doubtful))[0]]
        return Neighbour(
            photo, detector.preprocess(photo.read()).placements[0] @ np.linalg.inv(given)
        )

    def _judge(self, capture: Capture, version: Version, detector: Detector) -> Result:
        """Whatever goes wrong with one photo gives an `error`, and the next one is judged."""
        start = time.perf_counter() - capture.seconds
        threshold, review, number = version.threshold, version.review_threshold, version.number
        try:
            if capture.pixels is None:
                raise PhotoError(capture.fault)
            self._require_written(capture.data, capture.pixels, number)
            finding = detector.examine(capture.pixels).with_fault(capture.fault)
            result = judge(capture.path, finding, threshold, review, number)
        except Exception as error:
            result = Result(
                capture.path, "error", error_log.explain(error), threshold, number, review
            )
        ms = round(1000 * (time.perf_counter() - start), 2)
        original = None if capture.data is None else FileReference.of(capture.path, capture.data)
        return replace(result, ms=ms, original=original)

    def _require_written(self, data: bytes | None, pixels: Array, number: int) -> None:
        """Whole rows of zeros at a file's end are a black border only if training showed it too."""
        if data and (end := unwritten.black_end(data, pixels)):
            edge = _brightest_in_row(self._usual_photo(number), end.row)
            if edge > unwritten.NEARLY_BLACK:
                raise PhotoError(unwritten.CAUSE)


@lru_cache(maxsize=4)
def _brightest_in_row(photo: Photo, row: int) -> int:
    return int(photo.read()[row].max())
