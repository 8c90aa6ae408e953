"""How far a measurement may stray from what good photos showed."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from inspector.photos import Array

MARGIN = 0.08  # over the 99th percentile
FEW_PHOTOS = 10  # with this many, the range is doubled, because they have shown so little of it


@dataclass(frozen=True)
class Spread:
    """The usual value of a measurement of any shape, and the distance still within training."""

    centre: Array
    limit: Array

    @classmethod
    def of(cls, values: ArrayLike, floor: Array | float, room: float = 1) -> "Spread":
        """From one measurement per good photo. No limit is tighter than `floor`."""
        values = np.asarray(values)
        centre = np.quantile(values, (0.1, 0.9), axis=0).mean(axis=0)
        tail = np.quantile(np.abs(values - centre), 0.99, axis=0)
        limit = room * tail * (1 + MARGIN + FEW_PHOTOS / len(values))
        return cls(np.asarray(centre), np.asarray(np.maximum(limit, floor)))

    def excess(self, value: Array | float) -> Array:
        """The signed distance from the centre, where 1 is the limit."""
        excess: Array = (value - self.centre) / self.limit
        return excess
