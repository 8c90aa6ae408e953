"""Chooses where networks are trained: on a GPU that has passed a trial step, or on the CPU."""

import torch
from torch import nn

from inspector.training.optimiser import LearningRates, Optimiser

CPU = torch.device("cpu")

_chosen: torch.device | None = None


def device() -> torch.device:
    global _chosen
    if _chosen is None:
        torch.backends.cudnn.deterministic = True  # so that a seed gives one result on a GPU too
        found = torch.accelerator.current_accelerator(check_available=True)
        _chosen = found if found and passes_trial(found) else CPU
    return _chosen


def give_up_gpu() -> bool:
    """Use the CPU from now on. Returns whether a GPU was in use."""
    global _chosen
    before, _chosen = _chosen, CPU
    return before not in (None, CPU)


def passes_trial(candidate: torch.device) -> bool:
    """Whether one training step gives the same result on this device as on the CPU.

    Torch calls a GPU available even if it has no code for it, or lacks an operation on it.
    """
    try:
        return torch.allclose(_trial_step(candidate), _trial_step(CPU), rtol=0.05, atol=0.05)
    except Exception:  # each backend has errors of its own
        return False


def _trial_step(where: torch.device) -> torch.Tensor:
    state = torch.get_rng_state()  # restored below, so training's random numbers stay the same
    torch.default_generator.manual_seed(0)
    layers = nn.Conv2d(3, 8, 3), nn.GELU(), nn.Conv2d(8, 8, 3, groups=8), nn.Flatten()
    network = nn.Sequential(*layers, nn.LayerNorm(128), nn.Linear(128, 4))
    pictures = torch.rand(4, 3, 8, 8)
    torch.set_rng_state(state)
    network, pictures = network.to(where), pictures.to(where)
    optimiser = Optimiser(
        network, LearningRates(1e-3, 1e-2), decay=0.01, steps=10, precision=torch.float32
    )
    optimiser.step(torch.autograd.grad(network(pictures).square().mean(), optimiser.weights))
    return network(pictures).detach().cpu()
