"""The one rule that turns scores into a verdict."""

from dataclasses import dataclass
from typing import Literal

from inspector.detection.detector import Finding

Verdict = Literal["pass", "review", "defect", "recapture", "error"]
GOOD = "good"  # the label of a good part; any other names a defect
OUTLINED = ("review", "defect")  # the verdicts that come with regions
MILDEST_FIRST: tuple[Verdict, ...] = ("pass", "review", "defect", "recapture")


@dataclass(frozen=True)
class DecisionRule:
    threshold: float  # the highest score that passes
    review_threshold: float | None = None  # scores between the two go to review

    def verdict(self, finding: Finding) -> Verdict:
        """The worst verdict that any check gives in any region."""
        judgeable = finding.recapture_reason is None
        verdicts = (self.verdict_for(score.value, judgeable) for score in finding.scores)
        return max(verdicts, key=MILDEST_FIRST.index)

    def verdict_for(self, score: float, judgeable: bool = True) -> Verdict:
        if not judgeable:
            return "recapture"
        if score <= self.threshold:
            return "pass"
        return "review" if score < (self.review_threshold or 0) else "defect"


def overrules(label: str, verdict: str) -> bool:
    """Whether a person's label says the opposite of a verdict."""
    return (label == GOOD) != (verdict == "pass")
