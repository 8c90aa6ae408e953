"""The target masks of the scene autoencoder: found automatically, then corrected by a person."""

from collections.abc import Sequence

import cv2
import numpy as np
import torch

from inspector import photos
from inspector.detection.crop import CELL
from inspector.detection.geometry import apply, fill, size_with_area
from inspector.detection.preprocess import SceneSetup, preprocess
from inspector.detection.runtime import Network
from inspector.detection.zones import Zone, to_cells
from inspector.photos import Array, Size
from inspector.storage.dataset import Photo
from inspector.support.errors import InspectorError
from inspector.training import layout, loop, masks
from inspector.training.backbone import WIDTH, Backbone
from inspector.training.plan import FINDING, OUTLINING, Plan

CELLS = 256
BLOCKS = 6  # of the backbone


def find(plan: Plan, numbers: Sequence[int], small: Size) -> list[Array] | None:
    """Find a part mask of size `small` for each photo. None where there is no background."""
    grid = size_with_area(plan.size, CELLS, layout.FEWEST_CELLS_ACROSS)
    backbone = Backbone(plan.request.backbone_weights, np.ones(grid[::-1], np.uint8), BLOCKS)

    @torch.no_grad()
    def describe(number: int) -> tuple[Array, Array]:
        picture = photos.resize(plan.read(number), (grid[0] * CELL, grid[1] * CELL))
        with loop.mixed_precision():
            features = backbone(torch.from_numpy(picture)[None])
        return picture, features[0, ..., :WIDTH].float().numpy()

    with loop.thread_map(2) as each:
        extracted = plan.tracker.over(FINDING, each(describe, numbers), len(numbers))
        pictures, features = zip(*extracted, strict=True)
        likelihoods = masks.part_likelihoods(features)
        if likelihoods is None:
            return None
        outlined = each(masks.part_mask, pictures, likelihoods)
        found = list(plan.tracker.over(OUTLINING, outlined, len(numbers)))
    if not masks.shows_background(pictures, found):
        return None
    return [cv2.resize(mask, small, interpolation=cv2.INTER_AREA) for mask in found]


def on_part(plan: Plan, drawn: tuple[Zone, Photo], network: Network, setup: SceneSetup) -> Array:
    """Convert a drawn polygon from its photo's pixels to the cells of a tile."""
    zone, photo = drawn
    return to_cells(
        zone, preprocess(network, setup, plan.read(photo)).placements, setup.crop_area.grid
    )


def corrected(
    plan: Plan,
    numbers: Sequence[int],
    found: list[Array] | None,
    network: Network,
    setup: SceneSetup,
) -> list[Array] | None:
    """Paint a person's corrections onto the masks, wherever each part lies."""
    if not plan.corrections:
        return found
    small = setup.thumbnail_size
    painted = found or [np.ones(small[::-1], np.float32) for _ in numbers]
    strokes = [(pair[0].kind, on_part(plan, pair, network, setup)) for pair in plan.corrections]
    for number, mask in zip(numbers, painted, strict=True):
        placements = setup.placements(preprocess(network, setup, plan.read(number)).poses, small)
        for kind, polygon in strokes:
            fill(mask, [apply(matrix, polygon) for matrix in placements], float(kind == "part"))
    share = float(np.mean(painted))
    if share < masks.SMALLEST_PART:
        raise InspectorError("The corrections to the outline leave no part; remove one of them.")
    return painted if share < 1 - masks.SMALLEST_PART else None
