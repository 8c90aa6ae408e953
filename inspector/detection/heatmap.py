"""The heatmap: from one value per cell to a score, a full-size map and defect regions."""

from dataclasses import dataclass
from functools import reduce

import cv2
import numpy as np

from inspector.detection.geometry import rescale, sample
from inspector.detection.parameters import ScoreParameters
from inspector.photos import Array, Size, limited, size_of

LONGEST_WARP = 1200  # pixels
UPSAMPLING = 4  # smooth steps between cells, before the plain stretch to the photo's size


def smooth(residual: Array, weight: Array, parameters: ScoreParameters) -> Array:
    """Blur the cell residuals lightly, subtract some of their median, and mask them to the part."""
    total, share = (
        cv2.GaussianBlur(c, (3, 3), parameters.blur) for c in (residual * weight, weight)
    )
    blurred = total / (share + 1e-3)  # so that a thin tip is not blurred away
    # A part seen from a slightly new side is a little off everywhere, but a defect is local.
    overall = np.median(residual[weight >= weight.max() / 2])
    return np.asarray(weight * np.maximum(blurred - parameters.median_discount * overall, 0))


def score_of(cells: Array, parameters: ScoreParameters) -> float:
    """Return the score: the mean of the worst cells."""
    return float(np.sort(cells, axis=None)[-parameters.worst_cells :].mean())


@dataclass(frozen=True)
class Region:
    """A defect, in the photo's own pixels."""

    x: int
    y: int
    width: int
    height: int
    area: int
    peak: float


@dataclass(frozen=True)
class Heatmap:
    """A residual map in a form small enough to keep for thousands of photos."""

    cells: Array  # (rows, columns), on the score's scale
    to_photo: tuple[Array, ...]  # from the cells of each tile
    photo_size: Size

    def worst_place(self) -> tuple[float, float]:
        """Return x and y of the worst cell, in shares of the aligned part's width and height."""
        rows, columns = self.cells.shape[0] // len(self.to_photo), self.cells.shape[1]
        y, x = divmod(int(self.cells.argmax()), columns)
        return (x + 0.5) / columns, (y % rows + 0.5) / rows

    def render(self, size: Size | None = None) -> Array:
        """Draw the map as float32, at `size` or else at the size of the photo."""
        size = size or self.photo_size
        if max(size) > LONGEST_WARP:  # it has no finer detail, and a stretch is much quicker
            return cv2.resize(self.render(limited(size, LONGEST_WARP)), size)

        def place(tile: Array, to_photo: Array) -> Array:
            fine = cv2.resize(
                tile, None, fx=UPSAMPLING, fy=UPSAMPLING, interpolation=cv2.INTER_CUBIC
            )
            to_map = (
                rescale(self.photo_size, size) @ to_photo @ rescale(size_of(fine), size_of(tile))
            )
            return sample(np.maximum(fine, 0), np.linalg.inv(to_map), size)

        return reduce(
            np.maximum, map(place, np.split(self.cells, len(self.to_photo)), self.to_photo)
        )


def defect_mask(residual_map: Array, threshold: float) -> Array:
    """Return a uint8 mask, never empty, of where a rejected part's map is over the threshold."""
    return np.asarray(residual_map >= min(threshold, 0.99 * residual_map.max())).view(np.uint8)


def regions_of(residual_map: Array, threshold: float) -> tuple[Region, ...]:
    """Find a rejected part's defect regions, the worst first."""
    rows = np.flatnonzero(defect_mask(residual_map.max(axis=1), threshold))
    band, top = residual_map[rows[0] : rows[-1] + 1], int(rows[0])
    mask, regions = defect_mask(band, threshold), []
    # Filling each from a point of its outline is far quicker than labelling every pixel.
    for outline in cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]:
        x, y = seed = outline[0, 0].tolist()
        if mask[y, x]:  # or else it is a second outline of a region that is done
            area, _, _, (x, y, width, height) = cv2.floodFill(mask, None, seed, [2], flags=8)
            box = np.s_[y : y + height, x : x + width]
            peak = cv2.minMaxLoc(band[box], own := mask[box] & 2)[1]
            mask[box] ^= own
            regions.append(Region(x, top + y, width, height, area, peak))
    return tuple(sorted(regions, key=lambda region: -region.peak))
