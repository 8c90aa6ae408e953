"""Records inspections, searches them, and looks at them again."""

import socket
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import get_args

import cv2

from inspector import photos
from inspector.evaluation import persistent_shift, trends
from inspector.evaluation.persistent_shift import PersistentShift
from inspector.evaluation.trends import Alarms, Trends
from inspector.inspection.capture import Capture
from inspector.inspection.decision import Verdict
from inspector.inspection.result import Result
from inspector.photos import Array, FileReference
from inspector.project.dataset import Sources
from inspector.project.store import Store
from inspector.project.versions import Versions
from inspector.reasons import Reason
from inspector.storage import history, kept, options, recipes
from inspector.storage import station as stations
from inspector.storage.history import ALL, Row, Search
from inspector.storage.options import Keep
from inspector.support.errors import InspectorError, PhotoError
from inspector.support.progress import OnProgress, map_with_progress


@dataclass(frozen=True)
class Reinspection:
    version: int
    judged: int
    without_photo: int  # errors, and rows whose photo is neither kept nor still in its place
    changed: list[tuple[Row, Verdict, float]]  # with the new verdict and score


class History:
    def __init__(self, store: Store, trained: Versions) -> None:
        self._store, self._versions = store, trained

    def inspect(
        self,
        sources: Sources,
        lot: str,
        station: str | None,
        with_map: bool,
        on_progress: OnProgress,
    ) -> Iterator[Result]:
        recipe = self._versions.recipe()
        paths, inspector = photos.find(sources), self._versions.inspector_for(recipe)

        def judged(capture: Capture) -> tuple[Capture, Result]:
            return capture, inspector.inspect(capture, with_map)

        # While one photo is judged, this thread records the one before and reads the one after.
        captures = map(Capture.read, paths)
        answers = map_with_progress(on_progress, "Inspecting", judged, captures, len(paths), 1)
        return (self.record(*answer, lot, station) for answer in answers)

    def record(
        self,
        capture: Capture,
        result: Result,
        lot: str = "",
        station: str | None = None,
        done: stations.Done | None = None,
        publish: bool = False,
    ) -> Result:
        """Write, in one transaction, the row, the kept photo, the watched file and the message."""
        station, data, folder = station or socket.gethostname(), capture.data, self._store.folder
        is_frame = data is None and capture.pixels is not None
        if is_frame and self._store.options().keeps(result.verdict):
            assert capture.pixels is not None
            data = cv2.imencode(".png", capture.pixels)[1].tobytes()  # slow, so not under the lock
            result = replace(
                result, original=replace(FileReference.of(capture.path, data), file="")
            )
        with self._store.writing() as sql:
            key, chosen = history.append(sql, result, station, lot), options.read(sql)
            if data and chosen.keeps(result.verdict):
                kept.add(sql, folder, key, capture.path, data, chosen.budget)
                result = replace(result, kept=history.photo_reference(sql, folder, key))
            if done:
                stations.mark_done(sql, [done])
            if publish:
                stations.post(sql, key, station)
        return replace(result, id=key)

    def rows(self, search: Search) -> Iterator[Row]:
        return history.rows(self._store.database, search)

    def recent(self, count: int, search: Search = ALL, before: int | None = None) -> list[Row]:
        with self._store.reading() as sql:
            return history.latest(sql, count, search, before)

    def counts(self, search: Search) -> dict[str, int]:
        with self._store.reading() as sql:
            return history.counts(sql, search, get_args(Verdict))

    def photo_reference(self, inspection: int) -> FileReference | None:
        """Find the file with the photo of an inspection, if there ever was one."""
        with self._store.reading() as sql:
            return history.photo_reference(sql, self._store.folder, inspection)

    def read_photo(self, inspection: int) -> Array:
        return self._required_photo(inspection).read()

    def _required_photo(self, inspection: int) -> FileReference:
        if (reference := self.photo_reference(inspection)) is None:
            raise PhotoError("file_gone", case="not_kept")
        return reference

    def reopen(self, inspection: int) -> tuple[Array, Result]:
        with self._store.reading() as sql:
            row = history.row(sql, inspection)
            recipe = recipes.get(sql, row["recipe"]).recipe
        reference = self._required_photo(inspection)
        pixels = reference.read()
        if row["verdict"] == "error":  # its file decodes, but was unfinished or too large to judge
            raise InspectorError(row["reason"])
        result = self._versions.inspector_for(recipe).inspect(_as_captured(row, pixels), True)
        return pixels, replace(result, id=inspection, original=reference)

    def reinspect(self, number: int, search: Search, on_progress: OnProgress) -> Reinspection:
        inspector, total = self._versions.inspector(number), sum(self.counts(search).values())

        def again(row: Row) -> tuple[Row, Result | None]:
            if row["verdict"] == "error":
                return row, None
            try:
                return row, inspector.inspect(_as_captured(row, self.read_photo(row["id"])))
            except PhotoError:
                return row, None

        changed, judged, rows = [], 0, islice(self.rows(search), total)
        for row, result in map_with_progress(on_progress, "Inspecting again", again, rows, total):
            if result and result.score is not None:
                judged += 1
                if result.verdict != row["verdict"]:
                    changed.append((row, result.verdict, result.score))
        return Reinspection(inspector.recipe.version, judged, total - judged, changed)

    def trends(self, search: Search) -> Trends:
        version = self._versions.recipe(search.version).version
        with self._store.reading() as sql:
            rows = history.figures(sql, search, trends.MOST_ROWS)
        return trends.trends(rows, version)

    def persistent_shift(self) -> PersistentShift | None:
        version = self._versions.recipe().version
        return persistent_shift.find(self.recent(persistent_shift.MOST_OFFERED), version)

    def alarms(self) -> Alarms:
        recipe = self._versions.recipe()
        with self._store.reading() as sql:
            rows = history.figures(sql, ALL, trends.WEAR_ROWS)
        wear = trends.wear(rows, recipe.version, recipe.rule.threshold)
        return Alarms(trends.run_of_rejects(rows), self.persistent_shift(), wear)

    def set_keeping(self, keep: Keep, megabytes: int) -> None:
        if keep not in get_args(Keep) or not 0 <= megabytes < 10**9:
            raise InspectorError("Keep rejects, all or none, in 0 MB or more.")
        with self._store.writing() as sql:
            options.change(sql, keep=keep, kept_megabytes=int(megabytes))
            kept.trim(sql, self._store.folder, options.read(sql).budget)

    def kept_bytes(self) -> int:
        with self._store.reading() as sql:
            return kept.used(sql)


def camera_was_frozen(row: Row) -> bool:
    """Whether the photo may show an earlier part. Its pixels cannot tell."""
    return row["reason_code"] == "frozen_camera"


def _as_captured(row: Row, pixels: Array) -> Capture:
    fault = Reason("frozen_camera") if camera_was_frozen(row) else None
    return Capture(row["path"], pixels, fault=fault)
