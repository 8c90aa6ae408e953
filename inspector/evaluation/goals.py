"""Chooses a threshold for a goal, and estimates how that choice does on other photos."""

from collections.abc import Callable

import numpy as np

from inspector.detection.calibration import DEVIATIONS
from inspector.evaluation.ranks import SortedScores
from inspector.evaluation.rates import Rate
from inspector.settings import Goal
from inspector.support.errors import InspectorError

FEW = 30  # good or defective photos; with this many of each, the holdout decides alone
# The cost of leaving the first threshold, in holdout errors that the move must remove: more
# than one, and more again for each standard deviation of the validation photos' log scores.
TO_MOVE, PER_DEVIATION = 1, 0.5
FOLDS = 10


def are_few(ranks: SortedScores) -> bool:
    return any(0 < len(side) < FEW for side in (ranks.good, ranks.defective))


def choose(ranks: SortedScores, goal: Goal, first: float | None = None) -> float:
    """Return the best threshold for the goal. A limit that the goal sets holds on these photos.

    With `first`, the threshold from the validation photos, moving away from it has a cost. So no
    single photo decides the result, except through the goal's limit.
    """
    good, defective = len(ranks.good), len(ranks.defective)
    if not good and goal.kind != "escapes":
        raise InspectorError("That goal needs good holdout photos; add some first.")
    if not defective and goal.kind != "false_rejects":
        raise InspectorError("That goal needs defective holdout photos; add some first.")
    candidates = np.sort(np.r_[ranks.candidates(), [first] if first else []])
    counted = false_rejects, escapes = ranks.errors(candidates)
    if first:
        deviations = DEVIATIONS * np.log(candidates.clip(min=1e-6) / first) / np.log(first)
        price = TO_MOVE + PER_DEVIATION * abs(deviations)
        false_rejects = false_rejects + price * (deviations > 0)
        escapes = escapes + price * (deviations < 0)
    # The last key decides first. Of equals, the lowest threshold wins.
    match goal.kind:
        case "false_rejects":
            allowed = counted[0] <= goal.value * good + 1e-9
            if not allowed.any():
                raise InspectorError(
                    f"No threshold meets that: {counted[0][-1]} of the {good} good holdout "
                    "photos cannot be judged, and are rejected at every threshold."
                )
            # With no defect to show the cost of a higher threshold, stay as low as the goal allows.
            keys = [false_rejects if defective else candidates, escapes, ~allowed]
        case "escapes":
            allowed = counted[1] <= goal.value * defective + 1e-9
            keys = [escapes if good else -candidates, false_rejects, ~allowed]
        case "f1":
            caught = np.maximum(defective - escapes, 0)
            keys = [-caught / (caught + defective + false_rejects)]
        case "cost":
            rate = goal.defect_rate
            keys = [(1 - rate) * false_rejects / good + goal.value * rate * escapes / defective]
        case "balanced":
            keys = [false_rejects * defective + escapes * good]
    return float(candidates[np.lexsort(keys)[0]])


def closest_to(ranks: SortedScores, false_rejects: float, escapes: float) -> float:
    """Return the threshold whose two error rates are nearest to these."""
    candidates = ranks.candidates()
    found = ranks.errors(candidates)
    apart = abs(found[0] / len(ranks.good) - false_rejects)
    return float(candidates[(apart + abs(found[1] / len(ranks.defective) - escapes)).argmin()])


def cross_validate(
    ranks: SortedScores, pick: Callable[[SortedScores], float]
) -> tuple[Rate, Rate] | None:
    """Count false rejects and escapes, judging each fold at a threshold picked from the others.

    None where the photos are too few for that.
    """
    if min(len(ranks.good), len(ranks.defective)) < 2:
        return None
    random, errors = np.random.default_rng(0), np.zeros(2, int)
    sides = [(s, random.permutation(len(s)) % FOLDS) for s in (ranks.good, ranks.defective)]
    for fold in range(FOLDS):
        try:
            threshold = pick(SortedScores(*(scores[folds != fold] for scores, folds in sides)))
        except InspectorError:
            return None
        errors += SortedScores(*(scores[folds == fold] for scores, folds in sides)).errors(
            threshold
        )
    return Rate(int(errors[0]), len(ranks.good)), Rate(int(errors[1]), len(ranks.defective))
