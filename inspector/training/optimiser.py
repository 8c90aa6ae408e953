"""Turns gradients into weight updates: AdamW with a one-cycle schedule, and optionally Muon."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn
from torch.optim.adamw import adamw

WARM_UP = 0.15  # of the steps
FIRST_RATE_FACTOR = 0.04  # of the peak rate
MOMENTUM = 0.9
ROUNDS, QUINTIC = 4, (3.4445, -4.775, 2.0315)  # of the Newton-Schulz iteration, as published


@dataclass(frozen=True)
class LearningRates:
    """The peak learning rates of the one-cycle schedule."""

    adam: float
    muon: float | None = None  # for the weights of linear layers and full convolutions


class Optimiser:
    """Muon (Jordan et al., 2024) for the weight matrices, and AdamW for the other weights.

    Muon reaches AdamW's loss in a third of the steps. Torch's own Muon takes no convolutions and
    always works in 16 bits, which many processors lack.
    """

    def __init__(
        self,
        network: nn.Module,
        rates: LearningRates,
        decay: float,
        steps: int,
        precision: torch.dtype,
    ) -> None:
        self.weights = list(network.parameters())
        self._rates, self._decay, self._precision = rates, decay, precision
        alike: dict[torch.Size, list[Tensor]] = {}
        for layer in network.modules() if rates.muon else ():
            if isinstance(layer, nn.Linear | nn.Conv2d) and getattr(layer, "groups", 1) == 1:
                alike.setdefault(_wide(layer.weight).shape, []).append(layer.weight)
        # Matrices of one shape are stepped together, with their momenta in one tensor.
        self._stacks = [
            (stack, stack[0].new_zeros(len(stack), *shape)) for shape, stack in alike.items()
        ]
        self._stacks.sort(key=lambda pair: -pair[1].numel())
        matrices = {weight for stack in alike.values() for weight in stack}
        self._others: list[Tensor] = [weight for weight in self.weights if weight not in matrices]
        self._averages = [[torch.zeros_like(w) for w in self._others] for _ in range(2)]
        self._counts = [weight.new_zeros(()) for weight in self._others]
        self._rate_factors = map(_rate_factor, (step / max(1, steps - 1) for step in range(steps)))

    @torch.no_grad()
    def step(self, gradients: Sequence[Tensor], each: Callable[..., Iterator[Any]] = map) -> None:
        """Update `weights` with `gradients`, in the same order. `each` may be a threaded `map`."""
        for weight, gradient in zip(self.weights, gradients, strict=True):
            # The fused optimiser assumes that both have the same memory layout.
            alike = gradient.stride() == weight.stride()
            weight.grad = gradient if alike else torch.empty_like(weight).copy_(gradient)
        nn.utils.clip_grad_norm_(self.weights, 1.0)
        rate_factor = next(self._rate_factors)
        list(each(partial(self._step_stack, rate_factor), self._stacks))
        # The optimiser's class would load torch's compiler, which takes about a second.
        adamw(
            self._others,
            [weight.grad for weight in self._others],  # type: ignore[misc]
            self._averages[0],
            self._averages[1],
            [],
            self._counts,
            lr=rate_factor * self._rates.adam,
            beta1=0.95 - 0.1 * rate_factor,
            beta2=0.999,
            eps=1e-8,
            weight_decay=self._decay,
            fused=True,
            amsgrad=False,
            maximize=False,
        )

    @torch.no_grad()
    def _step_stack(self, rate_factor: float, pair: tuple[list[Tensor], Tensor]) -> None:
        stack, momenta = pair
        gradients = torch.stack([_wide(weight.grad) for weight in stack])  # type: ignore[arg-type]
        ahead = gradients.lerp_(momenta.lerp_(gradients, 1 - MOMENTUM), MOMENTUM)
        length, kept = (
            rate_factor * (self._rates.muon or 0),
            1 - rate_factor * self._rates.adam * self._decay,
        )
        for weight, step in zip(stack, _orthogonal(ahead.to(self._precision)), strict=True):
            tall = len(weight) / weight[0].numel()
            step = (step.mT if tall > 1 else step).reshape(weight.shape)
            weight.mul_(kept).sub_(step, alpha=length * max(1, tall) ** 0.5)


def _rate_factor(done: float) -> float:
    """Return the share of the peak learning rate: a cosine warm-up, then a cosine decay to 0."""
    if done < WARM_UP:
        return 1 - (1 - FIRST_RATE_FACTOR) * math.cos(math.pi / 2 * done / WARM_UP) ** 2
    return math.cos(math.pi / 2 * (done - WARM_UP) / (1 - WARM_UP)) ** 2


def _wide(weight: Tensor) -> Tensor:
    """Reshape the weight into a matrix with no more rows than columns."""
    matrix = weight.flatten(1)
    return matrix.mT if matrix.shape[0] > matrix.shape[1] else matrix


def _orthogonal(matrices: Tensor) -> Tensor:
    """Orthogonalise wide matrices (N, rows, columns): bring all their singular values near 1."""
    first, third, fifth = QUINTIC
    matrices = matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-7)
    for _ in range(ROUNDS):
        square = matrices @ matrices.mT
        factor = torch.baddbmm(square, square, square, beta=third, alpha=fifth)
        matrices = torch.baddbmm(matrices, factor, matrices, beta=first)
    return matrices
