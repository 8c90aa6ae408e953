"""Affine maps between pixel grids, as 3x3 matrices on (x, y, 1), and operations on masks."""

from collections.abc import Sequence

import cv2
import numpy as np

from inspector.photos import Array, Size


def rigid(angle: float, x: float, y: float) -> Array:
    """Return the matrix that turns by `angle` radians about the origin, then moves by (x, y)."""
    cos, sin = np.cos(angle), np.sin(angle)
    return np.array([[cos, -sin, x], [sin, cos, y], [0, 0, 1]])


def rescale(source: tuple[float, float], target: tuple[float, float]) -> Array:
    """Return the matrix from a picture's pixels to those of the same picture resized."""
    x, y = target[0] / source[0], target[1] / source[1]
    return np.array([[x, 0, (x - 1) / 2], [0, y, (y - 1) / 2], [0, 0, 1]])


def zoom_about(centre: tuple[float, float], zoom: float) -> Array:
    return rigid(0, *centre) @ np.diag([zoom, zoom, 1]) @ rigid(0, -centre[0], -centre[1])


def apply(matrix: Array, points: Array) -> Array:
    """Transform points (N, 2) with the matrix."""
    return points @ matrix[:2, :2].T + matrix[:2, 2]


def angle_of(matrix: Array) -> float:
    return float(np.arctan2(matrix[1, 0] - matrix[0, 1], matrix[0, 0] + matrix[1, 1]))


def zoom_of(matrix: Array) -> float:
    return float(np.sqrt(abs(np.linalg.det(matrix[:2, :2]))))


def sample(picture: Array, to_picture: Array, size: Size, repeat_edge: bool = False) -> Array:
    """Warp the picture to `size`, taking each pixel from where `to_picture` maps it; 0 outside."""
    return cv2.warpAffine(
        picture,
        to_picture[:2],
        size,
        flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
        borderMode=cv2.BORDER_REPLICATE if repeat_edge else cv2.BORDER_CONSTANT,
    )


def grow(mask: Array, pixels: int) -> Array:
    """Widen a mask, or narrow it when `pixels` is negative."""
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * abs(pixels) + 1,) * 2)
    return (cv2.dilate if pixels > 0 else cv2.erode)(mask, disc)


def fill(mask: Array, polygons: Sequence[Array], value: float) -> Array:
    """Paint each polygon (N, 2) on the mask, in place. Overlaps do not cancel."""
    for polygon in polygons:
        cv2.fillPoly(mask, [np.round(polygon * 16).astype(np.int32)], value, shift=4)
    return mask


def hull(mask: Array) -> Array:
    """Return the convex hull of a float32 mask: the mask with its holes and notches filled."""
    filled = np.zeros_like(mask)
    if (points := cv2.findNonZero((mask > 0.5).view(np.uint8))) is not None:
        cv2.fillConvexPoly(filled, cv2.convexHull(points), 1)
    return filled


def drop_specks(mask: Array, share: float) -> Array:
    """Remove the pieces of a uint8 mask that are smaller than `share` of its largest piece."""
    count, labels, stats, _ = cv2.connectedComponentsWithStats(mask)
    if count <= 2:
        return mask
    areas = stats[:, cv2.CC_STAT_AREA] * (np.arange(count) > 0)
    kept: Array = (areas >= share * areas.max()).astype(np.uint8)[labels]
    return kept


def size_with_area(size: tuple[float, float], area: float, smallest_side: int) -> Size:
    """Return a size in whole numbers, with the proportions of `size` and about this `area`."""
    scale = max(np.sqrt(area / (size[0] * size[1])), smallest_side / min(size))
    return round(size[0] * scale), round(size[1] * scale)
