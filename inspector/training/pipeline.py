"""A whole training, from good photos to the files of a version."""

import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import compress
from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator

from inspector import photos
from inspector.detection import heat
from inspector.detection.calibration import BACKBONE, DETAIL, Calibration
from inspector.detection.detector import Detector, Networks
from inspector.detection.obstacles import SAME_SHAPE
from inspector.detection.runtime import Network
from inspector.detection.stage import Setup, stage
from inspector.detection.view import View, ViewLimits
from inspector.photos import Array
from inspector.progress import OnProgress, Tracker
from inspector.settings import Settings
from inspector.storage.album import Photo
from inspector.training import calibrate, changes, detail, scene
from inspector.training import setup as learning
from inspector.training.backbone import export_backbone
from inspector.training.export import export
from inspector.training.shelf import Shelf

DESCRIBING, CALIBRATING = "Studying the photos", "Setting the first threshold"
KEPT_ASIDE_SHARE, FEWEST_KEPT_ASIDE, MOST_KEPT_ASIDE = 0.2, 3, 60
CELLS = 400  # at the usual detail
SCENE_STEPS = 600
FEWEST_STEPS, STEPS_PER_PHOTO, MOST_STEPS = 600, 10, 2000
CHANGED_COPIES, MOST_COPIES_EACH = 160, 6


@dataclass(frozen=True)
class Outcome:
    """Photos are named by their place in the list that was given."""

    first_threshold: float
    has_background: bool
    kept_aside: list[int]
    odd: list[int]  # photos that look unlike the rest
    smallest_defect: int | None  # pixels across


def train(
    good: Sequence[Photo],
    settings: Settings,
    backbone_weights: Path,
    folder: Path,
    on_progress: OnProgress,
) -> Outcome:
    """Write a version into `folder`."""
    random = np.random.default_rng(settings.seed)
    torch.manual_seed(settings.seed)
    order = random.permutation(len(good)).tolist()
    count = int(np.clip(round(KEPT_ASIDE_SHARE * len(good)), FEWEST_KEPT_ASIDE, MOST_KEPT_ASIDE))
    kept_aside, fitted = order[:count], order[count:]
    copies = min(round(CHANGED_COPIES * settings.effort), MOST_COPIES_EACH * len(fitted))
    steps = round(settings.effort * min(MOST_STEPS, FEWEST_STEPS + STEPS_PER_PHOTO * len(fitted)))
    scene_steps = round(SCENE_STEPS * settings.effort**0.5)
    tracker = Tracker(on_progress, _costs(len(good), copies, scene_steps, steps, settings))

    sizes = [photo.size for photo in good]
    white = max((photo.white for photo in good if photo.white > 255), default=65535)

    def read(number: int) -> Array:
        return photos.to_bytes(good[number].read(), white)

    size = sorted(sizes, key=lambda sides: (sides[0] / sides[1], sides))[len(sizes) // 2]
    setup, scene_network = learning.learn_setup(
        read,
        fitted,
        kept_aside,
        size,
        backbone_weights,
        folder,
        cells=CELLS * settings.detail**2,
        steps=scene_steps,
        whole_frame=settings.whole_frame,
        random=random,
        tracker=tracker,
    )
    tracker.report(DESCRIBING)
    backbone = Network(export_backbone(backbone_weights, setup.grid, folder / BACKBONE))
    with tempfile.TemporaryFile(dir=folder) as file:
        shelf = Shelf(file)
        changed = np.resize(fitted, copies).tolist()
        views, weights = _describe(
            read, len(good), changed, setup, scene_network, backbone, shelf, random, tracker
        )
        places = [*fitted, *range(len(good), len(good) + copies)]
        trained = detail.train_detail(shelf, weights, places, kept_aside, steps, random, tracker)
        network = Network(export(trained, torch.zeros(1, *shelf.shape), folder / DETAIL))
        residuals = np.array(
            [
                heat.score_of(heat.smooth(network(shelf[number].astype(np.float32)), weight))
                for number, weight in enumerate(tracker.over(CALIBRATING, weights[: len(good)]))
            ]
        )

    typical = float(np.median(residuals[kept_aside]))
    shapes = np.log([width / height for width, height in sizes])
    one_shape = np.mean(np.abs(shapes - np.median(shapes)) <= SAME_SHAPE) > 0.9
    threshold = calibrate.first_threshold(residuals[kept_aside] / typical)
    calibration = Calibration(
        size if one_shape else None, white, setup, ViewLimits.of(views), typical, threshold
    )
    calibration.save(folder)
    detector = Detector(Networks(scene_network, backbone, network), Calibration.load(folder))
    smallest = calibrate.smallest_defect(detector, read, kept_aside, random, tracker)
    odd = [
        *compress(fitted, calibrate.strays(residuals[fitted], fitted=True)),
        *compress(kept_aside, calibrate.strays(residuals[kept_aside])),
    ]
    return Outcome(threshold, setup.has_background, kept_aside, odd, smallest)


def _describe(
    read: Callable[[int], Array],
    count: int,
    changed: Sequence[int],
    setup: Setup,
    scene_network: Network,
    backbone: Network,
    shelf: Shelf,
    random: Generator,
    tracker: Tracker,
) -> tuple[list[View], list[Array]]:
    """Shelve the features of every photo, then of a changed copy of each photo in `changed`."""
    views, weights, masks = [], [], dict.fromkeys(changed)
    for place, number in enumerate(tracker.over(DESCRIBING, [*range(count), *changed])):
        photo = read(number)
        if place >= count:
            photo = changes.slightly_changed(random, photo, masks[number])
        staged = stage(scene_network, setup, photo)
        shelf.add(backbone(staged.crop))
        weights.append(staged.weight)
        if place < count:
            views.append(View.of(staged, setup))
            if setup.has_background and number in masks:
                masks[number] = staged.lit.scene.mask
    return views, weights


def _costs(
    count: int, copies: int, scene_steps: int, steps: int, settings: Settings
) -> dict[str, float]:
    """The rough seconds of each stage on two cores. Only their proportions matter."""
    cells, measured = settings.detail**2, min(count, learning.MOST_MEASURED)
    return {
        learning.READING: 0.005 * measured,
        learning.OUTLINING: 0.5 + 0.14 * min(count, learning.MOST_OUTLINED),
        scene.STAGE: 0.025 * scene_steps,
        learning.ALIGNING: 1 + 0.005 * measured,
        DESCRIBING: 2 + 0.05 * cells * (count + copies),
        detail.STAGE: 0.02 * cells * steps,
        CALIBRATING: 0.003 * cells * count,
        calibrate.PLANTING: 2 * cells,
    }
