"""Progress reports from long jobs."""

import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from operator import length_hint
from typing import TypeVar

from inspector.support.parallel import WORKERS, parallel_map

T = TypeVar("T")
Answer = TypeVar("Answer")

SHARE_BEFORE_ESTIMATE = 0.03


@dataclass(frozen=True)
class Progress:
    """One report from a running job. The receiver may raise `Cancelled` to stop the job."""

    stage: str
    fraction: float  # of the whole job, 0 to 1
    seconds_left: float | None = None
    loss: float | None = None  # while a network trains
    validation_loss: float | None = None  # on good photos that the network does not fit

    def __str__(self) -> str:
        if self.seconds_left is None:
            return self.stage
        if self.seconds_left < 90:
            return f"{self.stage}, about {5 * max(1, round(self.seconds_left / 5))} s left"
        return f"{self.stage}, about {round(self.seconds_left / 60)} min left"


OnProgress = Callable[[Progress], None]


def silent(progress: Progress) -> None:
    """Ignore a progress report. This is the receiver for callers who want none."""


class Tracker:
    """Turns the steps of a job's stages, given with their relative costs, into reports."""

    def __init__(self, receiver: OnProgress, costs: Mapping[str, float]) -> None:
        self._receiver = receiver
        self._costs = dict(costs)
        self._start = time.monotonic()

    def report(
        self,
        stage: str,
        done: float = 0.0,
        loss: float | None = None,
        validation_loss: float | None = None,
    ) -> None:
        """Say that the share `done` of `stage` is finished."""
        costs = list(self._costs.values())
        before = sum(costs[: list(self._costs).index(stage)])
        fraction = (before + done * self._costs[stage]) / sum(costs)
        left = None
        if fraction >= SHARE_BEFORE_ESTIMATE:
            left = (time.monotonic() - self._start) * (1 - fraction) / fraction
        self._receiver(Progress(stage, fraction, left, loss, validation_loss))

    def over(self, stage: str, items: Iterable[T], count: int = 0) -> Iterator[T]:
        """Yield `items`, reporting each as a step of `stage`. Without a length, give `count`."""
        count = count or length_hint(items)
        for number, item in enumerate(items):
            self.report(stage, number / count)
            yield item

    def map(
        self,
        stage: str,
        work: Callable[[T], Answer],
        items: Iterable[T],
        count: int = 0,
        workers: int = WORKERS,
    ) -> Iterator[Answer]:
        """Run `work` on several items at once, and yield the results while reporting progress."""
        with closing(parallel_map(work, items, workers)) as answers:  # none goes on after a cancel
            yield from self.over(stage, answers, count or length_hint(items))


def with_progress(receiver: OnProgress, stage: str, items: Sequence[T]) -> Iterator[T]:
    """Yield `items` and report progress, for a job with one stage."""
    return Tracker(receiver, {stage: 1}).over(stage, items)


def map_with_progress(
    receiver: OnProgress,
    stage: str,
    work: Callable[[T], Answer],
    items: Iterable[T],
    count: int = 0,
    workers: int = WORKERS,
) -> Iterator[Answer]:
    """Run `work` on the items in parallel and report progress, for a job with one stage."""
    return Tracker(receiver, {stage: 1}).map(stage, work, items, count, workers)
