"""A whole training, from good photos to the files of a version."""

import shutil
import tempfile
import time
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator

from inspector.detection import heatmap, zones
from inspector.detection.calibration import Calibration
from inspector.detection.detector import Detector, Networks, embedding_of
from inspector.detection.framing import Framing, FramingLimits
from inspector.detection.manifest import BACKBONE, DETAIL, EMBEDDINGS, SCENE, Manifest
from inspector.detection.preprocess import AlignedCrop, SceneSetup, preprocess
from inspector.detection.recapture import no_part_reason
from inspector.detection.runtime import Network
from inspector.photos import Array
from inspector.storage.versions import Outcome
from inspector.support.errors import InspectorError
from inspector.support.parallel import parallel_map
from inspector.support.progress import OnProgress
from inspector.training import augmentation, calibrate, devices, outlines, similarity
from inspector.training.export import export, save_weights
from inspector.training.families import Examples
from inspector.training.feature_cache import FeatureCache
from inspector.training.plan import CALIBRATING, DESCRIBING, LEARNING_PART, Plan, TrainingRequest
from inspector.training.setup import BaseDoesNotFit, learn_setup

MOST_QUANTISED = 8  # photos that set the range of the backbone's 8-bit layers


@dataclass
class ExtractedFeatures:
    cache: FeatureCache  # the features of every photo, and then of the augmented copies
    weights: list[Array] = field(default_factory=list)  # for everything in the cache
    framings: list[Framing] = field(default_factory=list)  # for the photos alone
    embeddings: list[Array] = field(default_factory=list)


def train(request: TrainingRequest, folder: Path, on_progress: OnProgress) -> Outcome:
    """Train a version, and write it into `folder`.

    It starts from scratch if the request's base does not suit, and again on the CPU if a GPU fails.
    """
    try:
        return _train(Plan(request, on_progress), folder)
    except BaseDoesNotFit:
        return train(replace(request, base=None), folder, on_progress)
    except (RuntimeError, TypeError):  # as torch reports too little memory or a missing operation
        if not devices.give_up_gpu():
            raise
        return train(request, folder, on_progress)


def _train(plan: Plan, folder: Path) -> Outcome:
    good, base, start = plan.good, plan.request.base, time.monotonic()
    setup = learn_setup(plan, folder)
    family, parameters = plan.family, plan.parameters
    if not family.fine_tunes:
        plan.reseed()  # so that it does not matter whether the scene was learned or reused
    plan.tracker.report(DESCRIBING)
    scene = Network(folder / SCENE, exact=True, cores="shared")
    backbone = _backbone(plan, setup, scene, folder / BACKBONE)
    with tempfile.TemporaryFile(dir=folder) as file:
        extracted = _extract_features(plan, setup, scene, backbone, FeatureCache(file))
        cache, weights, framings = extracted.cache, extracted.weights, extracted.framings
        limits, tuned = FramingLimits.of(framings), parameters.recapture
        empty = [n for n, framing in enumerate(framings) if no_part_reason(framing, limits, tuned)]
        if not (validation := [n for n in plan.validation if n not in empty]):
            raise InspectorError(f"{good[empty[0]].name} and others show no part; remove them.")
        detail = _learn_detail(plan, extracted, validation, empty, folder / DETAIL)
        maps = (
            heatmap.smooth(detail(cache[n].astype(np.float32)), weights[n], parameters.score)
            for n in plan.tracker.over(CALIBRATING, validation)
        )
        residuals = np.array([heatmap.score_of(cells, parameters.score) for cells in maps]).clip(
            min=1e-3
        )
        alike = similarity.compare(cache, weights, plan.count, plan.random)

    typical = alike.duplicate_bias * float(np.median(residuals))
    threshold = calibrate.first_threshold(residuals / np.median(residuals))
    size = plan.size if plan.one_shape else None
    scoring = typical, threshold, family.needs_float32
    Calibration(size, plan.white, setup, limits, *scoring).save(folder)
    _save_embeddings(plan, extracted.embeddings, folder / EMBEDDINGS)
    pixels = float(
        np.median([width * height for width, height in (p.size for p in plan.request.good)])
    )
    calibration = Calibration.load(folder, parameters)
    detector = Detector(Networks(scene, backbone, detail), calibration, pixels)
    return Outcome(
        manifest=Manifest.of_folder(folder, parameters, pixels),
        first_threshold=threshold,
        has_background=setup.has_background,
        smallest_defect=calibrate.smallest_defect(detector, plan, validation),
        built_on_base=base is not None,
        seconds=time.monotonic() - start,
        validation={good[number].id for number in plan.validation},
        odd={good[number].id for number in (*empty, *alike.odd)}
        | set(base.odd if base else ()) - {photo.id for photo in good},
    )


def _save_embeddings(plan: Plan, embeddings: list[Array], file: Path) -> None:
    known = {}
    if base := plan.request.base:
        known = dict(zip(base.photos, np.load(base.folder / EMBEDDINGS), strict=True))
    known |= zip((photo.id for photo in plan.good), embeddings, strict=True)
    np.save(file, [known[photo.id] for photo in plan.request.good])


def _backbone(plan: Plan, setup: SceneSetup, scene: Network, file: Path) -> Network:
    if base := plan.request.base:
        shutil.copyfile(base.folder / BACKBONE, file)
    else:
        crops = [preprocess(scene, setup, plan.read(n)).crop for n in plan.fitted[:MOST_QUANTISED]]
        plan.family.export_front(plan.request.backbone_weights, setup, crops, file)
    return Network(file, exact=plan.family.needs_float32, cores="shared")


def _extract_features(
    plan: Plan, setup: SceneSetup, scene: Network, backbone: Network, cache: FeatureCache
) -> ExtractedFeatures:
    drawn = [pair for pair in plan.request.zones if pair[0].kind == "ignore"]
    ignored = [outlines.on_part(plan, pair, scene, setup) for pair in drawn]
    grid, tuned = setup.crop_area.grid, plan.parameters.ignore
    inspected = zones.inspected_cells(ignored, grid, setup.tiles, tuned)
    extracted, masks = ExtractedFeatures(cache), dict.fromkeys(plan.copied)

    def describe(photo: Array) -> tuple[AlignedCrop, Array]:
        aligned = preprocess(scene, setup, photo)
        return aligned, backbone(aligned.crop)

    def changed(pair: tuple[int, Generator]) -> tuple[AlignedCrop, Array]:
        number, random = pair
        photo = setup.reduce(plan.read(number))
        return describe(augmentation.slightly_changed(random, photo, masks[number]))

    def keep(aligned: AlignedCrop, features: Array) -> None:
        place = cache.add(features)
        extracted.weights.append(aligned.weight * inspected)
        plan.tracker.report(DESCRIBING, place / (plan.count + len(plan.copied)))

    originals = parallel_map(lambda number: describe(plan.read(number)), range(plan.count))
    for number, (aligned, features) in enumerate(originals):
        keep(aligned, features)
        extracted.framings.append(Framing.of(aligned, setup))
        extracted.embeddings.append(embedding_of(features, aligned.weight))
        if setup.has_background and number in masks:
            masks[number] = aligned.illumination.scene.mask
    randoms = plan.random.spawn(len(plan.copied))
    for aligned, features in parallel_map(changed, zip(plan.copied, randoms, strict=True)):
        keep(aligned, features)
    return extracted


def _learn_detail(
    plan: Plan, extracted: ExtractedFeatures, validation: list[int], empty: list[int], file: Path
) -> Network:
    photos = plan.mixed(3 * len(plan.fitted) // 2) if plan.request.base else plan.fitted
    fitted = [number for number in photos if number not in empty]
    copies = [place for place, n in enumerate(plan.copied, plan.count) if n not in empty]
    if plan.request.base:  # they are fewer, and must count for as much
        copies *= 3
    examples = Examples(extracted.cache, extracted.weights, fitted + copies, validation)
    fit = plan.fit_settings(LEARNING_PART, plan.detail_steps, DETAIL)
    network = plan.family.train(examples, plan.request.settings, fit, plan.random)
    if plan.family.fine_tunes:
        save_weights(network, file)
    example = torch.zeros(1, *extracted.cache.shape)
    return Network(export(network, example, file), plan.family.needs_float32)
