"""Separates part from background in good photos, as targets for the scene autoencoder."""

from collections.abc import Sequence

import cv2
import numpy as np

from inspector.detection.geometry import drop_specks, grow
from inspector.detection.parameters import MaskParameters
from inspector.photos import Array, size_of

# What is taken for background is never inspected, so it must pass every one of these tests.
SMALLEST_BACKGROUND = 0.12  # of the frame
SMALLEST_PART = 0.002  # of the frame
LEAST_BORDER = 0.55  # the share of the frame's border that it covers
LEAST_DISTANCE = 0.56  # from the part's mean feature, in lengths of one feature
MOST_SHARED_COLOUR = 0.45  # the overlap of its colour histogram with the part's
BUSIEST = 2.0  # its fine contrast over the part's
EDGE = 4  # the least fine contrast of an edge, in stretched grey levels
UNCERTAIN_CELLS = 0.6  # cells on each side of the coarse outline that colour decides


def part_likelihoods(features: Sequence[Array]) -> Array | None:
    """Score each cell (photos, rows, columns), positive on the part. None without a background.

    The score is the first principal component of the features: the direction that varies most
    across the photos is the one from background to part.
    """
    grids = np.stack(features)
    points = grids.reshape(-1, grids.shape[-1])
    points = points - points.mean(axis=0)
    values = (points @ np.linalg.eigh(points.T @ points)[1][:, -1]).reshape(grids.shape[:3])
    border = np.ones(values.shape[1:], bool)
    border[1:-1, 1:-1] = False
    if values[:, border].mean() > 0:
        values = -values
    levels = cv2.normalize(values.reshape(1, -1), np.empty(0), 0, 255, cv2.NORM_MINMAX, cv2.CV_8U)
    part = cv2.threshold(levels, 0, 1, cv2.THRESH_OTSU)[1].reshape(values.shape).astype(bool)
    if part.all() or not part.any():
        return None
    high, low = values[part].mean(), values[~part].mean()
    if (
        high - low < LEAST_DISTANCE * np.sqrt(grids.shape[-1])
        or 1 - part.mean() < SMALLEST_BACKGROUND
        or 1 - part[:, border].mean() < LEAST_BORDER
    ):
        return None
    return np.asarray((2 * values - high - low) / (high - low))


def part_mask(picture: Array, likelihood: Array) -> Array:
    """Refine the coarse outline to the colour edge. Return a float32 mask of the picture's size."""
    size = size_of(picture)
    smooth = cv2.resize(likelihood, size, interpolation=cv2.INTER_CUBIC)
    coarse = drop_specks((smooth > 0).view(np.uint8), MaskParameters.speck)
    if coarse.all() or not coarse.any():
        return coarse.astype(np.float32)
    margin = round(UNCERTAIN_CELLS * size[0] / likelihood.shape[1])
    # Features spill over a part's edge onto its shadow, so colour is learned from well inside.
    depth = cv2.distanceTransform(coarse, cv2.DIST_L2, 3)
    labels = np.where(grow(coarse, 2 * margin), cv2.GC_PR_BGD, cv2.GC_BGD).astype(np.uint8)
    labels[depth > min(1.5 * margin, depth.max() / 2)] = cv2.GC_PR_FGD
    labels[depth > 3 * margin] = cv2.GC_FGD
    if not (labels == cv2.GC_BGD).any():
        labels[coarse == 0] = cv2.GC_BGD
    tones, far = _tones(picture), labels == cv2.GC_BGD
    cv2.setRNGSeed(0)
    models = np.zeros((1, 65)), np.zeros((1, 65))
    cv2.grabCut(tones, labels, (0, 0, 0, 0), *models, 2, cv2.GC_INIT_WITH_MASK)
    by_colour = np.isin(labels, (cv2.GC_FGD, cv2.GC_PR_FGD))
    # Pins and glass have other colours than the core, but unlike a shadow they have edges.
    contrast = _fine_contrast(tones)
    edges = (contrast > max(EDGE, 2 * np.quantile(contrast[far], 0.95))) & (coarse > 0)
    closed = grow(grow((by_colour | edges).view(np.uint8), margin // 4 + 1), -(margin // 4 + 1))
    contours, _ = cv2.findContours(closed, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    holes = cv2.drawContours(np.zeros_like(closed), contours, -1, 1, cv2.FILLED) & coarse
    fine = drop_specks(closed | holes, MaskParameters.speck)
    # Colour cannot outline a part that looks like its background.
    return (fine if fine.sum() > 0.2 * coarse.sum() else coarse).astype(np.float32)


def shows_background(pictures: Sequence[Array], masks: Sequence[Array]) -> bool:
    """Whether what lies outside the masks looks like background, not like more of the part."""
    shared, busy = [], []
    for picture, mask in zip(pictures, masks, strict=True):
        solid = mask.astype(np.uint8)
        sides = grow(solid, -3), 1 - grow(solid, 3)
        if all(side.any() for side in sides):
            tones = _tones(picture)
            fine = _fine_contrast(tones)
            part, background = (cv2.mean(fine, side)[0] + 1e-3 for side in sides)
            busy.append(background / part)
            colours = [
                cv2.calcHist([tones], [0, 1, 2], side, [24] * 3, [0, 256] * 3) / side.sum()
                for side in sides
            ]
            shared.append(np.minimum(*colours).sum())
    return bool(busy and np.median(shared) < MOST_SHARED_COLOUR and np.median(busy) < BUSIEST)


def _fine_contrast(tones: Array) -> Array:
    return np.asarray(cv2.absdiff(tones, cv2.blur(tones, (3, 3))).mean(axis=2))


def _tones(picture: Array) -> Array:
    """Take the square root and stretch it, so that a black part differs from a black belt."""
    roots = np.sqrt(picture, dtype=np.float32)
    return cv2.normalize(roots, np.empty(0), 0, 255, cv2.NORM_MINMAX).astype(np.uint8)
