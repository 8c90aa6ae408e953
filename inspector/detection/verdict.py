"""From a finding and a threshold to the result that people and programs get."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Literal

from inspector.detection.detector import Finding
from inspector.detection.heatmap import Region, regions_of
from inspector.detection.shift import Cause
from inspector.photos import Array, FileReference
from inspector.support.errors import PhotoError

Verdict = Literal["pass", "review", "defect", "recapture", "error"]
GOOD = "good"  # the label of a good part; any other names a defect
OUTLINED = ("review", "defect")  # the verdicts that come with regions
REPEATED_FRAME = "The camera repeats one frame; check it and its cable."
NOT_IN_ROW = ("map", "finding", "original", "copy")


@dataclass(frozen=True)
class Result:
    """One photo's result. The fields are described in docs/command-line.md."""

    path: str
    verdict: Verdict
    reason: str | None
    threshold: float
    version: int
    review_threshold: float | None = None
    score: float | None = None
    shift: tuple[Cause, ...] = ()
    shift_details: tuple[str, ...] = ()
    part_residual: float | None = None
    background_residual: float | None = None
    regions: tuple[Region, ...] = ()
    ms: float = 0.0
    id: int | None = None  # of its row in the history
    map: Array | None = field(default=None, repr=False, compare=False)
    finding: Finding | None = field(default=None, repr=False, compare=False)
    original: FileReference | None = field(default=None, repr=False, compare=False)
    copy: FileReference | None = field(default=None, repr=False, compare=False)  # the project's own

    def row(self) -> dict[str, Any]:
        """The result as plain values, for JSON, CSV and the history."""
        row = {key: value for key, value in vars(self).items() if key not in NOT_IN_ROW}
        return row | {
            "shift": list(self.shift),
            "shift_details": list(self.shift_details),
            "regions": [asdict(region) for region in self.regions],
        }

    def photo(self) -> Array:
        """The pixels that were judged, if the file still holds them."""
        if self.copy:
            with suppress(PhotoError):  # the disk budget may have taken it
                return self.copy.read()
        if self.original is None or not self.original.file:
            raise PhotoError("The photo was not kept.")
        return self.original.read()

    def judged_at(self, threshold: float, review: float | None) -> "Result":
        """The result that these thresholds give, with no map."""
        if self.finding is None or (threshold, review) == (self.threshold, self.review_threshold):
            return self
        again = judge(self.path, self.finding, threshold, review, self.version)
        return replace(
            again, ms=self.ms, id=self.id, original=self.original, copy=self.copy, map=None
        )


def verdict_of(
    score: float, judgeable: bool, threshold: float, review: float | None = None
) -> Verdict:
    if not judgeable:
        return "recapture"
    if score <= threshold:
        return "pass"
    return "review" if review is not None and score < review else "defect"


def verdict_on(finding: Finding, threshold: float, review: float | None = None) -> Verdict:
    return verdict_of(finding.score, finding.recapture_reason is None, threshold, review)


def camera_fault(row: Mapping[str, Any]) -> str | None:
    """The reason in a result's row, if it says that the photo may show an earlier part."""
    return REPEATED_FRAME if row["reason"] == REPEATED_FRAME else None


def overrules(label: str, verdict: str) -> bool:
    """Whether a person's label says the opposite of a verdict."""
    return (label == GOOD) != (verdict == "pass")


def judge(
    path: str, finding: Finding, threshold: float, review: float | None, version: int
) -> Result:
    verdict = verdict_on(finding, threshold, review)
    residual_map = finding.heatmap.render()
    reason, regions = finding.recapture_reason, tuple[Region, ...]()
    if verdict in OUTLINED:
        regions = regions_of(residual_map, threshold)
        reason = _defect_reason(finding, regions)
    return Result(
        path=path,
        verdict=verdict,
        reason=reason,
        threshold=threshold,
        version=version,
        review_threshold=review,
        score=finding.score,
        shift=tuple(shift.cause for shift in finding.shifts),
        shift_details=tuple(shift.description for shift in finding.shifts),
        part_residual=finding.part_residual,
        background_residual=finding.background_residual,
        regions=regions,
        map=residual_map,
        finding=finding,
    )


def place_name(x: float, y: float) -> str:
    """For shares of the width and the height."""
    row, column = ("top", "", "bottom")[int(3 * y)], ("left", "", "right")[int(3 * x)]
    return f"{row} {column}".strip() or "centre"


def _defect_reason(finding: Finding, regions: tuple[Region, ...]) -> str:
    if finding.discolouration:
        return f"The part is {finding.discolouration} than a good one, and the light is not why."
    worst, (width, height) = regions[0], finding.heatmap.photo_size
    if worst.width * worst.height > 0.4 * width * height:
        return "Most of the part differs from a good one."
    x, y = (worst.x + worst.width / 2) / width, (worst.y + worst.height / 2) / height
    place = f"at the {place_name(x, y)} of the photo"
    if len(regions) == 1:
        return f"The part differs from a good one {place}."
    return f"The part differs from a good one in {len(regions)} places, most {place}."
