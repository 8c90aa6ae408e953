"""Versions side by side on one holdout."""

from dataclasses import dataclass

from inspector.evaluation.holdout import Holdout, Report
from inspector.evaluation.labels import GOOD
from inspector.evaluation.rates import Rate
from inspector.inspection.decision import Verdict
from inspector.storage.dataset import Photo
from inspector.storage.versions import Version


@dataclass(frozen=True)
class Changed:
    photo: Photo
    before: Verdict
    after: Verdict

    @property
    def effect(self) -> str:
        if "pass" not in (self.before, self.after):
            return "still rejected"
        return "now right" if (self.after == "pass") == (self.photo.label == GOOD) else "now wrong"


@dataclass(frozen=True)
class Comparison:
    active: Version
    other: Version
    before: Report  # of the active version
    after: Report
    changed: list[Changed]  # those that are now wrong first


@dataclass(frozen=True)
class Ranked:
    """One version's results, at the threshold that rejects at most 5% of good holdout photos."""

    version: Version
    auroc: float
    escapes: Rate
    false_rejects_under_shift: Rate
    ms: float  # per photo, without reading it


def compare(active: Version, before: Holdout, other: Version, after: Holdout) -> Comparison:
    old, new = ((version.threshold, version.review_threshold) for version in (active, other))
    verdicts = {scored.photo.id: scored.verdict(active.rule) for scored in before.photos}
    changed = [
        Changed(scored.photo, verdict, scored.verdict(other.rule))
        for scored in after.photos
        if (verdict := verdicts.get(scored.photo.id)) and verdict != scored.verdict(other.rule)
    ]
    changed.sort(key=lambda change: change.effect != "now wrong")
    return Comparison(active, other, before.report(*old), after.report(*new), changed)
