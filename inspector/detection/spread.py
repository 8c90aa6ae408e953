"""How far a measurement may stray from what good photos showed."""

from dataclasses import dataclass

import numpy as np

from inspector.photos import Array

DEVIATIONS = 3.5  # robust standard deviations that a good photo may lie from the centre
HEADROOM = 1.3  # over the 99th percentile, for measurements with long tails


def robust_deviation(values: Array) -> Array:
    """The standard deviation along the first axis, unmoved by a few strays."""
    deviation: Array = 1.4826 * np.median(np.abs(values - np.median(values, axis=0)), axis=0)
    return deviation


@dataclass(frozen=True)
class Spread:
    """The usual value of a measurement of any shape, and the distance still within training."""

    centre: Array
    limit: Array

    @classmethod
    def of(cls, values: Array | list[Array] | list[float], floor: Array | float) -> "Spread":
        """From one measurement per good photo. No limit is tighter than `floor`."""
        values = np.asarray(values)
        centre = np.median(values, axis=0)
        tail = HEADROOM * np.quantile(np.abs(values - centre), 0.99, axis=0)
        few_photos = 1 + 4 / len(values)
        limit = few_photos * np.maximum(tail, DEVIATIONS * robust_deviation(values))
        return cls(np.asarray(centre), np.asarray(np.maximum(limit, floor)))

    def excess(self, value: Array | float) -> Array:
        """The signed distance from the centre, where 1 is the limit."""
        excess: Array = (value - self.centre) / self.limit
        return excess
