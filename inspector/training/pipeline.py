"""A whole training, from good photos to the files of a version."""

import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress
from pathlib import Path

import numpy as np
import torch

from inspector.detection import heat
from inspector.detection.calibration import BACKBONE, DETAIL, Calibration
from inspector.detection.detector import Detector, Networks
from inspector.detection.obstacles import is_empty
from inspector.detection.runtime import Network
from inspector.detection.stage import Setup, stage
from inspector.detection.view import View, ViewLimits
from inspector.errors import InspectorError
from inspector.photos import Array
from inspector.progress import OnProgress
from inspector.settings import Settings
from inspector.storage.album import Photo
from inspector.training import calibrate, changes
from inspector.training.backbone import export_backbone
from inspector.training.detail import train_detail
from inspector.training.export import export
from inspector.training.plan import CALIBRATING, DESCRIBING, Plan
from inspector.training.setup import learn_setup
from inspector.training.shelf import Shelf

MOST_QUANTISED = 8  # photos that set the range of the backbone's 8-bit layers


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
    plan = Plan(good, settings, on_progress)
    setup, scene = learn_setup(plan, backbone_weights, folder)
    plan.tracker.report(DESCRIBING)
    crops = [stage(scene, setup, plan.read(n)).crop for n in plan.fitted[:MOST_QUANTISED]]
    backbone = Network(export_backbone(backbone_weights, crops, folder / BACKBONE))
    with tempfile.TemporaryFile(dir=folder) as file:
        shelf = Shelf(file)
        views, weights = _describe(plan, setup, scene, backbone, shelf)
        limits = ViewLimits.of(views)
        empty = [number for number, view in enumerate(views) if is_empty(view, limits)]
        fitted, kept_aside = (
            [n for n in g if n not in empty] for g in (plan.fitted, plan.kept_aside)
        )
        if not kept_aside:
            raise InspectorError(f"{good[empty[0]].name} and others show no part; remove them.")
        copies = [place for place, n in enumerate(plan.copied, len(good)) if n not in empty]
        trained = train_detail(
            shelf,
            weights,
            fitted + copies,
            kept_aside,
            plan.detail_steps,
            plan.random,
            plan.tracker,
        )
        detail = Network(export(trained, torch.zeros(1, *shelf.shape), folder / DETAIL))
        residuals = np.array(
            [
                heat.score_of(heat.smooth(detail(shelf[number].astype(np.float32)), weight))
                for number, weight in enumerate(
                    plan.tracker.over(CALIBRATING, weights[: len(good)])
                )
            ]
        ).clip(min=1e-3)

    typical = float(np.median(residuals[kept_aside]))
    threshold = calibrate.first_threshold(residuals[kept_aside] / typical)
    size = plan.size if plan.one_shape else None
    Calibration(size, plan.white, setup, limits, typical, threshold).save(folder)
    detector = Detector(Networks(scene, backbone, detail), Calibration.load(folder))
    odd = [
        *empty,
        *compress(fitted, calibrate.strays(residuals[fitted], fitted=True)),
        *compress(kept_aside, calibrate.strays(residuals[kept_aside])),
    ]
    smallest = calibrate.smallest_defect(detector, plan)
    return Outcome(threshold, setup.has_background, plan.kept_aside, odd, smallest)


def _describe(
    plan: Plan, setup: Setup, scene: Network, backbone: Network, shelf: Shelf
) -> tuple[list[View], list[Array]]:
    """Shelve the features of every photo, and then of the changed copies.

    Returns the view of each photo, and the weight of everything on the shelf.
    """
    views, weights, masks = [], [], dict.fromkeys(plan.copied)
    numbers = [*range(plan.count), *plan.copied]
    for place, number in enumerate(plan.tracker.over(DESCRIBING, numbers)):
        photo = plan.read(number)
        if place >= plan.count:
            photo = changes.slightly_changed(plan.random, photo, masks[number])
        staged = stage(scene, setup, photo)
        shelf.add(backbone(staged.crop))
        weights.append(staged.weight)
        if place < plan.count:
            views.append(View.of(staged, setup))
            if setup.has_background and number in masks:
                masks[number] = staged.lit.scene.mask
    return views, weights
