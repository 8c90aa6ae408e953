"""The training objective of each pixel model: input corruption, a penalty, or pretraining."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn import functional

from inspector.settings import Settings
from inspector.training import loop
from inspector.training.optimiser import LearningRates
from inspector.training.pixel_models import errors
from inspector.training.pixel_models.networks import Autoencoder, Convolutional, Level, Linear

RATES = LearningRates(adam=0.003)
BATCH_VALUES, SMALLEST_BATCH, LARGEST_BATCH = 200_000, 4, 64  # small ones make larger batches
EXAMPLE_VALUES = 25_000_000  # held in memory for the mean picture and the principal components
MOST_CHECKED = 16  # validation pictures
# At strength 1; the last is a share of a side.
NOISE, SPECKS, BLOCKS, BLOCK_SIDE = 0.1, 0.05, 3, 0.25
ACTIVE = 0.05  # the share of a sparse code that should be on
# Penalty weights, relative to a reconstruction error that is 1 for the mean picture.
KL_WEIGHT, L1_WEIGHT, JACOBIAN_WEIGHT, VARIATIONAL_WEIGHT = 1.0, 0.25, 1.0, 0.02
STUCK_WEIGHT, FREE_LOGIT = 0.1, 2.0
GREEDY_SHARE = 0.3  # of the steps, for layer-wise pretraining


@dataclass(frozen=True)
class TrainingPictures:
    """The training and validation pictures: their numbers, and a function that loads them."""

    load: Callable[[Sequence[int]], Tensor]
    fitted: Sequence[int]
    validation: Sequence[int]


def train(
    material: TrainingPictures,
    settings: Settings,
    fit_settings: loop.FitSettings,
    random: Generator,
) -> Autoencoder:
    values = material.load(material.fitted[:1]).numel()
    examples = material.load(
        random.permutation(material.fitted)[: max(32, EXAMPLE_VALUES // values)].tolist()
    )
    network: Autoencoder
    if settings.model == "pca":
        network = Linear(examples, min(settings["code"], values))
        if settings["solver"] == "exact":
            network.solve(examples)
            return network.eval()
    else:
        network = Convolutional(examples, settings)
    network, error = network.to(examples.device), error_of(settings)
    baseline = error(network.mean.expand_as(examples[:32]), examples[:32]).mean() + 1e-9
    size = min(max(BATCH_VALUES // values, SMALLEST_BATCH), LARGEST_BATCH)
    del examples

    def batch() -> Tensor:
        return material.load(random.choice(material.fitted, size).tolist())

    def batch_loss() -> Tensor:
        codes, penalty = _encode(network, corrupt(pictures := batch(), settings), settings)
        return error(network.decode(codes), pictures).mean() / baseline + penalty

    def validation_loss() -> float:
        pictures = material.load(material.validation[: MOST_CHECKED * size // SMALLEST_BATCH])
        return float(error(network(pictures), pictures).mean() / baseline)

    if isinstance(network, Convolutional) and settings.model == "stacked":
        pretrain(network, batch, fit_settings.part(0, GREEDY_SHARE))
        fit_settings = fit_settings.part(GREEDY_SHARE, 1)
    loop.fit(network, [batch_loss], RATES, fit_settings, validation_loss)
    return network


def error_of(settings: Settings) -> Callable[[Tensor, Tensor], Tensor]:
    return errors.BY_NAME[settings.options.get("error", "squared")]


def corrupt(pictures: Tensor, settings: Settings) -> Tensor:
    if settings.model != "denoising":
        return pictures
    strength = settings["strength"]
    if settings["corruption"] == "gaussian":
        return pictures + NOISE * strength * torch.randn_like(pictures)
    if settings["corruption"] == "salt-and-pepper":
        dice = torch.rand_like(pictures[:, :1])
        return torch.where(
            dice < SPECKS * strength, (dice < SPECKS * strength / 2).float(), pictures
        )
    spoiled, sides = pictures.clone(), torch.tensor(pictures.shape[2:])
    for picture in spoiled:
        for _ in range(round(BLOCKS * strength)):
            rows, columns = (1 + torch.rand(2) * BLOCK_SIDE * sides).int().tolist()
            y, x = (torch.rand(2) * sides).int().tolist()
            picture[:, y : y + rows, x : x + columns] = float(torch.rand(1))
    return spoiled


def jacobian_size(network: Autoencoder, pictures: Tensor) -> tuple[Tensor, Tensor]:
    """Return the codes, and their Jacobian's squared norm per code value (one random probe)."""
    pictures = pictures.detach().requires_grad_()
    codes = network.encode(pictures)
    probe = torch.randn_like(codes).sign()
    (gradients,) = torch.autograd.grad((codes * probe).sum(), pictures, create_graph=True)
    return codes, (gradients * network.spread).square().sum() / codes.numel()


def _encode(
    network: Autoencoder, pictures: Tensor, settings: Settings
) -> tuple[Tensor, Tensor | float]:
    """Return the codes to decode, and the model's penalty on them."""
    if settings.model == "contractive":
        codes, size = jacobian_size(network, pictures)
        # A saturated sigmoid has no gradient, which the Jacobian alone would reward.
        stuck = (codes.float().logit(1e-6).abs() - FREE_LOGIT).relu().square().mean()
        return codes, settings["strength"] * JACOBIAN_WEIGHT * size + STUCK_WEIGHT * stuck
    if isinstance(network, Convolutional) and network.log_variance is not None:
        halved = network.halved(pictures)
        means, logs = network.top.encode(halved), network.log_variance(halved).clamp(-12, 6) - 3
        divergence = (means.square() + logs.exp() - logs - 1).mean() / 2
        drawn = means + (logs / 2).exp() * torch.randn_like(means)
        return drawn, settings["strength"] * VARIATIONAL_WEIGHT * divergence
    codes = network.encode(pictures)
    if settings.model != "sparse":
        return codes, 0.0
    if settings["penalty"] == "l1":
        return codes, settings["strength"] * L1_WEIGHT * codes.mean()
    active = codes.mean(0)[None, :]
    divergence = errors.cross_entropy(active, torch.full_like(active, ACTIVE)).mean()
    return codes, settings["strength"] * KL_WEIGHT * divergence


def pretrain(
    network: Convolutional, batch: Callable[[], Tensor], fit_settings: loop.FitSettings
) -> None:
    """Train each level in turn to rebuild the output of the earlier levels, which stay frozen."""
    levels = [*network.halvings, network.top]

    def teach(depth: int, level: Level) -> None:
        def batch_loss() -> Tensor:
            with torch.no_grad():
                values = network.prepared(batch())
                for earlier in levels[:depth]:
                    values = earlier.encode(values)
            top = level is network.top
            values = values.flatten(1) if top else values
            rebuilt = level.decode(level.encode(values * network.scale if top else values))
            return functional.mse_loss(rebuilt, values) / (values.square().mean() + 1e-9)

        part = fit_settings.part(depth / len(levels), (depth + 1) / len(levels))
        loop.fit(level, [batch_loss], RATES, replace(part, steps=max(part.steps, 10)))

    for depth, level in enumerate(levels):
        teach(depth, level)
