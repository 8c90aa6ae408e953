"""Turns linear layers into 8-bit ones, which processors run about twice as fast."""

from collections.abc import Callable, Iterable
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

WEIGHT_LEVELS = 63  # 7 bits, because processors without VNNI overflow on 8
HEADROOM = 1.15  # a defect drives a layer harder than the good photos that it is measured on
MIGRATION = 0.75  # how much of the unevenness of a layer's inputs moves into its weights


class _Dequantise(torch.autograd.Function):
    """Keeps integer weights as integers in the ONNX graph."""

    @staticmethod
    def forward(_: Any, levels: Tensor, steps: Tensor) -> Tensor:
        return levels * steps[:, None]

    @staticmethod
    def symbolic(graph: Any, levels: Any, steps: Any) -> Any:
        return graph.op("DequantizeLinear", levels, steps, axis_i=0)


class Quantised(nn.Module):
    """An 8-bit version of `layer`, for inputs whose channels lie between `low` and `high`.

    The channels are evened out first, as in SmoothQuant (Xiao et al., 2023).
    """

    def __init__(self, layer: nn.Linear, low: Tensor, high: Tensor) -> None:
        super().__init__()
        weight = layer.weight.detach()
        reach = torch.maximum(-low, high).clamp(min=1e-3)
        evening = weight.abs().amax(0).clamp(min=1e-5) ** (1 - MIGRATION) / reach**MIGRATION
        weight = weight / evening
        lowest, highest = (
            HEADROOM * float(end) for end in (-(-low * evening).max(), (high * evening).max())
        )
        self.step = (max(highest, 1e-6) - min(lowest, 0)) / 255
        self.zero = round(-min(lowest, 0) / self.step)
        self.evening, self.bias = nn.Buffer(evening), layer.bias
        self.steps = nn.Buffer(weight.abs().amax(1).clamp(min=1e-9) / WEIGHT_LEVELS)
        self.levels = nn.Buffer((weight / self.steps[:, None]).round().to(torch.int8))

    def forward(self, values: Tensor) -> Tensor:
        values = torch.fake_quantize_per_tensor_affine(
            values * self.evening, self.step, self.zero, 0, 255
        )
        dequantise: Any = _Dequantise.apply
        return functional.linear(values, dequantise(self.levels, self.steps), self.bias)


def quantise(network: nn.Module, examples: Iterable[Tensor]) -> nn.Module:
    """Replace each linear layer with an 8-bit one, calibrated on its inputs for `examples`."""
    layers = {name: m for name, m in network.named_modules() if isinstance(m, nn.Linear)}
    seen: dict[str, list[Tensor]] = {name: [] for name in layers}

    def watcher(name: str) -> Callable[[nn.Module, tuple[Tensor]], None]:
        return lambda _, inputs: seen[name].extend(inputs[0].flatten(0, -2).aminmax(dim=0))

    for name, layer in layers.items():
        layer.register_forward_pre_hook(watcher(name))
    with torch.no_grad():
        for example in examples:
            network(example)
    for name, layer in layers.items():
        network.set_submodule(name, Quantised(layer, *torch.stack(seen[name]).aminmax(dim=0)))
    return network
