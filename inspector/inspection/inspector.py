"""The only way from pixels to a result."""

import time
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, partial

from inspector.detection.detector import Detector, Encoding, Finding
from inspector.detection.geometry import apply
from inspector.detection.zones import IgnoreRules, Zone
from inspector.inspection.capture import Capture
from inspector.inspection.recipe import Recipe
from inspector.inspection.result import Result
from inspector.photos import Array, FileReference, unwritten
from inspector.support import error_log
from inspector.support.errors import InspectorError, PhotoError


class Inspector:
    """Judges photos by one recipe. Several threads may use it at once."""

    def __init__(
        self,
        recipe: Recipe,
        detector: Detector,
        read_photo: Callable[[str], Array],
        typical_photo: str,
    ) -> None:
        """`detector` is the recipe's version. `read_photo` gives a training photo by its id.

        It is needed for the photos that zones were drawn on, and for one `typical_photo`.
        """
        self.recipe, self.detector = recipe, detector
        self._read_photo, self._typical_photo = read_photo, typical_photo
        ignored = tuple(map(self._place, recipe.ignore_zones))
        self._rules = IgnoreRules(ignored, recipe.smallest_area)

    def inspect(self, capture: Capture, with_map: bool = False) -> Result:
        """Judge a capture. Whatever goes wrong with it gives an `error`, and raises nothing."""
        start, recipe = time.perf_counter() - capture.seconds, self.recipe
        result = self._error(capture)
        try:
            if capture.pixels is not None:
                self._require_written(capture.data, capture.pixels)
                finding = self.examine(capture.pixels)
                if capture.fault:  # it is not in the pixels, and no threshold overrules it
                    finding = replace(finding, recapture_reason=capture.fault)
                result = _with_finding(result, finding).judged_by(recipe.rule, with_map)
        except Exception as error:
            result = replace(result, coded_reason=error_log.reason_for(error))
        ms = round(1000 * (time.perf_counter() - start), 2)
        original = None if capture.data is None else FileReference.of(capture.path, capture.data)
        return replace(result, ms=ms, original=original)

    def inspect_stored(self, name: str, pixels: Array) -> Result:
        """Judge a photo of the project's own. A failure is raised, since no part waits for it."""
        result = self.inspect(Capture(name, pixels))
        if result.verdict == "error":
            raise InspectorError(f"{name}: {result.reason}")
        return result

    def examine(self, pixels: Array) -> Finding:
        """Measure a BGR photo under the recipe's ignore rules, with no verdict."""
        return self.detector.examine(pixels, self._rules)

    def encode(self, pixels: Array) -> Encoding:
        return self.detector.encode(pixels, self._rules)

    def zones_in(self, finding: Finding) -> dict[int, list[Array]]:
        """Where each zone lies in the examined photo: by number, a polygon for each part."""
        return {
            number: [apply(matrix, self._place(zone)) for matrix in finding.heatmap.to_photo]
            for number, zone in self.recipe.zones
        }

    def typical_photo(self) -> Array:
        return self._read_photo(self._typical_photo)

    def areas(self) -> tuple[float, float]:
        """Count the pixels of a typical part, and those of them that are not ignored."""
        return self.detector.areas(self.typical_photo(), self._rules)

    def _place(self, zone: Zone) -> Array:
        return self.detector.place(zone, partial(self._read_photo, zone.photo))

    def _error(self, capture: Capture) -> Result:
        """The result that a capture has until it is judged."""
        recipe, rule = self.recipe, self.recipe.rule
        judged_by = rule.threshold, rule.review_threshold, recipe.version, recipe.number
        return Result(capture.path, "error", capture.fault, *judged_by)

    def _require_written(self, data: bytes | None, pixels: Array) -> None:
        """Whole rows of zeros at a file's end are a black border only if training showed it too."""
        end = unwritten.black_end(data, pixels) if data else None
        if end and self._brightest_in_end_rows[end.row] > unwritten.NEARLY_BLACK:
            raise PhotoError("unfinished_file", case="zeros")

    @cached_property
    def _brightest_in_end_rows(self) -> dict[int, int]:
        photo = self.typical_photo()
        return {row: int(photo[row].max()) for row in (0, -1)}


def _with_finding(result: Result, finding: Finding) -> Result:
    return replace(
        result,
        score=finding.score,
        shift=tuple(shift.cause for shift in finding.shifts),
        shift_details=tuple(str(shift.details) for shift in finding.shifts),
        part_residual=finding.part_residual,
        background_residual=finding.background_residual,
        finding=finding,
    )
