"""The masks that teach the scene autoencoder: found with no drawing, then corrected by hand."""

from collections.abc import Sequence

import cv2
import numpy as np
import torch

from inspector import photos
from inspector.detection.crop import CELL
from inspector.detection.geometry import apply, fill, size_with_area
from inspector.detection.runtime import Network
from inspector.detection.stage import Setup, stage
from inspector.detection.zones import Zone, to_cells
from inspector.errors import InspectorError
from inspector.photos import Array, Size
from inspector.storage.album import Photo
from inspector.training import layout, masks
from inspector.training.backbone import WIDTH, Backbone
from inspector.training.plan import OUTLINING, Plan

CELLS = 256


def find(plan: Plan, numbers: Sequence[int], small: Size) -> list[Array] | None:
    """A mask of size `small` for each photo; None where there is no background."""
    grid = size_with_area(plan.size, CELLS, layout.FEWEST_CELLS_ACROSS)
    backbone, pictures, features = Backbone(plan.order.backbone_weights, grid), [], []
    for done, number in enumerate(numbers):
        plan.tracker.report(OUTLINING, done / len(numbers) / 2)
        pictures.append(photos.resize(plan.read(number), (grid[0] * CELL, grid[1] * CELL)))
        with torch.no_grad():
            features.append(backbone(torch.from_numpy(pictures[-1])[None])[0, ..., :WIDTH].numpy())
    likelihoods = masks.part_likelihoods(features)
    if likelihoods is None:
        return None
    found = []
    for done, pair in enumerate(zip(pictures, likelihoods, strict=True)):
        plan.tracker.report(OUTLINING, (1 + done / len(numbers)) / 2)
        found.append(masks.part_mask(*pair))
    if not masks.shows_background(pictures, found):
        return None
    return [cv2.resize(mask, small, interpolation=cv2.INTER_AREA) for mask in found]


def on_part(plan: Plan, drawn: tuple[Zone, Photo], network: Network, setup: Setup) -> Array:
    """A drawn polygon, in the cells of a tile."""
    zone, photo = drawn
    poses = stage(network, setup, plan.read(photo)).poses
    return to_cells(zone, setup.placements(poses, photo.size), setup.window.grid)


def corrected(
    plan: Plan, numbers: Sequence[int], found: list[Array] | None, network: Network, setup: Setup
) -> list[Array] | None:
    """The masks with a person's corrections painted on, wherever each part lies."""
    if not plan.corrections:
        return found
    small = setup.thumbnail_size
    painted = found or [np.ones(small[::-1], np.float32) for _ in numbers]
    strokes = [(pair[0].kind, on_part(plan, pair, network, setup)) for pair in plan.corrections]
    for number, mask in zip(numbers, painted, strict=True):
        placements = setup.placements(stage(network, setup, plan.read(number)).poses, small)
        for kind, polygon in strokes:
            fill(mask, [apply(matrix, polygon) for matrix in placements], float(kind == "part"))
    share = float(np.mean(painted))
    if share < masks.SMALLEST_PART:
        raise InspectorError("The corrections to the outline leave no part; remove one of them.")
    return painted if share < 1 - masks.SMALLEST_PART else None
