"""Measures the scene autoencoder's residual, once inside the part and once on the background.

The residual is log(seen / expected), so a change of light adds the same amount everywhere.
"""

from dataclasses import dataclass
from functools import cache, reduce

import cv2
import numpy as np

from inspector.detection.geometry import grow
from inspector.detection.scene import Scene
from inspector.photos import Array, Size, size_of

SMOOTHING = 1.0  # thumbnail pixels; the reconstruction has no fine detail to compare
SHADOW = 3  # thumbnail pixels around the part that belong to neither side
BLACK, CLIPPED = 2.5, 250.0  # grey levels beyond which a pixel does not follow the light
FEWEST_PIXELS = 24
MOST_PIXELS = 1200  # fitted on each side; more only costs time
PLANE_TERMS, SURFACE_TERMS = 3, 6
ONES = np.ones(3, np.float32)  # a product with it sums the channels, far faster than sum does
STIFFNESS = np.array([0, 1e-4, 1e-4, 2e-3, 2e-3, 2e-3])  # holds terms the pixels cannot fix at 0


@cache
def _terms(size: Size) -> Array:
    """(H * W, 6): 1, x, y and their products, with x and y from -1 to 1 across the frame."""
    x, y = np.meshgrid(*(np.linspace(-1, 1, side, dtype=np.float32) for side in size))
    terms = [np.ones_like(x), x, y, x * x - 1 / 3, x * y, y * y - 1 / 3]
    return np.stack(terms, axis=-1).reshape(-1, SURFACE_TERMS)


def gain_of(surface: Array, size: Size) -> Array:
    """(H, W, 3): the factor on each pixel that a fitted surface (6, 3) stands for."""
    logs = np.clip(_terms(size) @ surface.astype(np.float32), -3, 3)
    gain: Array = np.exp(logs).reshape(size[1], size[0], 3)
    return gain


def middle(values: Array) -> Array:
    """The upper median along the first axis, in a third of the time of numpy's."""
    return np.partition(values, len(values) // 2, axis=0)[len(values) // 2]


def _solve(terms: Array, values: Array, weights: Array) -> Array:
    weighted = terms.T * (weights / weights.sum())
    stiffness = np.diag(STIFFNESS[: terms.shape[1]])
    return np.linalg.solve(weighted @ terms + stiffness, weighted @ values)


def _fit_robustly(terms: Array, values: Array, trust: Array) -> tuple[Array, Array]:
    """Coefficients (terms, 3) that defects and debris do not pull, and each pixel's weight."""
    errors = values - middle(values)
    for _ in range(4):
        distance = np.abs(errors) @ ONES
        weights = trust / (1 + (distance / (2 * middle(distance) + 0.02)) ** 2) ** 2
        coefficients = _solve(terms, values, weights)
        errors = values - terms @ coefficients
    return coefficients, weights


def _highest(pixels: Array) -> Array:
    return reduce(np.maximum, pixels.T)


def _lowest(pixels: Array) -> Array:
    return reduce(np.minimum, pixels.T)


def _pixels(mask: Array) -> Array:
    indices = np.flatnonzero(mask)
    return indices[:: 1 + len(indices) // MOST_PIXELS]


@dataclass(frozen=True)
class Residuals:
    part: Array  # (3, 3): level, slope in x and slope in y about the part's centre, per channel
    background: Array | None  # (6, 3): a smooth surface; None where no background is in view
    onto_part: Array  # (3, 6): turns a surface into the plane that it makes on the part
    background_follows_light: bool  # False where it is pure black, clipped or absent
    debris: float  # the strongest local mark on the background, in square roots of grey levels
    clipped: float  # the share of the part that is white and should not be


def measure(scene: Scene) -> Residuals:
    size = size_of(scene.seen)
    seen, expected = (cv2.GaussianBlur(p, (5, 5), SMOOTHING) for p in (scene.seen, scene.expected))
    seen_values, expected_values = seen.reshape(-1, 3), expected.reshape(-1, 3)

    def fit(pixels: Array, terms: Array) -> tuple[Array, Array]:
        values, usual = seen_values[pixels], expected_values[pixels]
        logs = np.log(np.maximum(values, 0.25) / np.maximum(usual, 0.25))
        level = usual @ ONES / 3
        # The ratio of two dark values is mostly rounding, and a clipped value hides its rise.
        trust = level / (level + 4 * BLACK) * np.where(_highest(values) > CLIPPED, 0.02, 1)
        return _fit_robustly(terms, logs, trust + 1e-6)

    solid = (scene.mask > 0.5).view(np.uint8)
    inside = next(
        (pixels for m in (grow(solid, -1), solid) if len(pixels := _pixels(m)) >= FEWEST_PIXELS),
        _pixels(np.ones_like(solid)),
    )
    terms = _terms(size)[inside]
    plane = terms[:, :PLANE_TERMS] - terms[:, :PLANE_TERMS].mean(axis=0) * (0, 1, 1)
    part, weights = fit(inside, plane)
    onto_part = _solve(plane, terms, weights)
    white = (_lowest(seen_values[inside]) > CLIPPED).mean()
    clipped = float(white - (_lowest(expected_values[inside]) > 0.9 * CLIPPED).mean())

    clear = 1 - grow(solid, SHADOW)
    outside = _pixels(clear)
    if len(outside) < FEWEST_PIXELS:
        return Residuals(part, None, onto_part, False, 0.0, clipped)
    terms = _terms(size)[outside]
    background, _ = fit(outside, terms)
    follows = (_highest(expected_values[outside]) > BLACK) & (
        _lowest(seen_values[outside]) < CLIPPED
    )
    marks = np.abs(np.sqrt(seen / gain_of(background, size)) - np.sqrt(expected)) @ np.full(
        3, 1 / 3, np.float32
    )
    # What is left of a mark after an opening is broad, like a shadow; debris is what goes.
    marks = cv2.morphologyEx(marks, cv2.MORPH_TOPHAT, np.ones((11, 11), np.uint8))
    debris = float((marks * clear).max())
    return Residuals(part, background, onto_part, follows.mean() > 0.25, debris, clipped)
