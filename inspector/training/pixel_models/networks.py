"""The linear and the convolutional autoencoder. Their variants differ only in how they learn."""

from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn import functional

from inspector.settings import Settings

WIDTHS = (16, 32, 48, 64)  # channels after each halving; further halvings keep the last
SMALLEST_GRID = 100  # positions, under which the picture is halved no more
ACTIVATIONS: dict[str, Callable[[], nn.Module]] = {
    "sigmoid": nn.Sigmoid,
    "tanh": nn.Tanh,
    "relu": nn.ReLU,
    "leaky-relu": lambda: nn.LeakyReLU(0.2),
    "prelu": nn.PReLU,
    "elu": nn.ELU,
    "gelu": nn.GELU,
}


class Autoencoder(nn.Module):
    """Base class of the pixel autoencoders, which encode the difference from the mean picture."""

    def __init__(self, examples: Tensor) -> None:
        super().__init__()
        self.mean = nn.Buffer(examples.mean(0, keepdim=True))
        self.spread = nn.Buffer((examples - self.mean).std().clamp(min=1e-3))

    def encode(self, pictures: Tensor) -> Tensor:
        raise NotImplementedError

    def decode(self, codes: Tensor) -> Tensor:
        raise NotImplementedError

    def forward(self, pictures: Tensor) -> Tensor:
        return self.decode(self.encode(pictures))


class Linear(Autoencoder):
    def __init__(self, examples: Tensor, code: int) -> None:
        super().__init__(examples)
        start = torch.randn(2, code, self.mean.numel()) * 0.01
        self.down, self.up = (nn.Parameter(weights.clone()) for weights in start)

    def solve(self, examples: Tensor) -> None:
        """Set the weights to the principal components. There is at most one per example."""
        rows = (examples - self.mean).flatten(1)
        if rows.shape[0] < rows.shape[1]:  # the smaller Gram matrix is much quicker
            values, vectors = torch.linalg.eigh((rows @ rows.T).double())
            vectors = vectors[:, values > 1e-7 * values[-1]].flip(1)[:, : len(self.down)]
            components = functional.normalize(vectors.T.float() @ rows)
        else:
            components = torch.linalg.svd(rows, full_matrices=False)[2][: len(self.down)]
        self.down = self.up = nn.Parameter(components.contiguous())

    def encode(self, pictures: Tensor) -> Tensor:
        return (pictures - self.mean).flatten(1) @ self.down.T

    def decode(self, codes: Tensor) -> Tensor:
        return (codes @ self.up).reshape(-1, *self.mean.shape[1:]) + self.mean


class Level(nn.Module):
    """One layer of the encoder, and its mirror in the decoder."""

    def __init__(
        self, down: nn.Conv2d | nn.Linear, settings: Settings, outermost: bool = False
    ) -> None:
        super().__init__()
        outputs, inputs = down.weight.shape[:2]
        dense = isinstance(down, nn.Linear)

        def finish(channels: int) -> nn.Sequential:
            norm = nn.BatchNorm1d if dense else nn.BatchNorm2d
            return nn.Sequential(
                norm(channels) if settings["batch_norm"] else nn.Identity(),
                ACTIVATIONS[settings["activation"]](),
                nn.Dropout(settings["dropout"]),
            )

        self.down, self.bias = down, nn.Parameter(torch.zeros(inputs))
        self.up = None if settings["tied"] else nn.Parameter(down.weight.detach().clone())
        self.after_down = nn.Identity() if dense else finish(outputs)
        self.after_up = nn.Identity() if outermost else finish(inputs)

    def encode(self, values: Tensor) -> Tensor:
        return self.after_down(self.down(values))

    def decode(self, values: Tensor) -> Tensor:
        weight = self.down.weight if self.up is None else self.up
        if isinstance(self.down, nn.Linear):
            return self.after_up(values @ weight + self.bias)
        return self.after_up(functional.conv_transpose2d(values, weight, self.bias, 2, 1))


class Convolutional(Autoencoder):
    def __init__(self, examples: Tensor, settings: Settings) -> None:
        super().__init__(examples)
        channels, height, width = examples.shape[1:]
        self.halvings, step = list[Level](), 1
        while not self.halvings or height * width > SMALLEST_GRID * step**2:
            wider = WIDTHS[min(len(self.halvings), len(WIDTHS) - 1)]
            self.halvings.append(Level(nn.Conv2d(channels, wider, 4, 2, 1), settings, step == 1))
            channels, step = wider, 2 * step
        self.padding = 0, -width % step, 0, -height % step
        self.grid = channels, -(-height // step), -(-width // step)
        flat = channels * self.grid[1] * self.grid[2]
        self.top = Level(nn.Linear(flat, settings["code"]), settings)
        self.levels = nn.ModuleList([*self.halvings, self.top])
        self.log_variance = (
            nn.Linear(flat, settings["code"]) if settings.model == "variational" else None
        )
        # A penalty means nothing on a code that can shrink while the decoder grows.
        bounded = settings.model in ("sparse", "contractive")
        self.bound = nn.Sigmoid() if bounded else nn.Identity()
        self.gain = 4 if bounded else 1  # a sigmoid's slope is a quarter
        # With nothing to prevent it, a sigmoid soon saturates and stops learning.
        self.softening = 0.1 if settings.model == "contractive" else 1.0
        self.rest = 0.5 if settings.model == "contractive" else 0.0
        if settings.model == "sparse":
            nn.init.constant_(self.top.down.bias, -2)  # type: ignore[arg-type]
        # Keeps the wide layer's steps as small as the others'.
        self.scale = (WIDTHS[0] * 16 / flat) ** 0.5

    def prepared(self, pictures: Tensor) -> Tensor:
        return functional.pad((pictures - self.mean) / self.spread, self.padding)

    def halved(self, pictures: Tensor) -> Tensor:
        """Run the convolutional levels, and return the flattened input of the top level."""
        values = self.prepared(pictures)
        for level in self.halvings:
            values = level.encode(values)
        return values.flatten(1) * self.scale

    def encode(self, pictures: Tensor) -> Tensor:
        return self.bound(self.softening * self.top.encode(self.halved(pictures)))

    def decode(self, codes: Tensor) -> Tensor:
        values = self.top.decode(self.gain * (codes - self.rest)).reshape(-1, *self.grid)
        for level in reversed(self.halvings):
            values = level.decode(values)
        change = values[..., : self.mean.shape[2], : self.mean.shape[3]] * 4 * self.spread
        return (change + self.mean.clamp(0.02, 0.98).logit()).sigmoid()
