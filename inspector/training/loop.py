"""The training loop that all networks share."""

import copy
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

import torch
from torch import Tensor, nn

from inspector.settings import Settings
from inspector.settings.models import MODELS, STANDARD
from inspector.support.errors import InspectorError
from inspector.support.progress import Tracker
from inspector.training.devices import device
from inspector.training.optimiser import LearningRates, Optimiser

CHECKS = 12  # validation runs during a training
CHECK_EVERY = 80  # steps, at the most often
REPORT_EVERY = 10  # steps


@dataclass(frozen=True)
class FitSettings:
    """How to train one network: the steps, the starting weights, and where progress is reported."""

    steps: int
    tracker: Tracker
    stage: str
    settings: Settings | None = None  # whose options apply to this network
    start: Mapping[str, Tensor] | None = None  # the weights of an earlier version
    span: tuple[float, float] = (0, 1)  # of the stage

    def option(self, name: str) -> Any:
        return (MODELS[STANDARD] | (self.settings.options if self.settings else {}))[name]

    def part(self, begin: float, end: float) -> "FitSettings":
        """Return the settings for the part of this training from `begin` to `end` (0 to 1)."""
        return replace(
            self, steps=round((end - begin) * self.steps), span=(self.at(begin), self.at(end))
        )

    def at(self, share: float) -> float:
        return self.span[0] + share * (self.span[1] - self.span[0])


def low_precision() -> torch.dtype:
    """Return bfloat16 on CPUs where it is faster, or else float32. A GPU is fast enough anyway."""
    wide = device().type == "cpu" and torch.backends.cpu.get_cpu_capability() == "AVX512"
    fast = wide and torch.cpu._is_avx512_bf16_supported()
    return torch.bfloat16 if fast else torch.float32


def mixed_precision() -> torch.autocast:
    return torch.autocast("cpu", torch.bfloat16, enabled=low_precision() == torch.bfloat16)


@contextmanager
def thread_map(count: int) -> Iterator[Callable[..., Iterator[Any]]]:
    """Yield a `map` that runs on `count` threads, which share the cores.

    Our operations are so small that running whole tasks in parallel is faster than splitting each.
    """
    cores = torch.get_num_threads()
    if min(count, cores) == 1:
        yield map
        return
    torch.set_num_threads(own := max(1, cores // count))
    pool = ThreadPoolExecutor(count, initializer=torch.set_num_threads, initargs=(own,))
    try:
        yield pool.map
    finally:
        pool.shutdown(cancel_futures=True)
        torch.set_num_threads(cores)


def fit(
    network: nn.Module,
    shares: Sequence[Callable[[], Tensor]],
    rates: LearningRates,
    fit_settings: FitSettings,
    validation_loss: Callable[[], float] | None = None,
) -> None:
    """Train the network in place. Each of `shares` gives the loss of its share of a batch.

    With `validation_loss`, end on the weights for which it was lowest. Fine-tuning always keeps the
    last weights, because what is new to the network hardly shows in that loss.
    """
    if fit_settings.start is not None:
        network.load_state_dict(fit_settings.start)
    steps, stops_early = fit_settings.steps, fit_settings.option("early_stopping")
    optimiser = Optimiser(
        network, rates, fit_settings.option("weight_decay"), steps, low_precision()
    )

    def gradients(share: Callable[[], Tensor]) -> tuple[Tensor, ...]:
        loss = share() / len(shares)
        return loss.detach(), *torch.autograd.grad(loss, optimiser.weights, materialize_grads=True)

    lowest, best_weights, recent = float("inf"), None, []
    network.train()
    # Apple's GPUs crash when two threads use them, and no GPU gains by it.
    with thread_map(len(shares) if optimiser.weights[0].is_cpu else 1) as each:
        for step in range(1, steps + 1):
            loss, *totals = (
                sum(others, first) for first, *others in zip(*each(gradients, shares), strict=True)
            )
            optimiser.step(totals, each)
            recent.append(loss)

            checked = None
            if validation_loss and (steps - step) % max(CHECK_EVERY, steps // CHECKS) == 0:
                network.eval()
                with torch.no_grad():
                    checked = validation_loss()
                network.train()
                if checked < lowest and fit_settings.start is None and stops_early:
                    lowest, best_weights = checked, copy.deepcopy(network.state_dict())
            if checked is not None or step % REPORT_EVERY == 0:
                mean = torch.stack(recent).mean()
                if not mean.isfinite():
                    raise InspectorError("Training broke down; try again with another seed.")
                fit_settings.tracker.report(
                    fit_settings.stage, fit_settings.at(step / steps), float(mean), checked
                )
                recent.clear()
    if best_weights is not None:
        network.load_state_dict(best_weights)
    network.eval()
