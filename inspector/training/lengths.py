"""Compares code lengths for a pixel model, by reconstruction and AUROC. No version is made."""

import tempfile
from collections.abc import Sequence

import numpy as np
import torch

from inspector.detection import heatmap
from inspector.detection.detector import Detector
from inspector.evaluation.codes import CodeLength
from inspector.evaluation.labels import GOOD
from inspector.evaluation.ranks import SortedScores
from inspector.photos import Array
from inspector.settings import Settings
from inspector.storage.dataset import Photo
from inspector.support.progress import OnProgress, Tracker
from inspector.training import loop
from inspector.training.families import PIXEL_STEPS, PixelModel
from inspector.training.feature_cache import FeatureCache
from inspector.training.pixel_models.graphs import Front, train_pixels
from inspector.training.pixel_models.networks import Autoencoder
from inspector.training.plan import DESCRIBING

SHORTER = 0.5  # of a version's steps


def fidelity(network: Autoencoder, pictures: torch.Tensor) -> tuple[float, float]:
    """Return the mean squared error, and the share of the variance that reconstructions explain."""
    with torch.no_grad():
        error = float((network(pictures) - pictures).square().mean())
    return error, 1 - error / float((pictures - network.mean).square().mean() + 1e-12)


def curve(
    detector: Detector,
    fitted: Sequence[Photo],
    validation: Sequence[Photo],
    holdout: Sequence[Photo],
    settings: Settings,
    lengths: Sequence[int],
    on_progress: OnProgress,
) -> tuple[list[Array], list[CodeLength]]:
    """Train a model for each code length. Return example crops, and one point for each length.

    `detector` aligns the photos.
    """
    every, names = [*fitted, *validation, *holdout], [f"Trying a code of {n}" for n in lengths]
    cost = 0.5 if settings.model == "pca" else 10
    tracker = Tracker(on_progress, {DESCRIBING: 0.012 * len(every)} | dict.fromkeys(names, cost))
    checked, labelled = np.split(np.arange(len(fitted), len(every)), [len(validation)])
    good = np.array([photo.label == GOOD for photo in holdout], bool)
    shown, weights, examples, points = [checked[0], *labelled[~good][:1]], [], [], []
    with tempfile.TemporaryFile() as file, torch.no_grad():
        cache = FeatureCache(file)
        crops = tracker.map(DESCRIBING, lambda photo: detector.preprocess(photo.read()), every)
        for number, aligned in enumerate(crops):
            cache.add(Front()(torch.from_numpy(aligned.crop)[None])[0].numpy())
            weights.append(aligned.weight)
            examples += [aligned.crop] * (number in shown)

        def cells(places: Sequence[int]) -> torch.Tensor:
            return torch.from_numpy(np.stack([cache[place] for place in places])).float()

        for length, name in zip(lengths, names, strict=True):
            tracker.report(name)
            torch.manual_seed(settings.seed)
            tried = settings.changed(code=length)
            fit_settings = loop.FitSettings(
                round(SHORTER * PIXEL_STEPS * settings.effort), tracker, name, tried
            )
            with torch.enable_grad():
                places = range(len(fitted)), checked.tolist()
                network = train_pixels(
                    cache, *places, tried, fit_settings, np.random.default_rng(settings.seed)
                ).cpu()
            residuals = (network(cells([n]))[0][0].numpy() for n in labelled)
            scores = np.array(
                [
                    heatmap.score_of(
                        heatmap.smooth(r, weights[n], PixelModel.score), PixelModel.score
                    )
                    for r, n in zip(residuals, labelled, strict=True)
                ]
            )
            error, kept = fidelity(
                network.autoencoder, network.frame.picture(cells(checked.tolist()))
            )
            rebuilt = list(network(cells(shown))[2].round().byte().numpy())
            points.append(
                CodeLength(
                    length, error, kept, SortedScores(scores[good], scores[~good]).auroc, rebuilt
                )
            )
    return examples, points
