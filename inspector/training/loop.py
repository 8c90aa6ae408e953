"""The one training loop."""

import copy
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import torch
from torch import Tensor, nn

from inspector.errors import InspectorError
from inspector.models import MODELS, STANDARD
from inspector.progress import Tracker
from inspector.settings import Settings

CHECKS = 12  # times during a training that the photos kept aside are looked at
CHECK_EVERY = 80  # steps, at the most often
REPORT_EVERY = 10  # steps


@dataclass(frozen=True)
class Course:
    """How long a network is trained, from where, and under what name that is reported."""

    steps: int
    tracker: Tracker
    stage: str
    settings: Settings | None = None  # whose options apply to this network
    start: Mapping[str, Tensor] | None = None  # the weights of an earlier version
    span: tuple[float, float] = (0, 1)  # of the stage

    def option(self, name: str) -> Any:
        return (MODELS[STANDARD] | (self.settings.options if self.settings else {}))[name]

    def part(self, begin: float, end: float) -> "Course":
        """Between these shares of it."""
        return replace(
            self, steps=round((end - begin) * self.steps), span=(self.at(begin), self.at(end))
        )

    def at(self, share: float) -> float:
        return self.span[0] + share * (self.span[1] - self.span[0])


def device() -> torch.device:
    torch.backends.cudnn.deterministic = True  # so that a seed gives one result on a GPU too
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


def mixed_precision() -> torch.autocast:
    """16-bit arithmetic on the processors where it is faster. A GPU is fast enough without."""
    return torch.autocast("cpu", torch.bfloat16, enabled=torch.cpu._is_avx512_bf16_supported())


def fit(
    network: nn.Module,
    batch_loss: Callable[[], Tensor],
    peak_rate: float,
    course: Course,
    kept_aside_loss: Callable[[], float] | None = None,
) -> None:
    """Train in place. With `kept_aside_loss`, end on the weights for which it was lowest.

    A network that was trained before runs to the end: what is new to it hardly shows in that loss.
    """
    steps = course.steps
    if course.start is not None:
        network.load_state_dict(course.start)
    optimiser = torch.optim.AdamW(
        network.parameters(), peak_rate, weight_decay=course.option("weight_decay"), fused=True
    )
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, peak_rate, total_steps=steps, pct_start=0.15
    )
    lowest, best_weights = float("inf"), None
    recent = []
    for step in range(1, steps + 1):
        network.train()
        loss = batch_loss()
        optimiser.zero_grad()
        loss.backward()  # type: ignore[no-untyped-call]
        nn.utils.clip_grad_norm_(network.parameters(), 1.0, foreach=True)
        optimiser.step()
        schedule.step()
        recent.append(loss.detach())

        checked = None
        if kept_aside_loss and (steps - step) % max(CHECK_EVERY, steps // CHECKS) == 0:
            network.eval()
            with torch.no_grad():
                checked = kept_aside_loss()
            if checked < lowest and course.start is None and course.option("early_stopping"):
                lowest, best_weights = checked, copy.deepcopy(network.state_dict())
        if checked is not None or step % REPORT_EVERY == 0:
            mean = torch.stack(recent).mean()
            if not mean.isfinite():
                raise InspectorError("Training broke down; try again with another seed.")
            course.tracker.report(course.stage, course.at(step / steps), float(mean), checked)
            recent.clear()
    if best_weights is not None:
        network.load_state_dict(best_weights)
    network.eval()
