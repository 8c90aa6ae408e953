"""The two families of models, behind one interface. Nothing else in training tells them apart."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import numpy as np
import torch
from numpy.random import Generator

from inspector.detection.parameters import ScoreParameters
from inspector.detection.preprocess import SceneSetup
from inspector.photos import Array
from inspector.settings import Settings
from inspector.settings.models import rebuilds_pixels
from inspector.training.backbone import export_backbone
from inspector.training.detail import train_detail
from inspector.training.export import export
from inspector.training.feature_cache import FeatureCache
from inspector.training.loop import FitSettings
from inspector.training.pixel_models.graphs import Front, train_pixels

FEWEST_STEPS, STEPS_PER_PHOTO, MOST_STEPS = 160, 1, 340
PIXEL_STEPS = 1200


@dataclass(frozen=True)
class Examples:
    """What the detail autoencoder learns from. Photos are given by their index in the cache."""

    cache: FeatureCache
    weights: Sequence[Array]  # for each photo, how much each cell belongs to the part
    fitted: Sequence[int]
    validation: Sequence[int]


class ModelFamily(Protocol):
    # Whether a version can be fine-tuned when photos are added. If not, it can reuse the scene
    # from a version of the same photos.
    fine_tunes: bool
    needs_float32: bool  # its residuals are too small for 16 bits
    score: ScoreParameters
    step_seconds: float  # roughly, on two cores

    def steps(self, fitted_photos: int) -> int:
        """Return the usual number of training steps for the detail autoencoder."""

    def export_front(
        self, pretrained: Path, setup: SceneSetup, crops: Sequence[Array], file: Path
    ) -> None:
        """Write the graph that turns an aligned crop into the autoencoder's input."""

    def train(
        self, examples: Examples, settings: Settings, fit: FitSettings, random: Generator
    ) -> torch.nn.Module:
        """Train the autoencoder. Its first output is the residual of each cell."""


class FeatureModel:
    """Rebuilds the pretrained backbone's features."""

    fine_tunes, needs_float32, step_seconds = True, False, 0.029
    score = ScoreParameters()

    def steps(self, fitted_photos: int) -> int:
        return min(MOST_STEPS, FEWEST_STEPS + STEPS_PER_PHOTO * fitted_photos)

    def export_front(
        self, pretrained: Path, setup: SceneSetup, crops: Sequence[Array], file: Path
    ) -> None:
        inspected = np.tile(setup.crop_area.inspected, (setup.tiles, 1))
        export_backbone(pretrained, inspected, crops, file)

    def train(
        self, examples: Examples, settings: Settings, fit: FitSettings, random: Generator
    ) -> torch.nn.Module:
        places = examples.fitted, examples.validation
        return train_detail(examples.cache, examples.weights, *places, fit, random)


class PixelModel:
    """Rebuilds the crop's own pixels."""

    fine_tunes, needs_float32, step_seconds = False, True, 0.014
    score = ScoreParameters(blur=0.6, median_discount=0.4)

    def steps(self, fitted_photos: int) -> int:
        return PIXEL_STEPS

    def export_front(
        self, pretrained: Path, setup: SceneSetup, crops: Sequence[Array], file: Path
    ) -> None:
        export(Front(), torch.from_numpy(crops[0])[None], file)

    def train(
        self, examples: Examples, settings: Settings, fit: FitSettings, random: Generator
    ) -> torch.nn.Module:
        places = examples.fitted, examples.validation
        return train_pixels(examples.cache, *places, settings, fit, random)


def family_of(settings: Settings) -> ModelFamily:
    return PixelModel() if rebuilds_pixels(settings.model) else FeatureModel()
