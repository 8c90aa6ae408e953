"""What a pixel model gains and loses as its code grows longer. No version is made."""

import tempfile
from collections.abc import Sequence

import numpy as np
import torch

from inspector.detection import heat
from inspector.detection.detector import Detector
from inspector.evaluation.codes import CodeLength
from inspector.evaluation.labels import GOOD
from inspector.evaluation.ranks import Ranks
from inspector.photos import Array
from inspector.progress import OnProgress, Tracker
from inspector.settings import Settings
from inspector.storage.album import Photo
from inspector.training import loop
from inspector.training.family.graphs import Front, train_pixels
from inspector.training.family.networks import Autoencoder
from inspector.training.plan import DESCRIBING, PIXEL_STEPS
from inspector.training.shelf import Shelf

SHORTER = 0.5  # of a version's steps


def fidelity(network: Autoencoder, pictures: torch.Tensor) -> tuple[float, float]:
    """The mean squared error, and the share of the variance that the reconstructions keep."""
    with torch.no_grad():
        error = float((network(pictures) - pictures).square().mean())
    return error, 1 - error / float((pictures - network.mean).square().mean() + 1e-12)


def curve(
    detector: Detector,
    fitted: Sequence[Photo],
    kept_aside: Sequence[Photo],
    holdout: Sequence[Photo],
    settings: Settings,
    lengths: Sequence[int],
    on_progress: OnProgress,
) -> tuple[list[Array], list[CodeLength]]:
    """The example parts, and a point for each length. `detector` aligns the photos."""
    every, names = [*fitted, *kept_aside, *holdout], [f"Trying a code of {n}" for n in lengths]
    cost = 0.5 if settings.model == "pca" else 10
    tracker = Tracker(on_progress, {DESCRIBING: 0.012 * len(every)} | dict.fromkeys(names, cost))
    checked, labelled = np.split(np.arange(len(fitted), len(every)), [len(kept_aside)])
    good = np.array([photo.label == GOOD for photo in holdout], bool)
    shown, weights, examples, points = [checked[0], *labelled[~good][:1]], [], [], []
    with tempfile.TemporaryFile() as file, torch.no_grad():
        shelf = Shelf(file)
        aligned = tracker.map(DESCRIBING, lambda photo: detector.stage(photo.read()), every)
        for number, staged in enumerate(aligned):
            shelf.add(Front()(torch.from_numpy(staged.crop)[None])[0].numpy())
            weights.append(staged.weight)
            examples += [staged.crop] * (number in shown)

        def cells(places: Sequence[int]) -> torch.Tensor:
            return torch.from_numpy(np.stack([shelf[place] for place in places])).float()

        for length, name in zip(lengths, names, strict=True):
            tracker.report(name)
            torch.manual_seed(settings.seed)
            tried = settings.changed(code=length)
            course = loop.Course(
                round(SHORTER * PIXEL_STEPS * settings.effort), tracker, name, tried
            )
            with torch.enable_grad():
                places = range(len(fitted)), checked.tolist()
                network = train_pixels(
                    shelf, *places, tried, course, np.random.default_rng(settings.seed)
                ).cpu()
            residuals = (network(cells([n]))[0][0].numpy() for n in labelled)
            scores = np.array(
                [
                    heat.score_of(heat.smooth(r, weights[n], heat.BROAD))
                    for r, n in zip(residuals, labelled, strict=True)
                ]
            )
            error, kept = fidelity(
                network.autoencoder, network.frame.picture(cells(checked.tolist()))
            )
            rebuilt = list(network(cells(shown))[2].round().byte().numpy())
            points.append(
                CodeLength(length, error, kept, Ranks(scores[good], scores[~good]).auroc, rebuilt)
            )
    return examples, points
