"""Compares the training photos with one another, to find outliers and repeated parts.

The detail autoencoder cannot do this, because it partly learns every photo that it is fitted on.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from inspector.detection import heatmap
from inspector.detection.parameters import ScoreParameters
from inspector.photos import Array
from inspector.training.calibrate import outliers
from inspector.training.feature_cache import FeatureCache

SCORE = ScoreParameters()
COMPARED_CELLS = 32_000  # of other photos, held in memory
FEWEST_COMPARED = 12  # photos
AT_ONCE = 12  # photos that are compared with those in one pass
ODD = 2.2  # robust deviations; a needless look costs less than a learned defect
OTHER_PART = 5  # the rank of the neighbour that is taken to show another part
USUAL_STEP = 1.15  # the usual ratio of that neighbour's distance to the nearest one's
MOST_DUPLICATE_BIAS = 1.3  # a few photos each of many variants look just like repeated parts


@dataclass(frozen=True)
class Similarity:
    odd: list[int]
    # Where parts were photographed several times, a validation photo has a fitted near copy.
    # A new part then scores this many times higher.
    duplicate_bias: float


def compare(
    cache: FeatureCache, weights: Sequence[Array], count: int, random: Generator
) -> Similarity:
    """Compare the first `count` photos in the feature cache with one another, cell by cell."""
    room = max(FEWEST_COMPARED, COMPARED_CELLS // weights[0].size)
    compared = np.sort(random.permutation(count)[:room])
    others = _stacked(cache, compared)
    squares, scores, steps = np.einsum("yxpc,yxpc->yxp", others, others), [], []
    for numbers in np.array_split(np.arange(count), -(-count // AT_ONCE)):
        own = _stacked(cache, numbers)
        aparts = np.einsum("yxpc,yxpc->pyx", own, own)[..., None] + squares
        aparts -= 2 * np.moveaxis(own @ others.mT, 2, 0)
        for number, apart in zip(numbers, aparts, strict=True):
            apart = apart[..., compared != number].clip(min=1e-6)
            cells = heatmap.smooth(np.sqrt(apart.min(axis=-1)), weights[number], SCORE)
            scores.append(heatmap.score_of(cells, SCORE))
            whole = np.sort(np.tensordot(weights[number] + 1e-6, apart))
            steps.append(np.sqrt(whole[OTHER_PART - 1] / whole[0]))
    odd = np.flatnonzero(outliers(np.clip(scores, 1e-3, None), ODD)).tolist()
    return Similarity(odd, float(np.clip(np.median(steps) / USUAL_STEP, 1, MOST_DUPLICATE_BIAS)))


def _stacked(cache: FeatureCache, numbers: Array) -> Array:
    """Stack the features of these photos as (rows, columns, photos, channels)."""
    return np.stack([cache[number] for number in numbers], axis=2, dtype=np.float32)
