"""The checks of a part. Each gives a score, and a map of the cells that are to blame."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from inspector.detection.heatmap import score_of
from inspector.detection.parameters import ScoreParameters
from inspector.photos import Array

Check = Literal["surface", "colour", "count"]
WHOLE_PART = "part"


@dataclass(frozen=True)
class CheckScore:
    check: Check
    region: str  # the area of the part that was checked
    value: float  # a typical good part scores 1
    cells: Array  # (rows, columns), on the score's scale
    is_local: bool = True  # False where the whole region is to blame


def surface(cells: Array, tuned: ScoreParameters) -> CheckScore:
    """Score the detail autoencoder's residual."""
    return CheckScore("surface", WHOLE_PART, score_of(cells, tuned), cells)


def colour(
    found: CheckScore, weight: Array, excess: float, first_threshold: float, tuned: ScoreParameters
) -> CheckScore | None:
    """Score an even change of colour, which the features hardly see.

    `excess` is 1 at the limit that training showed. None where the colour is within that limit, or
    the surface, which is `found`, scores higher anyway.
    """
    level = first_threshold * excess
    if level <= max(first_threshold, found.value):
        return None
    # A missing or wrong component also changes the colour, and is then the thing to point at.
    if is_local := found.value >= max(first_threshold, tuned.local_cause * level):
        worst = found.cells >= np.sort(found.cells, axis=None)[-tuned.worst_cells]
        cells = np.where(worst, np.maximum(found.cells, level), found.cells)
    else:
        cells = np.maximum(found.cells, level * weight)
    return CheckScore("colour", WHOLE_PART, score_of(cells, tuned), cells, is_local)


def wrong_count(
    found: CheckScore, weight: Array, first_threshold: float, tuned: ScoreParameters
) -> CheckScore:
    """Score a photo with too few or too many parts, each of which may be flawless."""
    cells = np.maximum(found.cells, tuned.wrong_count * first_threshold * weight)
    return CheckScore("count", WHOLE_PART, score_of(cells, tuned), cells, is_local=False)
