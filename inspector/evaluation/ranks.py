"""The scores of good and of defective photos, and the errors that any threshold makes on them."""

from functools import cached_property

import numpy as np

from inspector.photos import Array
from inspector.support.errors import InspectorError

MARGIN = 0.1  # of the last passing score: the most that a chosen threshold lies above it


class SortedScores:
    """Sorted good and defective scores. An unjudgeable photo is infinite, so always rejected."""

    def __init__(self, good: Array, defective: Array) -> None:
        self.good, self.defective = np.sort(good), np.sort(defective)

    def errors(self, threshold: Array | float) -> tuple[Array, Array]:
        """Count the false rejects and the escapes at a threshold, or at each of several."""
        good, defective = (s.searchsorted(threshold, "right") for s in (self.good, self.defective))
        return np.asarray(len(self.good) - good), np.asarray(defective)

    def candidates(self) -> Array:
        """Return the thresholds to try: one below all scores, and one a little above each."""
        scores = np.unique(np.r_[self.good, self.defective])
        scores = scores[np.isfinite(scores)]
        if not len(scores):
            raise InspectorError("None of the holdout photos can be judged; add some that can.")
        gaps = np.diff(scores, append=np.inf)
        return np.r_[scores[0] * (1 - MARGIN), scores + np.minimum(gaps / 2, MARGIN * scores)]

    @cached_property
    def auroc(self) -> float | None:
        if not (len(self.good) and len(self.defective)):
            return None
        below = sum(self.good.searchsorted(self.defective, side) for side in ("left", "right"))
        return float(np.mean(below) / 2 / len(self.good))

    def curves(self) -> tuple[Array, Array, Array]:
        """Return false reject rate, recall and precision, from the lowest threshold upwards.

        Each is NaN where it is undefined.
        """
        false_rejects, escapes = self.errors(np.unique(np.r_[-1, self.good, self.defective]))
        caught = len(self.defective) - escapes
        with np.errstate(invalid="ignore"):
            return (
                false_rejects / len(self.good),
                caught / len(self.defective),
                caught / (caught + false_rejects),
            )
