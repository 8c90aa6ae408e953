import pytest
import torch
from torch import nn

from inspector.training.optimiser import LearningRates, Optimiser


def loss_after(rates, precision):
    """On a problem whose inputs differ a hundredfold in scale, along no one axis."""
    torch.manual_seed(0)
    inputs = torch.randn(256, 16) * torch.logspace(-2, 0, 16) @ torch.randn(16, 16) / 4
    wanted = inputs @ torch.linalg.pinv(inputs)[:, :4] * 16
    network = nn.Sequential(
        nn.Unflatten(1, (4, 2, 2)), nn.Conv2d(4, 24, 2), nn.Flatten(), nn.Linear(24, 4)
    )
    optimiser = Optimiser(network, rates, 0.01, steps := 80, precision)
    for _ in range(steps):
        loss = (network(inputs) - wanted).square().mean()
        optimiser.step(torch.autograd.grad(loss, optimiser.weights))
    return loss.item()


@pytest.mark.parametrize("precision", [torch.float32, torch.bfloat16])
def test_muon_gets_further_than_adam_in_as_many_steps(precision):
    best = min(loss_after(LearningRates(rate), precision) for rate in (0.01, 0.03, 0.1))
    assert loss_after(LearningRates(0.01, 0.2), precision) < 0.9 * best
