"""Learns the view: what is part and what is background, the usual light, and the part's layout."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import torch

from inspector import photos
from inspector.detection import residuals
from inspector.detection.calibration import SCENE
from inspector.detection.crop import CELL
from inspector.detection.geometry import size_with_area
from inspector.detection.light import LightLimits
from inspector.detection.runtime import Network
from inspector.detection.scene import look, thumbnail, thumbnail_size
from inspector.detection.stage import Setup, read_light
from inspector.photos import Array, Size
from inspector.progress import Tracker
from inspector.training import layout, masks
from inspector.training.backbone import Backbone
from inspector.training.export import export
from inspector.training.plan import ALIGNING, MOST_MEASURED, MOST_OUTLINED, OUTLINING, READING, Plan
from inspector.training.scene import train_scene

MOST_ALIGNED = 60  # photos
LOOSE_PARTS_CELLS = 1.5  # several parts share this many times the cells of one
OUTLINE_CELLS = 256


def learn_setup(plan: Plan, backbone_weights: Path, folder: Path) -> tuple[Setup, Network]:
    """Also trains the scene autoencoder, and writes it into `folder`."""
    small, tracker = thumbnail_size(plan.size), plan.tracker
    grid = size_with_area(plan.size, OUTLINE_CELLS, layout.FEWEST_CELLS_ACROSS)
    thumbnails, pictures = list[Array](), list[Array]()
    for number in tracker.over(READING, [*plan.fitted[:MOST_MEASURED], *plan.kept_aside]):
        photo = plan.read(number)
        thumbnails.append(thumbnail(photo, small))
        if len(pictures) < min(MOST_OUTLINED, len(plan.fitted)):
            pictures.append(photos.resize(photo, (grid[0] * CELL, grid[1] * CELL)))

    found = None
    if not plan.settings.whole_frame:
        found = _outlines(pictures, backbone_weights, grid, small, tracker)
    has_background = found is not None
    trained = train_scene(
        thumbnails[: len(pictures)], found, plan.scene_steps, plan.random, tracker
    )
    example = torch.from_numpy(thumbnails[0])[None]
    network = Network(export(trained, example, folder / SCENE), exact=True)

    scenes = (look(network, seen, has_background) for seen in tracker.over(ALIGNING, thumbnails))
    limits = LightLimits.of([residuals.measure(scene) for scene in scenes])
    lits = [read_light(network, limits, has_background, seen) for seen in thumbnails[:MOST_ALIGNED]]
    template, parts = layout.learn_layout(lits, has_background)
    share = LOOSE_PARTS_CELLS / parts if template is not None and parts > 1 else 1
    window = layout.choose_window(template, small, round(share * plan.cells))
    return Setup(small, has_background, limits, template, window, parts), network


def _outlines(
    pictures: Sequence[Array], weights: Path, grid: Size, small: Size, tracker: Tracker
) -> list[Array] | None:
    backbone, features = Backbone(weights, grid), []
    for done, picture in enumerate(pictures):
        tracker.report(OUTLINING, done / len(pictures) / 2)
        with torch.no_grad():
            features.append(backbone(torch.from_numpy(picture)[None])[0].numpy())
    likelihoods = masks.part_likelihoods(features)
    if likelihoods is None:
        return None
    found = []
    for done, pair in enumerate(zip(pictures, likelihoods, strict=True)):
        tracker.report(OUTLINING, (1 + done / len(pictures)) / 2)
        found.append(masks.part_mask(*pair))
    if not masks.shows_background(pictures, found):
        return None
    return [cv2.resize(mask, small, interpolation=cv2.INTER_AREA) for mask in found]
