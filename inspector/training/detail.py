"""The detail autoencoder: rebuilds the features of a good part, and fails on anything else."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn import functional

from inspector.photos import Array
from inspector.training import devices, loop
from inspector.training.feature_cache import FeatureCache
from inspector.training.optimiser import LearningRates

WIDTH = 192
BATCH, HALVES = 8, 2
RATES = LearningRates(adam=0.01, muon=0.04)
PASTED, LARGEST_PASTE = 9, 5  # rectangles for every 400 cells, and their side in cells
BACKGROUND_IMPORTANCE = 0.2  # in the loss, where the part has 1
MOST_CHECKED = 16  # validation photos that choose when to stop
MOST_MEASURED = 64  # photos that show each cell's usual residual
PRIOR_PHOTOS = 2  # photos' worth of the part's usual residual that each cell starts from


def on_grid(layer: nn.Module, values: Tensor) -> Tensor:
    """Apply a layer that wants channels first to values (N, rows, columns, channels)."""
    result: Tensor = layer(values.permute(0, 3, 1, 2)).permute(0, 2, 3, 1)
    return result


class Block(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.neighbours = nn.Conv2d(WIDTH, WIDTH, 3, padding=1, groups=WIDTH)
        self.mix = nn.Sequential(
            nn.Linear(WIDTH, 2 * WIDTH), nn.GELU(), nn.Linear(2 * WIDTH, WIDTH)
        )

    def forward(self, values: Tensor) -> Tensor:
        result: Tensor = values + self.mix(on_grid(self.neighbours, values))
        return result


class DetailNetwork(nn.Module):
    """Features (N, rows, columns, channels) -> the residual and the code of each cell."""

    def __init__(self, mean: Tensor, rows: int, columns: int) -> None:
        super().__init__()
        self.mean = nn.Buffer(mean)
        self.allowance = nn.Buffer(torch.zeros(rows, columns), persistent=False)
        self.encode = nn.Linear(len(mean), WIDTH)
        self.place = nn.Parameter(torch.zeros(rows, columns, WIDTH))
        self.first = Block()
        self.down = nn.Linear(4 * WIDTH, WIDTH)
        self.coarse = nn.Sequential(Block(), Block())
        self.whole = nn.Sequential(nn.Linear(WIDTH, WIDTH), nn.GELU(), nn.Linear(WIDTH, WIDTH))
        self.up = nn.Upsample(scale_factor=2)
        self.decode = nn.Sequential(Block(), nn.Linear(WIDTH, len(mean)))

    def rebuild(self, centred: Tensor, dropout: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """Rebuild mean-centred features. Return the reconstruction and the encoder's output."""
        rows, columns = self.place.shape[:2]
        fine = self.encode(centred)
        fine = fine + self.place.to(fine.dtype)
        fine = self.first(fine if dropout is None else fine * dropout)
        even = functional.pad(fine, (0, 0, 0, columns % 2, 0, rows % 2))
        fours = even.reshape(-1, even.shape[1] // 2, 2, even.shape[2] // 2, 2 * WIDTH)
        coarse = self.coarse(self.down(fours.transpose(2, 3).flatten(3)))
        coarse = coarse + self.whole(coarse.mean((1, 2), keepdim=True))
        return self.decode(fine + on_grid(self.up, coarse)[:, :rows, :columns]), fine

    def forward(self, features: Tensor) -> tuple[Tensor, Tensor]:
        rebuilt, code = self.rebuild(centred := features - self.mean)
        return ((rebuilt - centred).square().sum(-1) - self.allowance).relu().sqrt(), code


def train_detail(
    cache: FeatureCache,
    weights: Sequence[Array],
    fitted: Sequence[int],
    validation: Sequence[int],
    fit_settings: loop.FitSettings,
    random: Generator,
) -> DetailNetwork:
    """Train the detail autoencoder.

    `fitted` and `validation` are indices into the cache and into `weights`, which mark the part.
    """
    device = devices.device()

    def load(places: Sequence[int]) -> Tensor:
        return torch.from_numpy(np.stack([cache[place] for place in places])).to(device).float()

    def on_part(places: Sequence[int]) -> Tensor:
        return torch.from_numpy(np.stack([weights[place] for place in places])).to(device)

    def importance(places: Sequence[int]) -> Tensor:
        return on_part(places).clamp(min=BACKGROUND_IMPORTANCE)

    mean = torch.stack([load([place]).mean((0, 1, 2)) for place in fitted[:200]]).mean(0)
    network = DetailNetwork(mean, cache.shape[0], cache.shape[1]).to(device)
    rate = fit_settings.option("dropout")
    # Drawing a mask for each step would take a tenth of its time, so we slice one long mask.
    cells = BATCH // HALVES * cache.shape[0] * cache.shape[1] * WIDTH
    masks = ((torch.rand(2 * cells) >= rate) / (1 - rate)).to(device, loop.low_precision())

    def half_loss(random: Generator) -> Tensor:
        places, start = random.choice(fitted, BATCH // HALVES).tolist(), random.integers(cells)
        clean = (load(places) - mean).to(masks.dtype)
        dropout = masks[start : start + cells].view(*clean.shape[:3], WIDTH)
        with loop.mixed_precision():
            rebuilt, _ = network.rebuild(_corrupt(random, clean), dropout)
        errors = (rebuilt - clean).square().mean(-1).float() * importance(places)
        # Rare looks of a good part would otherwise be learned last, and be taken for defects.
        return (errors * (errors / errors.mean()).detach()).mean()

    def validation_loss() -> float:
        errors = [
            network(load([place]))[0].square() * importance([place]) / len(mean)
            for place in validation[:MOST_CHECKED]
        ]
        return float(torch.stack([e.square().mean() / e.mean() for e in errors]).log().mean().exp())

    halves = [partial(half_loss, own) for own in random.spawn(HALVES)]
    loop.fit(network, halves, RATES, fit_settings, validation_loss)
    measured = random.permutation(fitted)[:MOST_MEASURED].tolist()
    with torch.no_grad(), loop.mixed_precision():
        residuals = torch.cat([network(load([place]))[0].float() for place in measured])
    network.allowance.copy_(allowance(residuals, on_part(measured)))
    return network


def allowance(residuals: Tensor, weights: Tensor) -> Tensor:
    """Return how far each cell's squared residual lies above the part's usual one in good photos.

    It is subtracted, because a grainy place is never rebuilt well and would hide a small defect on
    a smooth one. It is scaled by the share of the residuals' variance that the position explains.
    Both arguments are (N, rows, columns).
    """
    weights = weights + 1e-3
    overall = (residuals * weights).sum() / weights.sum()
    usual = ((residuals * weights).sum(0) + PRIOR_PHOTOS * overall) / (
        weights.sum(0) + PRIOR_PHOTOS
    )
    left, whole = ((weights * (residuals - centre).square()).sum() for centre in (usual, overall))
    return (1 - left / (whole + 1e-9)).clamp(min=0) * (usual.square() - overall.square())


def _corrupt(random: Generator, clean: Tensor) -> Tensor:
    """Paste rectangles from another grid into each grid, so that copying the input fails.

    Half come from the same place, which teaches that a printed label must match its variant.
    """
    count, rows, columns = clean.shape[:3]
    pastes = max(1, round(PASTED * rows * columns / 400))
    largest = min(LARGEST_PASTE, rows), min(LARGEST_PASTE, columns)
    sides = random.integers(1, np.add(largest, 1), (count, pastes, 2))
    corners = random.integers(0, (rows, columns) - sides + 1, (2, count, pastes, 2))
    corners[1, :, ::2] = corners[0, :, ::2]
    corrupted = clean.clone()
    for index, boxes in enumerate(np.concatenate([sides, *corners], axis=-1).tolist()):
        for height, width, y, x, from_y, from_x in boxes:
            patch = clean[index - 1, from_y : from_y + height, from_x : from_x + width]
            corrupted[index, y : y + height, x : x + width] = patch
    return corrupted
