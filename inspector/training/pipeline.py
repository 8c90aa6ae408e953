"""A whole training, from good photos to the files of a version."""

import shutil
import tempfile
import time
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator

from inspector.detection import heat, zones
from inspector.detection.calibration import BACKBONE, DETAIL, SCENE, SKETCHES, Calibration
from inspector.detection.detector import Detector, Networks, sketch_of
from inspector.detection.obstacles import emptiness
from inspector.detection.runtime import Network
from inspector.detection.stage import Setup, Staged, stage
from inspector.detection.view import View, ViewLimits
from inspector.errors import InspectorError
from inspector.models import STANDARD
from inspector.overlap import overlapped
from inspector.photos import Array
from inspector.progress import OnProgress
from inspector.storage.versions import Outcome
from inspector.training import calibrate, changes, devices, likeness, outlines
from inspector.training.backbone import export_backbone
from inspector.training.detail import train_detail
from inspector.training.export import export, save_weights
from inspector.training.family.graphs import Front, train_pixels
from inspector.training.plan import CALIBRATING, DESCRIBING, LEARNING_PART, Order, Plan
from inspector.training.setup import Outgrown, learn_setup
from inspector.training.shelf import Shelf

MOST_QUANTISED = 8  # photos that set the range of the backbone's 8-bit layers


@dataclass
class Described:
    shelf: Shelf  # the features of every photo, and then of the changed copies
    weights: list[Array] = field(default_factory=list)  # for everything on the shelf
    views: list[View] = field(default_factory=list)  # for the photos alone
    sketches: list[Array] = field(default_factory=list)


def train(order: Order, folder: Path, on_progress: OnProgress) -> Outcome:
    """Write a version into `folder`.

    It starts afresh if the order's base does not suit, and again on the CPU if a GPU fails.
    """
    try:
        return _train(Plan(order, on_progress), folder)
    except Outgrown:
        return train(replace(order, base=None), folder, on_progress)
    except (RuntimeError, TypeError):  # as torch reports too little memory or a missing operation
        if not devices.give_up_gpu():
            raise
        return train(order, folder, on_progress)


def _train(plan: Plan, folder: Path) -> Outcome:
    good, base, start = plan.good, plan.order.base, time.monotonic()
    setup = learn_setup(plan, folder)
    if on_pixels := plan.order.settings.model != STANDARD:
        plan.reseed()  # so that it does not matter whether the view was learned or taken over
    smoothing = heat.BROAD if on_pixels else heat.FINE
    plan.tracker.report(DESCRIBING)
    scene = Network(folder / SCENE, exact=True, cores="shared")
    backbone = _backbone(plan, setup, scene, folder / BACKBONE)
    with tempfile.TemporaryFile(dir=folder) as file:
        described = _describe(plan, setup, scene, backbone, Shelf(file))
        shelf, weights, limits = described.shelf, described.weights, ViewLimits.of(described.views)
        empty = [n for n, view in enumerate(described.views) if emptiness(view, limits)]
        if not (kept_aside := [n for n in plan.kept_aside if n not in empty]):
            raise InspectorError(f"{good[empty[0]].name} and others show no part; remove them.")
        detail = _learn_detail(plan, described, kept_aside, empty, folder / DETAIL)
        maps = (
            heat.smooth(detail(shelf[n].astype(np.float32)), weights[n], smoothing)
            for n in plan.tracker.over(CALIBRATING, kept_aside)
        )
        residuals = np.array(list(map(heat.score_of, maps))).clip(min=1e-3)
        alike = likeness.compare(shelf, weights, plan.count, plan.random)

    typical = alike.flattery * float(np.median(residuals))
    threshold = calibrate.first_threshold(residuals / np.median(residuals))
    size = plan.size if plan.one_shape else None
    scoring = typical, threshold, on_pixels, smoothing
    Calibration(size, plan.white, setup, limits, *scoring).save(folder)
    _save_sketches(plan, described.sketches, folder / SKETCHES)
    detector = Detector(Networks(scene, backbone, detail), Calibration.load(folder))
    return Outcome(
        first_threshold=threshold,
        has_background=setup.has_background,
        smallest_defect=calibrate.smallest_defect(detector, plan, kept_aside),
        built_on_base=base is not None,
        seconds=time.monotonic() - start,
        kept_aside={good[number].id for number in plan.kept_aside},
        odd={good[number].id for number in (*empty, *alike.odd)}
        | set(base.odd if base else ()) - {photo.id for photo in good},
    )


def _save_sketches(plan: Plan, sketches: list[Array], file: Path) -> None:
    known = {}
    if base := plan.order.base:
        known = dict(zip(base.photos, np.load(base.folder / SKETCHES), strict=True))
    known |= zip((photo.id for photo in plan.good), sketches, strict=True)
    np.save(file, [known[photo.id] for photo in plan.order.good])


def _backbone(plan: Plan, setup: Setup, scene: Network, file: Path) -> Network:
    on_pixels = plan.order.settings.model != STANDARD
    if base := plan.order.base:
        shutil.copyfile(base.folder / BACKBONE, file)
    else:
        crops = [stage(scene, setup, plan.read(n)).crop for n in plan.fitted[:MOST_QUANTISED]]
        if on_pixels:
            export(Front(), torch.from_numpy(crops[0])[None], file)
        else:
            inspected = np.tile(setup.window.inspected, (setup.tiles, 1))
            export_backbone(plan.order.backbone_weights, inspected, crops, file)
    return Network(file, exact=on_pixels, cores="shared")


def _describe(
    plan: Plan, setup: Setup, scene: Network, backbone: Network, shelf: Shelf
) -> Described:
    drawn = [pair for pair in plan.order.zones if pair[0].kind == "ignore"]
    ignored = [outlines.on_part(plan, pair, scene, setup) for pair in drawn]
    watched = zones.watched(ignored, setup.window.grid, setup.tiles)
    described, masks = Described(shelf), dict.fromkeys(plan.copied)

    def describe(photo: Array) -> tuple[Staged, Array]:
        staged = stage(scene, setup, photo)
        return staged, backbone(staged.crop)

    def changed(pair: tuple[int, Generator]) -> tuple[Staged, Array]:
        number, random = pair
        photo = setup.reduce(plan.read(number))
        return describe(changes.slightly_changed(random, photo, masks[number]))

    def keep(staged: Staged, features: Array) -> None:
        place = shelf.add(features)
        described.weights.append(staged.weight * watched)
        plan.tracker.report(DESCRIBING, place / (plan.count + len(plan.copied)))

    originals = overlapped(lambda number: describe(plan.read(number)), range(plan.count))
    for number, (staged, features) in enumerate(originals):
        keep(staged, features)
        described.views.append(View.of(staged, setup))
        described.sketches.append(sketch_of(features, staged.weight))
        if setup.has_background and number in masks:
            masks[number] = staged.lit.scene.mask
    randoms = plan.random.spawn(len(plan.copied))
    for staged, features in overlapped(changed, zip(plan.copied, randoms, strict=True)):
        keep(staged, features)
    return described


def _learn_detail(
    plan: Plan, described: Described, kept_aside: list[int], empty: list[int], file: Path
) -> Network:
    network: torch.nn.Module
    photos = plan.mixed(3 * len(plan.fitted) // 2) if plan.order.base else plan.fitted
    fitted = [number for number in photos if number not in empty]
    copies = [place for place, n in enumerate(plan.copied, plan.count) if n not in empty]
    if plan.order.base:  # they are fewer, and must count for as much
        copies *= 3
    course, shelf = plan.course(LEARNING_PART, plan.detail_steps, DETAIL), described.shelf
    places, settings = (fitted + copies, kept_aside), plan.order.settings
    if settings.model == STANDARD:
        network = train_detail(shelf, described.weights, *places, course, plan.random)
        save_weights(network, file)
    else:
        network = train_pixels(shelf, *places, settings, course, plan.random)
    return Network(export(network, torch.zeros(1, *shelf.shape), file), settings.model != STANDARD)
