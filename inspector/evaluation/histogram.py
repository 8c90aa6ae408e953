"""A holdout's scores in bins, for the window and for reports."""

from dataclasses import dataclass

import numpy as np

from inspector.evaluation.ranks import SortedScores
from inspector.photos import Array

BINS = 48


@dataclass(frozen=True)
class Histogram:
    """The counts of good and of defective photos in each score bin.

    Huge scores would squeeze the rest together, so they go into the last bin. So do photos that
    cannot be judged.
    """

    edges: Array
    good: Array
    defective: Array

    @classmethod
    def of(cls, ranks: SortedScores, *lines: float) -> "Histogram":
        """Bin the scores, over a range that includes every threshold in `lines`."""
        scores = np.r_[ranks.good, ranks.defective, lines]
        scores = scores[np.isfinite(scores)]
        high = 1.08 * max(min(scores.max(), 4 * np.median(scores)), *lines, 1)
        edges = np.linspace(0.9 * scores.min(), high, BINS + 1)
        sides = ranks.good, ranks.defective
        return cls(edges, *(np.histogram(side.clip(max=high), edges)[0] for side in sides))

    @property
    def tallest(self) -> int:
        return int(max(1, self.good.max(), self.defective.max()))
