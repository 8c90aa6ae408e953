"""How far a measurement may stray from what good photos showed."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from inspector.photos import Array

OUTLIER_FACTOR = 7  # times the usual distance from the median, or the floor
MARGIN = 0.08  # over the 99th percentile
FEW_PHOTOS = 10  # with this many, the range is doubled, because they have shown so little of it


@dataclass(frozen=True)
class NormalRange:
    """The usual value of a measurement of any shape, and the distance still within training."""

    centre: Array
    limit: Array

    @classmethod
    def of(cls, values: ArrayLike, floor: Array | float, room: float = 1) -> "NormalRange":
        """Estimate the range from one measurement per good photo. No limit is under `floor`."""
        values = np.asarray(values)
        # A black frame among the good photos must not widen the limits until anything passes.
        distance = np.abs(values - np.median(values, axis=0))
        gross = distance > OUTLIER_FACTOR * np.maximum(np.quantile(distance, 0.75, axis=0), floor)
        values = np.where(gross, np.nan, values)
        centre = np.nanquantile(values, (0.1, 0.9), axis=0).mean(axis=0)
        tail = np.nanquantile(np.abs(values - centre), 0.99, axis=0)
        limit = room * tail * (1 + MARGIN + FEW_PHOTOS / len(values))
        return cls(np.asarray(centre), np.asarray(np.maximum(limit, floor)))

    def excess(self, value: Array | float) -> Array:
        """Return the signed distance from the centre, where 1 is the limit."""
        excess: Array = (value - self.centre) / self.limit
        return excess
