"""Learns from good photos how to align a part, and which area around it to inspect."""

from collections.abc import Sequence

import cv2
import numpy as np

from inspector.detection.crop import CELL, CropArea
from inspector.detection.geometry import (
    grow,
    hull,
    rescale,
    rigid,
    sample,
    size_with_area,
    zoom_about,
    zoom_of,
)
from inspector.detection.parameters import Parameters
from inspector.detection.pose import Template, centroid
from inspector.detection.preprocess import Illumination
from inspector.detection.scene import pieces
from inspector.photos import Array, Size, size_of

TURNING_HELPS = 0.45  # of the upright mismatch; below it, parts are taken to lie at any angle
SHARED_LAYOUT = 0.6  # the least correlation of aligned frames, or overlap of aligned masks
LOOSE = 0.04  # the misfit that aligning parts one by one must save, beyond halving it
TILT_HELPS = 0.75  # of the upright crop's area; below it, the crop is tilted with the part
FEWEST_CELLS_ACROSS = 4
MOST_PARTS = 12  # loose ones, that are counted
STEADY_COUNT = 0.9  # the share of good photos that must show the same number of parts
MOST_ROOM = 5  # thumbnail pixels
LEAST_REACHED = 0.2  # of a cell; less than that is only the room around the parts


def learn_layout(
    illuminations: Sequence[Illumination], has_background: bool, parameters: Parameters
) -> tuple[Template | None, int]:
    """Return a template and a part count: the whole scene and 1, or one loose part and how many."""

    def fit_of(parts: Sequence[tuple[Illumination, Array]]) -> tuple[Template | None, float]:
        reliefs = [each.relief * (mask > 0) for each, mask in parts]
        return _learn_template(reliefs, [mask for _, mask in parts], has_background, parameters)

    whole, whole_misfit = fit_of([(each, each.scene.mask) for each in illuminations])
    if not has_background:
        return whole, 1
    count = int(
        np.median([len(pieces(each.scene.mask, 0, parameters.mask)) for each in illuminations])
    )
    if not 1 < count <= MOST_PARTS:
        return whole, 1
    split = [(each, pieces(each.scene.mask, count, parameters.mask)) for each in illuminations]
    complete = [(each, masks) for each, masks in split if len(masks) == count]
    if len(complete) < STEADY_COUNT * len(illuminations):
        return whole, 1
    single, misfit = fit_of([(each, mask) for each, masks in complete for mask in masks][:100])
    # A fixed layout is kept where it fits, because only it shows a part that is out of place.
    if whole and not (single and 2 * misfit + LOOSE < whole_misfit):
        return whole, 1
    return single, count


def _learn_template(
    reliefs: Sequence[Array], masks: Sequence[Array], has_background: bool, parameters: Parameters
) -> tuple[Template | None, float]:
    """Average the aligned photos into a template, and return it with the relative misfit.

    The template is None where the photos cannot be aligned with one another.
    """
    typical = int(np.argsort([mask.sum() for mask in masks])[len(masks) // 2])
    size, pose, turns = size_of(masks[0]), np.eye(3), False
    if has_background:
        radius = (
            round(float(np.quantile([_radius(mask) for mask in masks], 0.95)))
            + parameters.mask.rim
            + MOST_ROOM
            + 2
        )
        size = 2 * radius + 1, 2 * radius + 1
        pose = rigid(0, *np.subtract(centroid(masks[typical]), radius))
    first = [sample(pictures[typical], pose, size) for pictures in (reliefs, masks)]
    template = Template(first[0], first[1], not has_background, turns)
    pairs = list(zip(reliefs, masks, strict=True))
    if has_background:
        mismatches = np.array(
            [template.mismatch(relief, centroid(m), parameters.pose) for relief, m in pairs]
        )
        upright = mismatches[:, [-2, -1, 0, 1, 2]].min(axis=1)
        turns = bool(mismatches.min(axis=1).sum() < TURNING_HELPS * upright.sum())
        template = Template(first[0], first[1], False, turns)

    for _ in range(3):
        poses = [template.locate(*pair, parameters.pose) for pair in pairs]
        drift = np.median(poses, axis=0)  # the mean pose of whole frames is the frame itself
        if has_background:  # and a part's template has the mean size
            drift = zoom_about(template.centre, float(np.median(list(map(zoom_of, poses)))))
        poses = [pose @ np.linalg.inv(drift) for pose in poses]
        laid = np.array([sample(r, p, size) for r, p in zip(reliefs, poses, strict=True)])
        covers = np.array([sample(m, p, size) for m, p in zip(masks, poses, strict=True)])
        mask = covers.mean(axis=0) if has_background else masks[0]
        template = Template(laid.mean(axis=0), mask, not has_background, turns)

    if has_background:
        agreement = np.minimum(covers, mask).sum(axis=(1, 2)) / (covers.sum(axis=(1, 2)) + 1e-6)
    else:
        others = laid.sum(axis=0) - laid
        norms = np.linalg.norm(laid, axis=(1, 2)) * np.linalg.norm(others, axis=(1, 2))
        agreement = (laid * others).sum(axis=(1, 2)) / (norms + 1e-9)
    apart, whole = (np.square(p).sum(axis=(1, 2)) for p in (laid - template.relief, laid))
    misfit = float(np.median(apart / (whole + 1e-9)))
    return template if np.median(agreement) > SHARED_LAYOUT else None, misfit


def _radius(mask: Array) -> float:
    rows, columns = np.nonzero(mask > 0.5)
    x, y = centroid(mask)
    return float(np.hypot(columns - x, rows - y).max(initial=1))


def choose_crop_area(template: Template | None, frame: Size, cells: int, rim: int) -> CropArea:
    """Choose the smallest rectangle around all good parts, or the frame, in about `cells` cells."""
    centre, sides, degrees = (np.subtract(frame, 1) / 2), np.array(frame, float), 0.0
    reach = None
    if template is not None and not template.whole_frame:
        ever = (template.mask > 0.015).view(np.uint8)
        # Parts whose outlines differ need room for one that differs a little more.
        variation = int(np.sqrt(ever.sum() / np.pi) - np.sqrt(template.mask.sum() / np.pi))
        room = min(variation, MOST_ROOM)
        points = cv2.findNonZero(reach := grow(ever, rim + room))
        x, y, width, height = cv2.boundingRect(points)
        centre = np.array([x + (width - 1) / 2, y + (height - 1) / 2])
        sides = np.array([width, height], float)
        tilted = cv2.minAreaRect(points)
        if template.turns or np.prod(np.add(tilted[1], 1)) < TILT_HELPS * sides.prod():
            centre, sides, degrees = np.array(tilted[0]), np.add(tilted[1], 1), tilted[2]
    grid = size_with_area((sides[0], sides[1]), cells, FEWEST_CELLS_ACROSS)
    size = grid[0] * CELL, grid[1] * CELL
    corner = (1 - sides) / 2
    to_box = rigid(0, *corner) @ rescale(size, (sides[0], sides[1]))
    to_template = rigid(np.radians(degrees), *centre) @ to_box
    if reach is None:
        return CropArea(to_template, grid)
    # Holes and notches stay in, because something may be stuck there.
    cover = sample(hull(reach.astype(np.float32)), to_template, size)
    shares = cv2.resize(cover, grid, interpolation=cv2.INTER_AREA)
    return CropArea(to_template, grid, (shares > LEAST_REACHED).view(np.uint8))
