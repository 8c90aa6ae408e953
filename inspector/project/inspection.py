"""Judging photos, on record."""

import socket
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

import cv2
import numpy as np

from inspector import photos
from inspector.detection.calibration import SKETCHES
from inspector.detection.detector import Detector
from inspector.detection.verdict import Result, judge
from inspector.errors import PhotoError
from inspector.photos import Array, Stamp
from inspector.progress import OnProgress, counting, silent
from inspector.project.base import Sources
from inspector.project.batches import Batches
from inspector.storage import history, kept, line, options
from inspector.storage.album import Photo
from inspector.storage.files import VERSIONS
from inspector.storage.versions import Version


@dataclass(frozen=True)
class Shot:
    """A photo on its way to a verdict, or the reason why there is none."""

    path: str
    pixels: Array | None = None
    data: bytes | None = None  # of its file; a camera's frame has none
    fault: str | None = None
    seconds: float = 0.0  # spent on reading it

    @classmethod
    def read(cls, path: str) -> "Shot":
        start = time.perf_counter()
        try:
            return cls.of(path, photos.read_bytes(path), start)
        except PhotoError as error:
            return cls(path, fault=str(error))

    @classmethod
    def of(cls, path: str, data: bytes, start: float) -> "Shot":
        """`start` is when reading began, on the performance counter."""
        try:
            return cls(path, photos.decode(data), data, None, time.perf_counter() - start)
        except PhotoError as error:
            return cls(path, None, data, str(error), time.perf_counter() - start)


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

        def results(paths: Sequence[str]) -> Iterator[Result]:
            # Each file is decoded while the one before it leaves a core idle.
            with ThreadPoolExecutor(1) as reader:
                shots = (reader.submit(Shot.read, path) for path in paths)
                coming = next(shots, None)
                for _ in counting(on_progress, "Inspecting", paths):
                    assert coming
                    shot, coming = coming.result(), next(shots, None)
                    yield self.record(shot, _judge(shot, version, detector), lot, station)

        return results(paths)

    def load(self) -> None:
        """Check and load the active version now, so that the first photo does not wait for it."""
        self._detector(self.version().number)

    def judge(self, shot: Shot) -> Result:
        """With the version, threshold and zones of this moment, and no record."""
        version = self.version()
        return _judge(shot, version, self._detector(version.number))

    def record(
        self,
        shot: Shot,
        result: Result,
        lot: str = "",
        station: str | None = None,
        done: line.Done | None = None,
        publish: bool = False,
    ) -> Result:
        """In one transaction: the row, the kept photo, the watched file and the message to send."""
        station, data = station or socket.gethostname(), shot.data
        with self._database.writing() as sql:
            chosen = options.read(sql)
            if (keep := chosen.keeps(result.verdict)) and data is None and shot.pixels is not None:
                data = cv2.imencode(".png", shot.pixels)[1].tobytes()
                result = replace(result, stamp=replace(Stamp.of(shot.path, data), file=""))
            key = history.append(sql, result, station, lot)
            if keep and data:
                kept.add(sql, self.folder, key, shot.path, data, chosen.budget)
                result = replace(result, copy=history.stamp_of(sql, self.folder, key))
            if done:
                line.mark_done(sql, [done])
            if publish:
                line.post(sql, key, station)
        return replace(result, id=key)

    def nearest_good(self, pixels: Array, number: int | None = None) -> Neighbour:
        """The training photo that looks most like this BGR photo."""
        version = self.version(number)
        detector, good = self._strict_detector(version.number), self.version_photos(version.number)
        sketches = np.load(self.folder / VERSIONS / str(version.number) / SKETCHES)
        apart = np.square(sketches.astype(np.float32) - detector.sketch(pixels)).sum(axis=1)
        # Photos that were since removed, or look odd, are no example of a good part.
        doubtful = [photo.batch is None or photo.id in version.odd_photos for photo in good]
        photo = good[np.lexsort((apart, doubtful))[0]]
        given, nearest = (detector.placements(p)[0] for p in (pixels, photo.read()))
        return Neighbour(photo, nearest @ np.linalg.inv(given))


def _judge(shot: Shot, version: Version, detector: Detector) -> Result:
    start = time.perf_counter() - shot.seconds
    threshold, review, number = version.threshold, version.review_threshold, version.number
    if shot.pixels is None:
        result = Result(shot.path, "error", shot.fault, threshold, number, review)
    else:
        finding = detector.examine(shot.pixels)
        finding = replace(finding, obstacle=shot.fault) if shot.fault else finding
        result = judge(shot.path, finding, threshold, review, number)
    stamp = None if shot.data is None else Stamp.of(shot.path, shot.data)
    return replace(result, ms=round(1000 * (time.perf_counter() - start), 2), stamp=stamp)
