"""Measures a trained version on good photos: its first threshold and smallest visible defect."""

from collections.abc import Sequence
from itertools import accumulate, cycle

import cv2
import numpy as np
from numpy.random import Generator

from inspector.detection.calibration import DEVIATIONS
from inspector.detection.detector import Detector
from inspector.detection.geometry import grow, zoom_of
from inspector.photos import Array, size_of
from inspector.support.parallel import parallel_map
from inspector.training.plan import PLANTING, Plan

USUAL_DEVIATION = 0.1  # of good parts' log scores; it stands in for what few photos cannot show
USUAL_WEIGHT = 8  # photos
OUTLIER_DEVIATIONS = (
    3.5  # robust deviations past which a photo does not count for the first threshold
)
MARKS = 10  # synthetic spots for each size
FOUND = 0.9  # the share of marks that must be found
MARK_CONTRAST = 80  # grey levels
MARK_SIZES = 4 * 0.7 ** np.arange(10)  # diameters, in cells
FIRST_MARK_SIZE = 4  # the index in MARK_SIZES where the search starts


def outliers(scores: Array, deviations: float = OUTLIER_DEVIATIONS) -> Array:
    """Mark the outliers: the scores of supposedly good photos that lie far above the rest."""
    above = np.log(scores / np.median(scores))
    deviation = 1.4826 * np.median(above[above >= 0])
    return np.asarray(above > deviations * max(deviation, USUAL_DEVIATION))


def first_threshold(scores: Array) -> float:
    """Estimate an upper bound for the next good part's score, from the validation scores."""
    scores = scores[~outliers(scores)]
    # Only the upper half counts: a near copy of a fitted photo scores low, and says nothing.
    above = np.log(scores[scores > np.median(scores)] / np.median(scores))
    squares = (above**2).sum() + USUAL_WEIGHT * USUAL_DEVIATION**2
    deviation = np.sqrt(squares / (len(above) + USUAL_WEIGHT))
    return float(np.median(scores) * np.exp(DEVIATIONS * (1 + 0.5 / len(scores)) * deviation))


def smallest_defect(detector: Detector, plan: Plan, validation: Sequence[int]) -> int | None:
    """Return the diameter in pixels of the smallest synthetic spot found nine times in ten.

    None if even the largest is missed.
    """
    threshold = detector.calibration.first_threshold
    findings = dict(parallel_map(lambda n: (n, detector.examine(plan.read(n))), validation[:MARKS]))
    passed = [n for n, found in findings.items() if found.score <= threshold and found.outline]
    if not passed:
        return None
    cell = float(np.median([zoom_of(f.heatmap.to_photo[0]) for f in findings.values()]))
    diameters = np.maximum(1, np.round(MARK_SIZES * cell)).astype(int).tolist()

    def visible(diameter: int) -> bool:
        plan.tracker.report(PLANTING, 0.5)

        def is_missed(pair: tuple[int, Generator]) -> bool:
            number, random = pair
            marked = _plant(random, plan.read(number), findings[number].outline, diameter)
            return detector.examine(marked).score <= threshold

        marks = parallel_map(is_missed, zip(cycle(passed), plan.random.spawn(MARKS)))
        return all(missed <= round((1 - FOUND) * MARKS) for missed in accumulate(marks))

    if not visible(diameters[FIRST_MARK_SIZE]):
        return next(filter(visible, diameters[FIRST_MARK_SIZE - 1 :: -1]), None)
    smallest: int = diameters[FIRST_MARK_SIZE]
    for diameter in diameters[FIRST_MARK_SIZE + 1 :]:
        if not visible(diameter):
            break
        smallest = diameter
    return smallest


def _plant(random: Generator, photo: Array, outline: Sequence[Array], diameter: int) -> Array:
    """Draw a round spot at a random place on the part, darker or lighter than its surroundings."""
    step = max(1, max(size_of(photo)) // 200)
    part = np.zeros_like(photo[::step, ::step, 0])
    cv2.fillPoly(part, [(polygon / step).astype(np.int32) for polygon in outline], 1)
    inner = grow(part, -1 - diameter // (2 * step))
    y, x = (random.choice(np.argwhere(inner if inner.any() else part)) * step).tolist()
    place = photo[max(0, y - diameter) : y + diameter, max(0, x - diameter) : x + diameter]
    colour = place.mean(axis=(0, 1))
    colour += -MARK_CONTRAST if colour.mean() > MARK_CONTRAST + 20 else MARK_CONTRAST
    box = (x, y), (diameter, diameter), 0
    return cv2.ellipse(photo.copy(), box, colour.clip(0, 255).tolist(), cv2.FILLED)
