"""Measures the scene autoencoder's residual, once inside the part and once on the background.

The residual is log(seen / expected), so a change of light adds the same amount everywhere.
"""

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from inspector.detection.geometry import grow
from inspector.detection.parameters import ResidualParameters
from inspector.detection.scene import Scene
from inspector.photos import Array, Size, size_of

PLANE_TERMS, SURFACE_TERMS = 3, 6
THIRDS = np.full(3, 1 / 3, np.float32)  # a product with it is the mean of the channels


@cache
def _terms(size: Size) -> Array:
    """Return the terms (H * W, 6): 1, x, y and their products. x and y run from -1 to 1."""
    x, y = np.meshgrid(*(np.linspace(-1, 1, side, dtype=np.float32) for side in size))
    terms = [np.ones_like(x), x, y, x * x - 1 / 3, x * y, y * y - 1 / 3]
    return np.stack(terms, axis=-1).reshape(-1, SURFACE_TERMS)


def gain_of(surface: Array, size: Size) -> Array:
    """Turn a fitted surface (6, 3) into the gain on each pixel (H, W, 3)."""
    logs = np.clip(_terms(size) @ surface.astype(np.float32), -3, 3)
    gain: Array = np.exp(logs).reshape(size[1], size[0], 3)
    return gain


def _upper_median(values: Array) -> Array:
    """Return the upper median along the last axis, in a third of the time of `np.median`."""
    half = values.shape[-1] // 2
    return np.partition(values, half)[..., half]


@cache
def _penalty(ridge: tuple[float, ...]) -> Array:
    return np.diag(np.array(ridge, np.float32))


def _solve(terms: Array, values: Array, weights: Array, ridge: tuple[float, ...]) -> Array:
    """Solve weighted least squares with a ridge penalty."""
    weighted = terms * (weights / weights.sum())
    penalty = _penalty(ridge[: len(terms)])
    return np.linalg.solve(weighted @ terms.T + penalty, weighted @ values.T)


def _fit(
    terms: Array, seen: Array, expected: Array, parameters: ResidualParameters
) -> tuple[Array, Array]:
    """Fit log(seen / expected), robust to defects and debris.

    Return the coefficients (terms, 3) and each pixel's weight.
    """
    logs = np.log(np.maximum(seen, 0.25) / np.maximum(expected, 0.25))
    # The ratio of two dark values is mostly rounding, and a clipped value hides its rise.
    level = THIRDS @ expected
    trust = level / (level + 4 * parameters.black)
    trust[seen.max(axis=0) > parameters.clipped] *= 0.02
    trust += 1e-6
    fitted = _upper_median(logs)[:, None]
    for _ in range(4):
        distance = np.abs(logs - fitted).sum(axis=0)
        weights = trust / (1 + (distance / (2 * _upper_median(distance) + 0.02)) ** 2) ** 2
        coefficients = _solve(terms, logs, weights, parameters.ridge)
        fitted = coefficients.T @ terms
    return coefficients, weights


def _pixels(mask: Array, most: int) -> Array:
    indices = np.flatnonzero(mask.view(bool))
    return indices[:: 1 + len(indices) // most]


@dataclass(frozen=True)
class Residuals:
    part: Array  # (3, 3): level, x and y gradients about the part's centre, per channel
    background: Array | None  # (6, 3): a smooth surface; None where no background is in view
    onto_part: Array  # (3, 6): turns a surface into the plane that it makes on the part
    background_follows_light: bool  # False where it is pure black, clipped or absent
    debris: float  # the strongest local mark on the background, in square roots of grey levels
    clipped: float  # the share of the part that is white and should not be


def measure(scene: Scene, parameters: ResidualParameters) -> Residuals:
    size = size_of(scene.seen)
    pictures = [cv2.GaussianBlur(p, (5, 5), parameters.blur) for p in (scene.seen, scene.expected)]

    def at(pixels: Array) -> list[Array]:
        """Return the terms, seen and expected values, with a column per pixel (the fastest way)."""
        tables = _terms(size), *(picture.reshape(-1, 3) for picture in pictures)
        return [np.ascontiguousarray(table.take(pixels, axis=0).T) for table in tables]

    solid = (scene.mask > 0.5).view(np.uint8)
    sides = (_pixels(side, parameters.most_pixels) for side in (grow(solid, -1), solid, solid | 1))
    terms, seen, expected = at(
        next(pixels for pixels in sides if len(pixels) >= parameters.fewest_pixels)
    )
    plane = terms[:PLANE_TERMS].copy()
    plane[1:] -= plane[1:].mean(axis=1, keepdims=True)
    part, weights = _fit(plane, seen, expected, parameters)
    onto_part = _solve(plane, terms, weights, parameters.ridge)
    white = np.count_nonzero(seen.min(axis=0) > parameters.clipped)
    clipped = (white - np.count_nonzero(expected.min(axis=0) > 0.9 * parameters.clipped)) / len(
        weights
    )

    clear = 1 - grow(solid, parameters.shadow)
    if len(outside := _pixels(clear, parameters.most_pixels)) < parameters.fewest_pixels:
        return Residuals(part, None, onto_part, False, 0.0, clipped)
    terms, seen, expected = at(outside)
    background, _ = _fit(terms, seen, expected, parameters)
    follows = (expected.max(axis=0) > parameters.black) & (seen.min(axis=0) < parameters.clipped)
    debris = _debris(pictures[0] / gain_of(background, size), pictures[1], clear)
    return Residuals(part, background, onto_part, follows.mean() > 0.25, debris, clipped)


def _debris(seen: Array, expected: Array, clear: Array) -> float:
    marks = cv2.transform(cv2.absdiff(np.sqrt(seen), np.sqrt(expected)), THIRDS[None])
    # A top-hat filter keeps small marks, which are debris, and drops broad ones such as shadows.
    marks = cv2.morphologyEx(marks, cv2.MORPH_TOPHAT, np.ones((11, 11), np.uint8))
    return float((marks * clear).max())
