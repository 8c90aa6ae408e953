"""What a person has told the inspection to overlook: zones on the part, and small defects."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import cv2
import numpy as np

from inspector.detection.geometry import apply, fill, grow
from inspector.detection.parameters import IgnoreParameters
from inspector.photos import Array, Size

# `ignore` is never judged. `part` and `background` correct the outline that training finds.
Kind = Literal["ignore", "part", "background"]


@dataclass(frozen=True)
class Zone:
    """A polygon drawn on one of the project's photos. Each version finds it on the part."""

    kind: Kind
    photo: str  # the photo's id
    points: tuple[tuple[float, float], ...]  # x and y, in that photo's pixels


@dataclass(frozen=True)
class IgnoreRules:
    ignored: tuple[Array, ...] = ()  # polygons (N, 2), in the cells of one tile
    smallest_area: int = 0  # pixels of a training photo


def to_cells(zone: Zone, placements: Sequence[Array], grid: Size) -> Array:
    """Convert a zone to the cells of the tile it was drawn on, by its photo's `placements`."""
    polygons = [apply(np.linalg.inv(matrix), np.array(zone.points)) for matrix in placements]
    return min(polygons, key=lambda p: float(np.linalg.norm(p.mean(axis=0) / grid - 0.5)))


def inspected_cells(
    ignored: Sequence[Array], grid: Size, tiles: int, parameters: IgnoreParameters
) -> Array:
    """Return a mask (rows, columns): 0 on cells that see an ignored polygon, and 1 elsewhere."""
    fine = np.zeros((grid[1] * parameters.samples, grid[0] * parameters.samples), np.float32)
    fill(fine, [(polygon + 0.5) * parameters.samples - 0.5 for polygon in ignored], 1)
    covered = cv2.resize(grow(fine, parameters.spill), grid, interpolation=cv2.INTER_AREA)
    return np.tile(covered < 0.1, (tiles, 1)).astype(np.float32)


def without_small(cells: Array, fewest: int, parameters: IgnoreParameters) -> Array:
    """Remove small defects by an area opening: lower each peak until it spans `fewest` cells."""
    if fewest <= 1:
        return cells
    highest = np.sort(cells, axis=None)[::-1][: 2 * fewest + parameters.levels_beyond]
    opened = np.minimum(cells, highest[-1])
    for level in highest[-2::-1] if fewest <= cells.size else ():
        _, labels, stats, _ = cv2.connectedComponentsWithStats((cells >= level).view(np.uint8))
        opened[(stats[:, cv2.CC_STAT_AREA] >= fewest)[labels] & (labels > 0)] = level
    return opened
