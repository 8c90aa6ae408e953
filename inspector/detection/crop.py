"""Cuts the aligned part out of the photo, at the size that the backbone reads."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from inspector.detection.geometry import rescale, sample
from inspector.photos import Array, Size, halve_towards, size_of

CELL = 14  # crop pixels on a side for each feature


@dataclass(frozen=True)
class CropArea:
    """The rectangle of the template that is inspected."""

    to_template: Array  # from the crop's pixels
    grid: Size  # cells
    reached: Array | None = None  # (rows, columns): 0 in corners that no good part comes near

    @property
    def size(self) -> Size:
        return self.grid[0] * CELL, self.grid[1] * CELL

    @property
    def inspected(self) -> Array:
        """uint8 (rows, columns): 1 on the cells that the backbone reads."""
        if self.reached is None:
            return np.ones(self.grid[::-1], np.uint8)
        return self.reached.astype(np.uint8)

    @cached_property
    def cover(self) -> Array:
        """The mask `inspected`, enlarged to the crop's pixels."""
        return cv2.resize(self.inspected, self.size, interpolation=cv2.INTER_NEAREST)


def reduced(photo: Array, to_photo: Array, oversampling: int) -> Array:
    """Halve the photo for as long as it has finer pixels than the crop needs."""
    step = max(1.0, min(map(cv2.norm, to_photo[:2, :2].T)) / oversampling * 1.25)
    width, height = size_of(photo)
    return halve_towards(photo, (round(width / step), round(height / step)))


def cut(photo: Array, to_photo: Array, size: Size, oversampling: int) -> Array:
    """Cut out a crop of `size`. `to_photo` maps the crop's pixels into the photo."""
    fine = size[0] * oversampling, size[1] * oversampling
    source = reduced(photo, to_photo, oversampling)
    to_source = rescale(size_of(photo), size_of(source)) @ to_photo @ rescale(fine, size)
    return cv2.resize(sample(source, to_source, fine, True), size, interpolation=cv2.INTER_AREA)
