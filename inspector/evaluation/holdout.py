"""The scores of labelled photos, and what any threshold makes of them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from inspector.errors import InspectorError
from inspector.photos import Array

GOOD = "good"
MARGIN = 0.1  # of the last passing score: the most that a chosen threshold lies above it
FEWEST_TO_BALANCE = 5  # photos of each side; fewer say less than the first threshold does


@dataclass(frozen=True)
class Scored:
    name: str
    file: str
    label: str  # GOOD, or the kind of defect
    score: float
    judgeable: bool


@dataclass(frozen=True)
class Report:
    threshold: float
    good: int
    defective: int
    false_rejects: int
    escapes: int
    precision: float | None
    recall: float | None
    auroc: float | None


class Holdout:
    def __init__(self, photos: Sequence[Scored]) -> None:
        self.photos = tuple(photos)
        # A photo that cannot be judged is rejected at every threshold.
        ranks = np.array([p.score if p.judgeable else np.inf for p in photos], float)
        is_good = np.array([p.label == GOOD for p in photos], bool)
        self._good, self._defective = np.sort(ranks[is_good]), np.sort(ranks[~is_good])

    def report(self, threshold: float) -> Report:
        good, defective = len(self._good), len(self._defective)
        false_rejects, escapes = map(int, self._errors(threshold))
        caught = defective - escapes
        auroc = None
        if good and defective:
            below = sum(self._good.searchsorted(self._defective, s) for s in ("left", "right"))
            auroc = float(np.mean(below) / 2 / good)
        precision = caught / (caught + false_rejects) if caught + false_rejects else None
        recall = caught / defective if defective else None
        return Report(threshold, good, defective, false_rejects, escapes, precision, recall, auroc)

    @property
    def can_balance(self) -> bool:
        sides = self._good, self._defective
        return all(np.isfinite(side).sum() >= FEWEST_TO_BALANCE for side in sides)

    def balanced(self) -> float:
        """The threshold with the least sum of the false reject rate and the escape rate."""
        if not self.can_balance:
            raise InspectorError(
                f"Balancing needs {FEWEST_TO_BALANCE} good and {FEWEST_TO_BALANCE} defective "
                "holdout photos that can be judged; add more."
            )
        candidates = self._candidates()
        false_rejects, escapes = self._errors(candidates)
        cost = false_rejects * len(self._defective) + escapes * len(self._good)
        return float(candidates[cost.argmin()])

    def for_false_rejects(self, share: float) -> float:
        """Of the thresholds that reject at most this share of good parts, the best for escapes."""
        candidates = self._candidates_for(share, self._good, "good")
        false_rejects, escapes = self._errors(candidates)
        allowed = false_rejects <= share * len(self._good) + 1e-9
        if not allowed.any():
            raise InspectorError(
                f"No threshold meets that: {false_rejects[-1]} of the {len(self._good)} good "
                "holdout photos cannot be judged, and are rejected at every threshold."
            )
        # With no defect to show the cost of a higher threshold, stay as low as the goal allows.
        ties = false_rejects if len(self._defective) else candidates
        return float(candidates[np.lexsort((ties, escapes, ~allowed))[0]])

    def for_escapes(self, share: float) -> float:
        """Of the thresholds that pass at most this share of defects, the best for false rejects."""
        candidates = self._candidates_for(share, self._defective, "defective")
        false_rejects, escapes = self._errors(candidates)
        allowed = escapes <= share * len(self._defective) + 1e-9
        ties = escapes if len(self._good) else -candidates
        return float(candidates[np.lexsort((ties, false_rejects, ~allowed))[0]])

    def _errors(self, threshold: Array | float) -> tuple[Array, Array]:
        passed = (
            np.asarray(s.searchsorted(threshold, "right")) for s in (self._good, self._defective)
        )
        return len(self._good) - next(passed), next(passed)

    def _candidates_for(self, share: float, side: Array, name: str) -> Array:
        if not 0 <= share <= 1:
            raise InspectorError(f"A goal is a fraction from 0 to 1, such as 0.02, not {share}.")
        if not len(side):
            raise InspectorError(f"That goal needs {name} holdout photos; add some first.")
        return self._candidates()

    def _candidates(self) -> Array:
        """One threshold below all scores, and one a little above each."""
        scores = np.unique([photo.score for photo in self.photos if photo.judgeable])
        if not len(scores):
            raise InspectorError("None of the holdout photos can be judged; add some that can.")
        gaps = np.diff(scores, append=np.inf)
        return np.r_[scores[0] * (1 - MARGIN), scores + np.minimum(gaps / 2, MARGIN * scores)]
