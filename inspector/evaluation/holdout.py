"""The scores of the holdout photos, and the errors that any threshold makes on them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from inspector.evaluation import goals, rates
from inspector.evaluation.labels import GOOD
from inspector.evaluation.ranks import SortedScores
from inspector.evaluation.rates import Projection, Rate
from inspector.inspection.decision import DecisionRule, Verdict
from inspector.settings import Goal
from inspector.storage.dataset import Photo


@dataclass(frozen=True)
class Scored:
    photo: Photo
    score: float
    judgeable: bool

    @property
    def is_good(self) -> bool:
        return self.photo.label == GOOD

    def verdict(self, rule: DecisionRule) -> Verdict:
        return rule.verdict_for(self.score, self.judgeable)


@dataclass(frozen=True)
class Report:
    """How a threshold does on the holdout. The fields are described in docs/command-line.md."""

    threshold: float
    review_threshold: float | None
    good: int
    defective: int
    false_rejects: int
    escapes: int
    good_to_review: int
    defective_to_review: int
    precision: float | None
    recall: float | None
    accuracy: float | None
    f1: float | None
    auroc: float | None
    caught_by_kind: dict[str, Rate]

    @property
    def false_reject_rate(self) -> Rate:
        return Rate(self.false_rejects, self.good)

    @property
    def escape_rate(self) -> Rate:
        return Rate(self.escapes, self.defective)

    def on_the_line(self, defect_rate: float) -> Projection | None:
        return rates.project(self.false_reject_rate, self.escape_rate, defect_rate)


@dataclass(frozen=True)
class Proposal:
    """A threshold that the holdout suggests. It has no effect until a person applies it."""

    goal: Goal
    before: Report  # at the threshold in use
    after: Report
    from_few: bool  # the validation photos also counted, because the holdout is small


class Holdout:
    def __init__(self, photos: Sequence[Scored], first_threshold: float | None = None) -> None:
        """Rank the photos. With few of them, suggestions stay near `first_threshold`."""
        self.photos = tuple(photos)
        self._ranks = np.array([p.score if p.judgeable else np.inf for p in photos], float)
        self._good = np.array([photo.is_good for photo in photos], bool)
        self.ranks = SortedScores(self._ranks[self._good], self._ranks[~self._good])
        self.prior_threshold = first_threshold if goals.are_few(self.ranks) else None
        labels = np.array([photo.photo.label for photo in photos], str)
        kinds = sorted(set(labels[~self._good].tolist()))
        self._kinds = {kind: self._ranks[labels == kind] for kind in kinds}

    def report(self, threshold: float, review: float | None = None) -> Report:
        good, defective = len(self.ranks.good), len(self.ranks.defective)
        false_rejects, escapes = map(int, self.ranks.errors(threshold))
        caught = defective - escapes
        doubtful = (self._ranks > threshold) & (self._ranks < (review or 0))
        return Report(
            threshold=threshold,
            review_threshold=review,
            good=good,
            defective=defective,
            false_rejects=false_rejects,
            escapes=escapes,
            good_to_review=int(doubtful[self._good].sum()),
            defective_to_review=int(doubtful[~self._good].sum()),
            precision=Rate(caught, caught + false_rejects).share,
            recall=Rate(caught, defective).share,
            accuracy=Rate(good - false_rejects + caught, good + defective).share,
            f1=Rate(2 * caught, caught + defective + false_rejects).share,
            auroc=self.ranks.auroc,
            caught_by_kind={
                kind: Rate(int((ranks > threshold).sum()), len(ranks))
                for kind, ranks in self._kinds.items()
            },
        )

    def suggest(self, goal: Goal) -> float:
        """Return the best threshold for the goal: within its limit, the fewest other errors."""
        return goals.choose(self.ranks, goal, self.prior_threshold)

    def propose(self, goal: Goal, threshold: float) -> Proposal:
        """Compare the threshold that the goal suggests with the threshold in use."""
        after = self.report(self.suggest(goal))
        return Proposal(goal, self.report(threshold), after, self.prior_threshold is not None)

    def cross_validated(self, threshold: float, goal: Goal | None) -> tuple[Rate, Rate] | None:
        """Estimate false rejects and escapes on photos that were not used to choose the threshold.

        For a threshold set by hand, each fold aims at the two error rates that it has now.
        """
        if goal:
            choose = partial(goals.choose, goal=goal, first=self.prior_threshold)
            return goals.cross_validate(self.ranks, choose)
        report = self.report(threshold)
        aims = report.false_reject_rate.share or 0, report.escape_rate.share or 0
        return goals.cross_validate(self.ranks, lambda others: goals.closest_to(others, *aims))

    def escapes(self, threshold: float, most: int | None = None) -> list[Scored]:
        """List the defective photos that pass, the lowest scores first."""
        return self._chosen(~self._good & (self._ranks <= threshold), self._ranks, most)

    def false_rejects(self, threshold: float, most: int | None = None) -> list[Scored]:
        """List the good photos that do not pass, the highest scores first."""
        return self._chosen(self._good & (self._ranks > threshold), -self._ranks, most)

    def nearest_misses(self, threshold: float, most: int | None = None) -> list[Scored]:
        """List the photos that are judged correctly, the closest to the threshold first."""
        right = (self._good == (self._ranks <= threshold)) & np.isfinite(self._ranks)
        return self._chosen(right, np.abs(self._ranks - threshold), most)

    def _chosen(self, wanted: np.ndarray, order: np.ndarray, most: int | None) -> list[Scored]:
        places = np.flatnonzero(wanted)
        return [self.photos[n] for n in places[order[places].argsort(kind="stable")[:most]]]
