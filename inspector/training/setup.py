"""Learns the scene: what is part and what is background, the usual light, and the part's layout."""

import shutil
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import torch

from inspector.detection import residuals
from inspector.detection.calibration import Calibration
from inspector.detection.framing import level_and_contrast, share_outside_crop
from inspector.detection.light import LightLimits
from inspector.detection.manifest import SCENE
from inspector.detection.preprocess import SceneSetup, preprocess, read_light
from inspector.detection.recapture import is_blank
from inspector.detection.runtime import Network
from inspector.detection.scene import reconstruct, thumbnail, thumbnail_size
from inspector.photos import Array, size_of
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
    """The new photos do not fit the scene of the version that was to be built on."""


def learn_setup(plan: Plan, folder: Path) -> SceneSetup:
    """Learn the scene setup, and write the trained scene autoencoder into `folder`."""
    if base := plan.request.base:
        return _build_on(base, plan, folder)
    if earlier := plan.request.same_scene:
        shutil.copyfile(earlier.folder / SCENE, folder / SCENE)
        return Calibration.load(earlier.folder, plan.parameters).setup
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
    """Fine-tune the scene. The template and crop area stay, as the detail network needs them."""
    known = Calibration.load(base.folder, plan.parameters)
    earlier = Network(base.folder / SCENE, exact=True)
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
        masks = masks * repeats + [
            reconstruct(earlier, thumbnails[n], True, plan.parameters.mask).mask for n in old
        ]
    taught = [thumbnails[number] for number in plan.outlined * repeats + old]
    network = _learn_scene(plan, LEARNING_SCENE, taught, masks, folder)
    plan.tracker.report(ALIGNING)
    light = _light_limits(plan, network, list(thumbnails.values()), setup.has_background)
    setup = replace(setup, light=light)
    if setup.has_background and not all(_fits(network, setup, plan.read(n)) for n in plan.outlined):
        raise BaseDoesNotFit
    return setup


def _fits(network: Network, setup: SceneSetup, photo: Array) -> bool:
    aligned = preprocess(network, setup, photo)
    return aligned.parts == setup.parts and share_outside_crop(aligned, setup) <= MOST_STRAY


def _read(plan: Plan, small: tuple[int, int]) -> Mapping[int, Array]:
    numbers = [*plan.fitted[: MOST_MEASURED // 2], *plan.fitted[-MOST_MEASURED // 2 :]]
    numbers = list(dict.fromkeys([*numbers, *plan.validation]))
    read = plan.tracker.map(READING, lambda number: thumbnail(plan.read(number), small), numbers)
    thumbnails = dict(zip(numbers, read, strict=True))
    blank = [
        n
        for n, seen in thumbnails.items()
        if is_blank(*level_and_contrast(seen), plan.parameters.recapture)
    ]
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
    if plan.family.fine_tunes:
        save_weights(trained, folder / SCENE)
    return Network(export(trained, torch.from_numpy(thumbnails[0])[None], folder / SCENE), True)


def _light_limits(
    plan: Plan, network: Network, thumbnails: Sequence[Array], background: bool
) -> LightLimits:
    tuned = plan.parameters
    scenes = (reconstruct(network, seen, background, tuned.mask) for seen in thumbnails)
    return LightLimits.of([residuals.measure(s, tuned.residual) for s in scenes], tuned.light)


def _measure(
    plan: Plan, network: Network, thumbnails: Sequence[Array], background: bool
) -> SceneSetup:
    small, limits = size_of(thumbnails[0]), _light_limits(plan, network, thumbnails, background)
    illuminations = [
        read_light(network, limits, background, seen, plan.parameters)
        for seen in thumbnails[:MOST_ALIGNED]
    ]
    template, parts = layout.learn_layout(illuminations, background, plan.parameters)
    share = parts ** (LOOSE_PARTS_GROWTH - 1) if template else 1
    crop_area = layout.choose_crop_area(
        template, small, round(share * plan.cells), plan.parameters.mask.rim
    )
    return SceneSetup(small, background, limits, template, crop_area, parts, plan.parameters)
