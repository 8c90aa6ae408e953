"""What people and programs get for each photo."""

from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from inspector.detection.detector import Finding
from inspector.detection.heatmap import Region, regions_of
from inspector.detection.shift import Cause
from inspector.inspection.decision import OUTLINED, DecisionRule, Verdict
from inspector.photos import Array, FileReference
from inspector.reasons import Reason
from inspector.support.errors import PhotoError

WIDESPREAD = 0.4  # of the photo, that the box around a widespread defect covers
ROW = (
    *("path", "verdict", "reason", "reason_code", "reason_values", "threshold", "review_threshold"),
    *("version", "recipe", "score", "part_residual", "background_residual", "ms", "id"),
)


@dataclass(frozen=True)
class Result:
    """One photo's result. The fields are described in docs/command-line.md."""

    path: str
    verdict: Verdict
    coded_reason: Reason | None  # `reason` is its sentence
    threshold: float
    review_threshold: float | None
    version: int
    recipe: int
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
    kept: FileReference | None = field(default=None, repr=False, compare=False)

    @property
    def reason(self) -> str | None:
        return str(self.coded_reason) if self.coded_reason else None

    @property
    def reason_code(self) -> str | None:
        return self.coded_reason.code if self.coded_reason else None

    @property
    def reason_values(self) -> dict[str, Any]:
        return self.coded_reason.values if self.coded_reason else {}

    @property
    def rule(self) -> DecisionRule:
        return DecisionRule(self.threshold, self.review_threshold)

    def row(self) -> dict[str, Any]:
        """The result as plain values, for JSON, CSV and the history."""
        return {key: getattr(self, key) for key in ROW} | {
            "shift": list(self.shift),
            "shift_details": list(self.shift_details),
            "regions": [asdict(region) for region in self.regions],
        }

    def photo(self) -> Array:
        """Read the pixels that were judged, from the kept photo or else from the original."""
        if self.kept:
            with suppress(PhotoError):  # the disk budget may have taken it
                return self.kept.read()
        if self.original is None or not self.original.file:
            raise PhotoError("file_gone", case="not_kept")
        return self.original.read()

    def judged_by(self, rule: DecisionRule, with_map: bool = False) -> "Result":
        """Give the finding the verdict, reason and regions that follow from `rule`."""
        if (finding := self.finding) is None:
            return self
        verdict, reason, regions = (
            rule.verdict(finding),
            finding.recapture_reason,
            tuple[Region, ...](),
        )
        drawn = finding.heatmap.render() if with_map or verdict in OUTLINED else None
        if drawn is not None and verdict in OUTLINED:
            regions = regions_of(drawn, rule.threshold)
            reason = _defect_reason(finding, regions)
        return replace(
            self,
            verdict=verdict,
            coded_reason=reason,
            threshold=rule.threshold,
            review_threshold=rule.review_threshold,
            regions=regions,
            map=drawn if with_map else None,
        )


def _defect_reason(finding: Finding, regions: tuple[Region, ...]) -> Reason:
    if finding.discolouration:
        return Reason.of("discoloured", change=finding.discolouration)
    worst, (width, height) = regions[0], finding.heatmap.photo_size
    if worst.width * worst.height > WIDESPREAD * width * height:
        return Reason("widespread_defect")
    x, y = (worst.x + worst.width / 2) / width, (worst.y + worst.height / 2) / height
    several = {"case": "several"} if len(regions) > 1 else {}
    return Reason.of("local_defect", x=x, y=y, regions=len(regions), **several)
