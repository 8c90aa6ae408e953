"""Searching past inspections, looking at them again, and their trends."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import get_args

from inspector.detection.detector import Finding
from inspector.detection.verdict import Result, Verdict, camera_fault, judge, verdict_on
from inspector.evaluation import trends
from inspector.evaluation.trends import Alarms, Trends
from inspector.photos import Array
from inspector.project.reviews import Reviews
from inspector.storage import history, kept, options
from inspector.storage.history import ALL, Row, Search
from inspector.storage.options import Keep
from inspector.support.errors import InspectorError, PhotoError
from inspector.support.progress import OnProgress, map_with_progress, silent


@dataclass(frozen=True)
class Reinspection:
    version: int
    judged: int
    without_photo: int  # errors, and rows whose photo is neither kept nor still in its place
    changed: list[tuple[Row, Verdict, float]]  # with the new verdict and score


class History(Reviews):
    def history(self, search: Search = ALL) -> Iterator[Row]:
        """The row of every inspection that fits, with its time and any review, oldest first."""
        return history.rows(self._database, search)

    def recent(self, count: int, search: Search = ALL, before: int | None = None) -> list[Row]:
        """Newest first. `before` is the id at which the last page ended."""
        with self._database.reading() as sql:
            return history.latest(sql, count, search, before)

    def counts(self, search: Search = ALL) -> dict[str, int]:
        """By verdict."""
        with self._database.reading() as sql:
            return history.counts(sql, search, get_args(Verdict))

    def reopen(self, inspection: int) -> tuple[Array, Result]:
        """The photo, and what its version sees in it at the threshold of that time."""
        with self._database.reading() as sql:
            row = history.row(sql, inspection)
        finding = self.examine(pixels := self._photo_of(inspection), row["version"])
        lines = row["threshold"], row["review_threshold"]
        result = judge(row["path"], finding.with_fault(camera_fault(row)), *lines, row["version"])
        if row["verdict"] == "error":  # its file decodes, but was unfinished or too large to judge
            result = replace(result, verdict="error", reason=row["reason"], regions=())
        return pixels, replace(result, id=inspection, original=self.original(inspection))

    def reinspect(
        self, number: int, search: Search = ALL, on_progress: OnProgress = silent
    ) -> Reinspection:
        """Judge stored photos with another version. Nothing goes on record."""
        version, total = self.version(number), sum(self.counts(search).values())
        detector = self._detector(version.number)

        def again(row: Row) -> tuple[Row, Finding | None]:
            if row["verdict"] == "error":
                return row, None
            try:
                return row, detector.examine(self._photo_of(row["id"])).with_fault(
                    camera_fault(row)
                )
            except PhotoError:
                return row, None

        changed, judged, rows = [], 0, islice(self.history(search), total)
        for row, found in map_with_progress(on_progress, "Inspecting again", again, rows, total):
            if found:
                judged += 1
                verdict = verdict_on(found, version.threshold, version.review_threshold)
                if verdict != row["verdict"]:
                    changed.append((row, verdict, found.score))
        return Reinspection(version.number, judged, total - judged, changed)

    def trends(self, search: Search = ALL) -> Trends:
        """Of the latest inspections that fit. Scores and places are those of one version."""
        version = self.version(search.version)
        with self._database.reading() as sql:
            rows = history.figures(sql, search, trends.MOST_ROWS)
        return trends.trends(rows, version.number)

    def alarms(self) -> Alarms:
        """What needs a person's attention now."""
        version = self.version()
        with self._database.reading() as sql:
            rows = history.figures(sql, ALL, trends.WEAR_ROWS)
        wear = trends.wear(rows, version.number, version.threshold)
        return Alarms(trends.run_of_rejects(rows), self.lasting_shift(), wear)

    def typical_part(self, number: int | None = None) -> Array:
        """A good part, aligned as the places in `trends` are."""
        detector = self._strict_detector(self.version(number).number)
        crop = detector.preprocess(self._usual_photo(number).read()).crop
        return crop[: detector.calibration.setup.crop_area.size[1]]

    def set_keeping(self, keep: Keep, megabytes: int) -> None:
        """Say which inspected photos are kept, and in how much room. The oldest make way."""
        if keep not in get_args(Keep) or not 0 <= megabytes < 10**9:
            raise InspectorError("Keep rejects, all or none, in 0 MB or more.")
        with self._database.writing() as sql:
            options.change(sql, keep=keep, kept_megabytes=int(megabytes))
            kept.trim(sql, self.folder, options.read(sql).budget)

    def kept_bytes(self) -> int:
        with self._database.reading() as sql:
            return kept.used(sql)

    def _photo_of(self, inspection: int) -> Array:
        if (original := self.original(inspection)) is None:
            raise PhotoError("The photo was not kept.")
        return original.read()
