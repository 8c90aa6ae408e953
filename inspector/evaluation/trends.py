"""Control charts of the history, where defects gather, and what calls for an alarm."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import takewhile

import numpy as np

from inspector.evaluation.persistent_shift import PersistentShift
from inspector.photos import Array
from inspector.storage.history import Figures

Rows = Sequence[Figures]  # oldest first

MOST_ROWS = 50_000
SMALLEST_GROUP, MOST_GROUPS = 20, 120  # parts in one point of a chart; points
BASELINE_SHARE, FEWEST_BASELINE = 0.25, 5  # of the points: the first ones set the limits
DEVIATIONS = 3
RUN = 5  # rejects in a row
WEAR_ROWS, FEWEST_FOR_WEAR = 1500, 60
SURE = 4  # standard errors of a slope
LEAST_RISE = 0.02  # of the threshold


@dataclass(frozen=True)
class Chart:
    times: list[float]  # seconds since 1970, at the end of each group of parts
    values: list[float]
    centre: float
    low: float
    high: float

    @property
    def beyond(self) -> list[bool]:
        return [not self.low <= value <= self.high for value in self.values]


@dataclass(frozen=True)
class Wear:
    """A steady rise in the scores of passing parts."""

    level: float  # now
    per_hour: float
    threshold: float

    @property
    def hours_left(self) -> float:
        return max(0.0, (self.threshold - self.level) / self.per_hour)


@dataclass(frozen=True)
class Alarms:
    rejects_in_a_row: int | None
    shift: PersistentShift | None
    wear: Wear | None


@dataclass(frozen=True)
class Trends:
    parts: int
    group: int  # parts in each point
    version: int  # that the scores and places are of
    passing: Chart | None  # the yield
    score: Chart | None  # the mean of passing parts
    shifted: Chart | None  # the share of photos
    places: list[tuple[float, float]]  # of each worst defect, in shares of the aligned part's sides


def trends(rows: Rows, version: int) -> Trends:
    group, good = max(SMALLEST_GROUP, -(-len(rows) // MOST_GROUPS)), _passing(rows, version)
    return Trends(
        parts=len(rows),
        group=group,
        version=version,
        passing=_chart(rows, np.array([row.verdict == "pass" for row in rows]), group),
        score=_chart(good, np.array([row.score for row in good]), group),
        shifted=_chart(rows, np.array([row.shifted for row in rows], bool), group),
        places=[
            (r.x, r.y) for r in rows if r.version == version and r.x is not None and r.y is not None
        ],
    )


def _chart(rows: Rows, values: Array, group: int) -> Chart | None:
    """Make a p chart of yes-or-no values, or else a chart of means. The last group is complete."""
    count, skipped = divmod(len(values), group)
    if count < 2:
        return None
    groups = values[skipped:].reshape(count, group)
    baseline = groups[: max(FEWEST_BASELINE, round(BASELINE_SHARE * count))]
    centre, spread, top = float(baseline.mean()), float(baseline.std(ddof=1)), np.inf
    if values.dtype == bool:
        # A flawless start does not prove that no part will ever fail.
        share, top = (baseline.sum() + 2) / (baseline.size + 4), 1
        spread = float(np.sqrt(share * (1 - share)))
    reach = DEVIATIONS * spread / group**0.5
    times = [_seconds(row) for row in rows[skipped + group - 1 :: group]]
    limits = max(0, centre - reach), min(top, centre + reach)
    return Chart(times, groups.mean(axis=1).tolist(), centre, *limits)


def run_of_rejects(rows: Rows) -> int | None:
    run = sum(1 for _ in takewhile(lambda row: row.verdict != "pass", reversed(rows)))
    return run if run >= RUN else None


def wear(rows: Rows, version: int, threshold: float) -> Wear | None:
    """Look for wear in all rows, then in their later half, and so on: it may have begun lately."""
    good = _passing(rows, version)
    hours, scores = np.array([_seconds(r) / 3600 for r in good]), np.array([r.score for r in good])
    while len(scores) >= FEWEST_FOR_WEAR:
        if _climbs_steadily(scores, threshold) and np.ptp(hours) > 0:
            per_hour, level = np.polyfit(hours - hours[-1], scores, 1)
            return Wear(float(level), float(per_hour), threshold) if per_hour > 0 else None
        hours, scores = hours[len(hours) // 2 :], scores[len(scores) // 2 :]
    return None


def _climbs_steadily(scores: Array, threshold: float) -> bool:
    """Whether the scores rise from each quarter to the next. One sudden step does not count."""
    quarters = np.array_split(scores, 4)
    steps = np.diff([quarter.mean() for quarter in quarters])
    error = np.mean([quarter.std(ddof=1) for quarter in quarters]) * np.sqrt(8 / len(scores))
    rise = steps.sum()
    return bool(rise > max(SURE * error, LEAST_RISE * threshold) and steps.min() > rise / 7)


def _passing(rows: Rows, version: int) -> Rows:
    return [row for row in rows if row.version == version and row.verdict == "pass"]


def _seconds(row: Figures) -> float:
    return datetime.fromisoformat(row.time).timestamp()
