"""The plan of one training: its photos and their roles, its step counts, seed and stages."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import torch

from inspector import photos
from inspector.detection.manifest import DETAIL
from inspector.detection.parameters import Parameters
from inspector.detection.zones import Zone
from inspector.photos import Array
from inspector.settings import CELLS, Settings
from inspector.storage.dataset import Photo
from inspector.support.errors import InspectorError
from inspector.support.progress import OnProgress, Tracker
from inspector.training.export import load_weights
from inspector.training.families import family_of
from inspector.training.loop import FitSettings

READING = "Reading the photos"
FINDING = "Finding the part"
OUTLINING = "Outlining the part"
LEARNING_SCENE = "Learning the scene"
ALIGNING = "Aligning the parts"
CORRECTING = "Learning the corrected outline"
DESCRIBING = "Studying the photos"
LEARNING_PART = "Learning the part"
CALIBRATING = "Setting the first threshold"
PLANTING = "Measuring the smallest visible defect"

VALIDATION_SHARE, FEWEST_VALIDATION, MOST_VALIDATION = 0.2, 3, 60
MOST_OUTLINED = 40  # photos; enough to teach the scene autoencoder
MOST_NEW_OUTLINED = 6  # of those, when an earlier version outlines the rest
MOST_MEASURED = 200  # photos; enough to show how the light varies
SCENE_STEPS = 200
AUGMENTED_COPIES, MOST_COPIES_EACH = 160, 6
LONGEST_STRIP = 100  # a photo's long side over its short one
# When fine-tuning an earlier version: the shares of the usual steps and augmented copies.
FINE_TUNE_SCENE, FINE_TUNE_DETAIL, FINE_TUNE_COPIES = 0.15, 0.22, 0.3
NEW_SHARE = 0.45  # the new photos' share of what the networks are shown
MOST_REPLAYED = 80  # of the earlier version's photos, that are trained on again


@dataclass(frozen=True)
class BaseVersion:
    """An earlier version to start from. All of its photos are still among the good ones."""

    number: int
    folder: Path
    parameters: Parameters
    photos: Sequence[str]  # ids, in their order
    validation: Collection[str]
    odd: Collection[str]


@dataclass(frozen=True)
class TrainingRequest:
    """The photos, settings and zones that a training is asked to use."""

    good: Sequence[Photo]
    settings: Settings
    backbone_weights: Path
    zones: Sequence[tuple[Zone, Photo]] = ()  # each with the photo that it was drawn on
    base: BaseVersion | None = None  # to fine-tune
    same_scene: BaseVersion | None = None  # of the same photos, whose scene is reused


class Plan:
    """The state of one training. A photo's number is its index in `good`, the photos in use."""

    def __init__(self, request: TrainingRequest, on_progress: OnProgress) -> None:
        good, settings, base = request.good, request.settings, request.base
        self.request, self.family = request, family_of(settings)
        # What is taken over from an earlier version only works with that version's parameters.
        earlier = base or request.same_scene
        parameters = earlier.parameters if earlier else Parameters()
        self.parameters = replace(parameters, score=self.family.score)
        self.white = max((photo.white for photo in good if photo.white > 255), default=None)
        sizes = sorted((photo.size for photo in good), key=lambda size: (size[0] / size[1], size))
        self.size = sizes[len(sizes) // 2]
        if max(self.size) > LONGEST_STRIP * min(self.size):
            raise InspectorError(
                f"The photos are over {LONGEST_STRIP} times as long as wide; cut them into pieces."
            )
        shapes = np.log([width / height for width, height in sizes])
        self.one_shape = (
            np.mean(np.abs(shapes - np.median(shapes)) <= self.parameters.recapture.same_shape)
            >= 0.9
        )
        self.corrections = [pair for pair in request.zones if pair[0].kind != "ignore"]

        self.reseed()
        self.good = self._replayed(base) if base else good
        self.count = len(self.good)
        self._split(self.random.permutation(self.count).tolist())
        copies = min(AUGMENTED_COPIES * settings.effort, MOST_COPIES_EACH * len(self.fitted))
        self.copied = self.mixed(round(copies * (FINE_TUNE_COPIES if base else 1)))
        new_outlined = min(len(self.new), MOST_NEW_OUTLINED)
        self.outlined = self.fitted[: new_outlined if base else MOST_OUTLINED]

        scene, detail = (FINE_TUNE_SCENE, FINE_TUNE_DETAIL) if base else (1, 1)
        self.cells = CELLS * settings.detail**2
        self.scene_steps = round(scene * SCENE_STEPS * settings.effort**0.5)
        steps = self.family.steps(len(good) - len(self.validation))
        self.detail_steps = max(20, round(detail * settings.effort * steps))
        self.tracker = Tracker(on_progress, self._costs())

    def reseed(self) -> None:
        self.random = np.random.default_rng(self.request.settings.seed)
        torch.manual_seed(self.request.settings.seed)

    def read(self, photo: int | Photo) -> Array:
        """Read a photo as BGR bytes."""
        chosen = photo if isinstance(photo, Photo) else self.good[photo]
        return photos.to_bytes(chosen.read(), self.white or chosen.white)

    def mixed(self, count: int) -> list[int]:
        """Pick `count` fitted photos. Where there are old ones, `NEW_SHARE` of them are new."""
        new, old = self.fitted[: len(self.new)], self.fitted[len(self.new) :]
        fresh = round(NEW_SHARE * count) if old else count
        return [*np.resize(new, fresh).tolist(), *np.resize(old, count - fresh).tolist()]

    def fit_settings(self, stage: str, steps: int, graph: str) -> FitSettings:
        """Return the fit settings for the network that is saved as `graph`."""
        base = self.request.base
        start = load_weights(base.folder / graph) if base else None
        return FitSettings(
            steps, self.tracker, stage, self.request.settings if graph == DETAIL else None, start
        )

    def _replayed(self, base: BaseVersion) -> list[Photo]:
        """Return the new photos, and enough old ones that the networks do not forget them."""
        fitted = [key for key in base.photos if key not in base.validation]
        skipped = set(self.random.permutation(fitted)[MOST_REPLAYED:])
        return [photo for photo in self.request.good if photo.id not in skipped]

    def _split(self, shuffled: list[int]) -> None:
        """Split the photos into `validation` and `fitted`. `new` is the start of `fitted`."""
        base, ids = self.request.base, [photo.id for photo in self.good]
        seen = set(base.photos if base else ())
        unseen = [n for n in shuffled if ids[n] not in seen]
        known = [n for n in shuffled if base and ids[n] in base.validation]
        if base:
            kept = min(int(VALIDATION_SHARE * len(unseen)), MOST_VALIDATION)
        else:
            kept = min(max(round(VALIDATION_SHARE * len(ids)), FEWEST_VALIDATION), MOST_VALIDATION)
        self.validation, self.new = unseen[:kept] + known, unseen[kept:]
        placed = {*unseen, *known}
        self.fitted = self.new + [n for n in shuffled if n not in placed]

    def _costs(self) -> dict[str, float]:
        """Estimate the seconds of each stage on two cores. Only their proportions matter."""
        fineness, measured = self.cells / CELLS, min(self.count, MOST_MEASURED)
        decoding = 7e-9 * self.size[0] * self.size[1]
        scene, new_scene = 0.018 * self.scene_steps, self.request.same_scene is None
        step = self.family.step_seconds
        exact = self.request.settings.options.get("solver") == "exact"
        return {
            READING: new_scene * (0.0005 + decoding / 2) * measured,
            FINDING: new_scene * (0.8 + 0.02 * len(self.outlined)),
            OUTLINING: new_scene * 0.02 * len(self.outlined),
            LEARNING_SCENE: new_scene * scene,
            ALIGNING: new_scene * (0.2 + 0.002 * measured),
            CORRECTING: new_scene * scene if self.corrections and not self.request.base else 0,
            DESCRIBING: 2
            + (0.013 * fineness**1.2 + decoding / 2) * (self.count + len(self.copied)),
            LEARNING_PART: 1 if exact else step * fineness * self.detail_steps,
            CALIBRATING: 0.002 * fineness * self.count,
            PLANTING: 40 * (0.013 * fineness**1.2 + decoding),
        }
