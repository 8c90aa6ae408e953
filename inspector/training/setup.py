"""Learns the view: what is part and what is background, the usual light, and the part's layout."""

import shutil
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import torch

from inspector.detection import residuals
from inspector.detection.calibration import SCENE, Calibration
from inspector.detection.framing import level_and_contrast, stray_share
from inspector.detection.light import LightLimits
from inspector.detection.preprocess import SceneSetup, preprocess, read_light
from inspector.detection.recapture import is_blank
from inspector.detection.runtime import Network
from inspector.detection.scene import look, thumbnail, thumbnail_size
from inspector.photos import Array, size_of
from inspector.settings.models import STANDARD
from inspector.support.errors import InspectorError
from inspector.training import layout, outlines
from inspector.training.export import export, save_weights
from inspector.training.plan import (
    ALIGNING,
    CORRECTING,
    LEARNING_SCENE,
    MOST_MEASURED,
    MOST_OUTLINED,
    READING,
    BaseVersion,
    Plan,
)
from inspector.training.scene import train_scene

MOST_ALIGNED = 60  # photos
LOOSE_PARTS_GROWTH = 2 / 3  # the cells of a photo grow with this power of its number of parts
MOST_BLANK = 0.1  # of the photos; more would shape the limits, and fewer are only pointed out
MOST_STRAY = 0.01  # of a new part, outside the crop


class BaseDoesNotFit(Exception):
    """The new photos do not fit the view of the version that was to be built on."""


def learn_setup(plan: Plan, folder: Path) -> SceneSetup:
    """Also trains the scene autoencoder, and writes it into `folder`."""
    if base := plan.request.base:
        return _build_on(base, plan, folder)
    if view := plan.request.view:
        shutil.copyfile(view / SCENE, folder / SCENE)
        return Calibration.load(view).setup
    small = thumbnail_size(plan.size)
    thumbnails = _read(plan, small)
    masks = None if plan.request.settings.whole_frame else outlines.find(plan, plan.outlined, small)
    taught = [thumbnails[number] for number in plan.outlined]
    network = _learn_scene(plan, LEARNING_SCENE, taught, masks, folder)
    plan.tracker.report(ALIGNING)
    setup = _measure(plan, network, list(thumbnails.values()), masks is not None)
    if plan.corrections:
        masks = outlines.corrected(plan, plan.outlined, masks, network, setup)
        network = _learn_scene(plan, CORRECTING, taught, masks, folder)
        setup = _measure(plan, network, list(thumbnails.values()), masks is not None)
    return setup


def _build_on(base: BaseVersion, plan: Plan, folder: Path) -> SceneSetup:
    """The template and the window stay, because the detail autoencoder has learned its places."""
    known, earlier = Calibration.load(base.folder), Network(base.folder / SCENE, exact=True)
    setup = known.setup
    if (known.white, known.photo_size) != (plan.white, plan.size if plan.one_shape else None):
        raise BaseDoesNotFit
    thumbnails = _read(plan, setup.thumbnail_size)
    old = [number for number in thumbnails if number in plan.fitted[len(plan.new) :]]
    old, masks = old[:MOST_OUTLINED], None
    repeats = max(1, len(old) // 2 // len(plan.outlined))
    if setup.has_background:
        if (masks := outlines.find(plan, plan.outlined, setup.thumbnail_size)) is not None:
            masks = outlines.corrected(plan, plan.outlined, masks, earlier, setup)
        if masks is None:
            raise BaseDoesNotFit
        masks = masks * repeats + [look(earlier, thumbnails[n], True).mask for n in old]
    taught = [thumbnails[number] for number in plan.outlined * repeats + old]
    network = _learn_scene(plan, LEARNING_SCENE, taught, masks, folder)
    plan.tracker.report(ALIGNING)
    light = _light_limits(network, list(thumbnails.values()), setup.has_background)
    setup = replace(setup, light=light)
    if setup.has_background and not all(_fits(network, setup, plan.read(n)) for n in plan.outlined):
        raise BaseDoesNotFit
    return setup


def _fits(network: Network, setup: SceneSetup, photo: Array) -> bool:
    aligned = preprocess(network, setup, photo)
    return aligned.parts == setup.parts and stray_share(aligned, setup) <= MOST_STRAY


def _read(plan: Plan, small: tuple[int, int]) -> Mapping[int, Array]:
    numbers = [*plan.fitted[: MOST_MEASURED // 2], *plan.fitted[-MOST_MEASURED // 2 :]]
    numbers = list(dict.fromkeys([*numbers, *plan.validation]))
    read = plan.tracker.map(READING, lambda number: thumbnail(plan.read(number), small), numbers)
    thumbnails = dict(zip(numbers, read, strict=True))
    blank = [n for n, seen in thumbnails.items() if is_blank(*level_and_contrast(seen))]
    if len(blank) > max(1, MOST_BLANK * len(thumbnails)):
        names = ", ".join(sorted(plan.good[n].name for n in blank)[:5])
        raise InspectorError(
            f"{len(blank)} of {len(thumbnails)} training photos are black, white or blank, such as "
            f"{names}. Check the lamp and the lens, and train on photos that show the part."
        )
    return thumbnails


def _learn_scene(
    plan: Plan, name: str, thumbnails: Sequence[Array], masks: Sequence[Array] | None, folder: Path
) -> Network:
    trained = train_scene(
        thumbnails, masks, plan.fit_settings(name, plan.scene_steps, SCENE), plan.random
    )
    if plan.request.settings.model == STANDARD:  # only that one is ever built on
        save_weights(trained, folder / SCENE)
    return Network(export(trained, torch.from_numpy(thumbnails[0])[None], folder / SCENE), True)


def _light_limits(network: Network, thumbnails: Sequence[Array], background: bool) -> LightLimits:
    return LightLimits.of([residuals.measure(look(network, t, background)) for t in thumbnails])


def _measure(
    plan: Plan, network: Network, thumbnails: Sequence[Array], background: bool
) -> SceneSetup:
    small, limits = size_of(thumbnails[0]), _light_limits(network, thumbnails, background)
    illuminations = [
        read_light(network, limits, background, seen) for seen in thumbnails[:MOST_ALIGNED]
    ]
    template, parts = layout.learn_layout(illuminations, background)
    share = parts ** (LOOSE_PARTS_GROWTH - 1) if template else 1
    crop_area = layout.choose_crop_area(template, small, round(share * plan.cells))
    return SceneSetup(small, background, limits, template, crop_area, parts)
