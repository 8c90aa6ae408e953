"""The four-set experiment: good and defective parts, under old and under new conditions."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from statistics import median

import cv2
import numpy as np

from inspector import photos
from inspector.detection.detector import Finding
from inspector.detection.geometry import fill, rigid, sample
from inspector.evaluation.labels import GOOD
from inspector.evaluation.rates import Rate
from inspector.inspection.decision import Verdict
from inspector.inspection.inspector import Inspector
from inspector.photos import Array
from inspector.storage.dataset import Photo
from inspector.support.progress import OnProgress, map_with_progress

OLD, NEW = "old", "new"
MOST_SIMULATED = 20  # good holdout photos, and as many defective ones
MOST_SHOWN = 200  # the same, where the new conditions come as photos


def _with_gain(photo: Array, gain: Array | float | tuple[float, ...]) -> Array:
    factor = np.broadcast_to(np.float32(gain), photo.shape)  # type: ignore[arg-type]
    return cv2.multiply(photo, np.ascontiguousarray(factor), dtype=cv2.CV_8U)


def _knocked(photo: Array, _: Finding) -> Array:
    size = photos.size_of(photo)
    return sample(photo, rigid(np.radians(1.5), 0.03 * size[0], -0.015 * size[1]), size, True)


def _darker_belt(photo: Array, finding: Finding) -> Array:
    """Darken the belt. The change fades in at the outline, as a hard edge would draw a halo."""
    outlined = fill(np.zeros(photo.shape[:2], np.float32), finding.outline, 1)
    side = max(photo.shape) // 25 | 1
    part = np.clip(1.6 * cv2.blur(outlined, (side, side)) - 0.6, 0, 1)
    return _with_gain(photo, 0.75 + 0.25 * part[..., None])


BELT = "darker belt"
CONDITIONS: dict[str, Callable[[Array, Finding], Array]] = {
    "dimmer lamp": lambda photo, _: _with_gain(photo, 0.72),
    "warmer lamp": lambda photo, _: _with_gain(photo, (0.8, 0.92, 1)),
    "side light": lambda photo, _: _with_gain(photo, np.linspace(1, 0.72, photo.shape[1])[:, None]),
    BELT: _darker_belt,
    "knocked camera": _knocked,
    "softer focus": lambda photo, _: cv2.GaussianBlur(photo, (0, 0), max(photo.shape) / 700),
}


@dataclass(frozen=True)
class Trial:
    """One photo under one condition."""

    name: str
    good: bool
    condition: str  # OLD, NEW for a person's own photos, or one of CONDITIONS
    verdict: Verdict
    score: float
    part_residual: float
    background_residual: float | None
    shifted: bool


@dataclass(frozen=True)
class Summary:
    """One row of the table. Score and residuals are medians."""

    good: bool
    condition: str
    wrong: Rate  # false rejects or escapes
    shifted: Rate
    score: float
    part_residual: float
    background_residual: float | None


@dataclass(frozen=True)
class Experiment:
    trials: list[Trial]

    def members(self, good: bool, condition: str) -> list[Trial]:
        """List the good or defective trials of a condition. NEW means every condition but OLD."""
        own = [trial for trial in self.trials if trial.good == good]
        return [t for t in own if condition in (t.condition, OLD if t.condition == OLD else NEW)]

    def table(self) -> list[Summary]:
        """Summarise the four sets, and then each simulated condition by itself."""
        sets = [(good, c) for c in (OLD, NEW, *CONDITIONS) for good in (True, False)]
        return [_summary(*key, trials) for key in sets if (trials := self.members(*key))]


def _summary(good: bool, condition: str, trials: Sequence[Trial]) -> Summary:
    backgrounds = [t.background_residual for t in trials if t.background_residual is not None]
    return Summary(
        good=good,
        condition=condition,
        wrong=Rate(sum((trial.verdict == "pass") != good for trial in trials), len(trials)),
        shifted=Rate(sum(trial.shifted for trial in trials), len(trials)),
        score=median(trial.score for trial in trials),
        part_residual=median(trial.part_residual for trial in trials),
        background_residual=median(backgrounds) if backgrounds else None,
    )


def run(
    inspector: Inspector, old: Sequence[Photo], new: Sequence[Photo] | None, on_progress: OnProgress
) -> Experiment:
    """Judge the photos. Without `new` ones, the `old` ones go through every simulated condition."""
    has_background = inspector.detector.calibration.setup.has_background

    def trial(photo: Photo, condition: str, pixels: Array) -> tuple[Trial, Finding]:
        result = inspector.inspect_stored(photo.name, pixels)
        assert result.finding
        found = result.finding
        figures = found.score, found.part_residual, found.background_residual, bool(found.shifts)
        return Trial(photo.name, photo.label == GOOD, condition, result.verdict, *figures), found

    def trials(photo: Photo, condition: str) -> Iterator[Trial]:
        pixels = inspector.detector.to_bytes(photo.read())
        unchanged, found = trial(photo, condition, pixels)
        yield unchanged
        for name, change in CONDITIONS.items() if new is None else ():
            if name != BELT or has_background:
                yield trial(photo, name, change(pixels, found))[0]

    chosen = [(photo, OLD) for photo in _spread(old, MOST_SIMULATED if new is None else MOST_SHOWN)]
    chosen += [(photo, NEW) for photo in new or ()]
    each = map_with_progress(
        on_progress, "Running the experiment", lambda pair: list(trials(*pair)), chosen
    )
    return Experiment(list(chain.from_iterable(each)))


def _spread(labelled: Sequence[Photo], most: int) -> Iterator[Photo]:
    """Yield up to `most` good and `most` defective photos, spread evenly over the defect kinds."""
    for good in (True, False):
        side = sorted(
            (p for p in labelled if (p.label == GOOD) == good), key=lambda p: str(p.label)
        )
        count = min(most, len(side))
        yield from (side[place * len(side) // count] for place in range(count))
