"""Wraps a pixel model so that inspection runs it like the standard one, on pixels as features."""

import math
from collections.abc import Callable, Sequence

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn import functional

from inspector.detection.crop import CELL
from inspector.settings import PIXELS_PER_CELL, Settings
from inspector.training import devices, loop
from inspector.training.feature_cache import FeatureCache
from inspector.training.pixel_models import objectives
from inspector.training.pixel_models.networks import Autoencoder

EVEN_SHARE = 0.3  # of the mean error: what every place is allowed beyond its own usual error
MOST_MEASURED = 160  # pictures, for the usual error


class Front(nn.Module):
    """Replaces the backbone: BGR bytes (1, H, W, 3) -> the pixels of each cell."""

    def forward(self, crop: Tensor) -> Tensor:
        small = functional.avg_pool2d(crop.permute(0, 3, 1, 2).float(), CELL // PIXELS_PER_CELL)
        tones = (small / 255).sqrt()  # so that dark parts count
        return functional.pixel_unshuffle(tones, PIXELS_PER_CELL).permute(0, 2, 3, 1)


class Frame(nn.Module):
    """Converts between cells and the autoencoder's picture, which may be in polar coordinates."""

    def __init__(self, rows: int, columns: int, polar: bool) -> None:
        super().__init__()
        self.polar = polar
        height, width = rows * PIXELS_PER_CELL, columns * PIXELS_PER_CELL
        # Out to the corners, so that nothing goes uninspected.
        side = math.sqrt(height * width)
        radius, angle = _centres(round(0.6 * side), round(2 * side))
        radius, angle = (radius + 1) / math.sqrt(2), math.pi * angle
        self.unwrapping = nn.Buffer(
            torch.stack([radius * angle.cos(), radius * angle.sin()], -1)[None]
        )
        y, x = _centres(height, width)
        places = torch.atan2(y, x) / math.pi, math.sqrt(2) * torch.hypot(x, y) - 1
        self.wrapping = nn.Buffer(torch.stack(places, -1)[None])

    def picture(self, cells: Tensor) -> Tensor:
        upright = functional.pixel_shuffle(cells.permute(0, 3, 1, 2), PIXELS_PER_CELL)
        return _sample(upright, self.unwrapping) if self.polar else upright

    def upright(self, picture: Tensor) -> Tensor:
        return _sample(picture, self.wrapping) if self.polar else picture


def _centres(rows: int, columns: int) -> tuple[Tensor, ...]:
    """Return the y and x coordinates of each pixel's centre, from -1 to 1."""
    axes = ((2 * torch.arange(count) + 1) / count - 1 for count in (rows, columns))
    return torch.meshgrid(*axes, indexing="ij")


def _sample(pictures: Tensor, places: Tensor) -> Tensor:
    places = places.expand(len(pictures), -1, -1, -1)
    return functional.grid_sample(pictures, places, padding_mode="border", align_corners=False)


class PixelNetwork(nn.Module):
    """Cells -> the residual of each cell, the code, and the reconstruction as BGR from 0 to 255."""

    def __init__(
        self, frame: Frame, autoencoder: Autoencoder, error: Callable[[Tensor, Tensor], Tensor]
    ) -> None:
        super().__init__()
        self.frame, self.autoencoder, self._error = frame, autoencoder, error
        self.usual = nn.Buffer(torch.ones(1, device=autoencoder.mean.device))

    def errors(self, cells: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        codes = self.autoencoder.encode(pictures := self.frame.picture(cells))
        rebuilt = self.autoencoder.decode(codes)
        return (
            self.frame.upright(self._error(rebuilt, pictures)),
            codes,
            self.frame.upright(rebuilt),
        )

    def forward(self, cells: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        errors, codes, rebuilt = self.errors(cells)
        residual = functional.avg_pool2d(errors / self.usual, PIXELS_PER_CELL)[:, 0].sqrt()
        return residual, codes, 255 * rebuilt.clamp(0, 1).square().permute(0, 2, 3, 1)


def train_pixels(
    cache: FeatureCache,
    fitted: Sequence[int],
    validation: Sequence[int],
    settings: Settings,
    fit_settings: loop.FitSettings,
    random: Generator,
) -> PixelNetwork:
    """Train a pixel model. `fitted` and `validation` are indices into the cache."""
    device = devices.device()
    frame = Frame(cache.shape[0], cache.shape[1], settings["polar"]).to(device)

    def cells(places: Sequence[int]) -> Tensor:
        return torch.from_numpy(np.stack([cache[place] for place in places])).to(device).float()

    material = objectives.TrainingPictures(
        lambda places: frame.picture(cells(places)), fitted, validation
    )
    network = PixelNetwork(
        frame,
        objectives.train(material, settings, fit_settings, random),
        objectives.error_of(settings),
    )
    # Edges and glints are never rebuilt well, and would otherwise outweigh any defect.
    measured = random.permutation(fitted)[:MOST_MEASURED].tolist()
    with torch.no_grad():
        usual = sum(network.errors(cells([place]))[0] for place in measured) / len(measured)
        usual = functional.avg_pool2d(usual, 3, 1, 1, count_include_pad=False)  # type: ignore[arg-type]
    network.usual = nn.Buffer(usual + EVEN_SHARE * usual.mean() + 1e-9)
    return network.eval()
