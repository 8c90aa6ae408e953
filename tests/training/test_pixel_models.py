"""The pixel models on scikit-learn's digits, through the code that trains versions."""

from functools import cache

import numpy as np
import pytest
import torch
from sklearn.datasets import load_digits
from sklearn.decomposition import PCA

from inspector import InspectorError, Settings
from inspector.evaluation.codes import cluster, purity
from inspector.settings.models import OPTIONS
from inspector.support.progress import Tracker, silent
from inspector.training import loop
from inspector.training.lengths import fidelity
from inspector.training.pixel_models import errors, objectives
from inspector.training.pixel_models.graphs import Frame
from inspector.training.pixel_models.networks import Convolutional

DIGITS = load_digits()
PICTURES = torch.from_numpy(DIGITS.images[:, None] / 16).float()
EVERY = list(range(len(PICTURES)))


def fit_settings(settings, steps, reports=None):
    return loop.FitSettings(
        steps, Tracker(silent if reports is None else reports.append, {"": 1}), "", settings
    )


@cache
def trained(model, steps=300, fitted=None, **options):
    settings = Settings(model, options=options)
    torch.manual_seed(0)
    material = objectives.TrainingPictures(
        lambda places: PICTURES[list(places)], EVERY[:fitted], EVERY[-200:]
    )
    return objectives.train(
        material, settings, fit_settings(settings, steps), np.random.default_rng(0)
    )


def error(network, pictures=PICTURES):
    return fidelity(network, pictures)[0]


def codes(network):
    return network.encode(PICTURES).detach()


def test_a_linear_code_of_16_keeps_85_percent_and_one_of_64_everything():
    assert fidelity(trained("pca", code=16), PICTURES) == pytest.approx((0.011, 0.85), rel=0.02)
    assert error(trained("pca", code=64)) < 1e-10


def test_ten_clusters_of_the_codes_are_mostly_one_digit_each():
    found = cluster(codes(trained("pca", code=16)).numpy(), 10)
    assert purity(found, DIGITS.target.tolist()) == pytest.approx(0.79, abs=0.02)


def test_gradients_find_the_principal_subspace():
    learned = torch.linalg.qr(trained("pca", 2000, code=4, solver="gradient").up.detach().T)[
        0
    ].numpy()
    cosines = np.linalg.svd(PCA(4).fit(DIGITS.data).components_ @ learned)[1]
    assert cosines.min() > 0.99


def test_a_non_linear_code_of_2_beats_the_linear_one():
    assert error(trained("pixel", 1000, code=2)) < 0.85 * error(trained("pca", code=2))


@pytest.mark.parametrize("corruption", OPTIONS["corruption"].choices)
def test_a_denoising_model_removes_its_noise(corruption):
    torch.manual_seed(1)
    options = {"corruption": corruption, "strength": 3}
    spoiled = objectives.corrupt(PICTURES, Settings("denoising", options=options))

    def left(pictures):
        return float((pictures.detach() - PICTURES).square().mean())

    repaired = left(trained("denoising", **options)(spoiled))
    assert repaired < min(0.6 * left(spoiled), 0.9 * left(trained("pixel")(spoiled)))


@pytest.mark.parametrize("penalty", OPTIONS["penalty"].choices)
def test_a_sparse_code_is_mostly_off(penalty):
    free, sparse = trained("sparse", strength=0), trained("sparse", penalty=penalty, strength=4)
    assert (codes(sparse) > 0.2).float().mean() < 0.15 < 0.5 < (codes(free) > 0.2).float().mean()
    assert fidelity(sparse, PICTURES)[1] > 0.7


def test_a_contractive_code_has_a_smaller_jacobian():
    def size(network):
        gradients = torch.func.vmap(torch.func.jacrev(lambda x: network.encode(x[None])))(
            PICTURES[:100]
        )
        return float(gradients.detach().square().sum())

    free, contractive = trained("contractive", strength=0), trained("contractive", strength=10)
    assert size(contractive) < 0.5 * size(free)
    assert fidelity(contractive, PICTURES)[1] > 0.6


def test_the_contractive_penalty_pulls_a_stuck_code_back():
    torch.manual_seed(0)
    network = Convolutional(PICTURES, settings := Settings("contractive"))
    bias = torch.nn.init.constant_(network.top.down.bias, 60)
    stuck, penalty = objectives._encode(network, PICTURES[:50], settings)
    assert stuck.min() > 0.99
    assert (torch.autograd.grad(penalty, bias)[0] > 1e-4).all()


def test_random_variational_codes_give_digits():
    def distance_from_real(network):
        made = network.decode(
            torch.randn(200, 8, generator=torch.Generator().manual_seed(0))
        ).detach()
        return float(torch.cdist(made.flatten(1), PICTURES.flatten(1)).min(1).values.mean())

    variational = trained("variational", code=8, strength=10)
    assert codes(variational).var(0).max() < 1.5 < codes(trained("pixel", code=8)).var(0).max()
    assert distance_from_real(variational) < 1.5


def test_greedy_pretraining_teaches_each_level_before_any_fine_tuning():
    torch.manual_seed(0)
    network, reports = Convolutional(PICTURES, settings := Settings("stacked")), []
    before = error(network)
    objectives.pretrain(
        network,
        lambda: PICTURES[torch.randint(len(EVERY), (64,))],
        fit_settings(settings, 400, reports),
    )
    assert error(network.eval()) < 0.4 * before
    assert [r.fraction for r in reports] == sorted(r.fraction for r in reports)
    assert fidelity(trained("stacked"), PICTURES)[1] > 0.85


@pytest.mark.parametrize(
    "options",
    [
        *({"activation": name} for name in OPTIONS["activation"].choices),
        *({"error": name} for name in OPTIONS["error"].choices),
        *({"tied": True}, {"batch_norm": True}, {"dropout": 0.2}),
    ],
    ids=str,
)
def test_each_option_learns_and_makes_a_difference(options):
    network, usual = trained("pixel", **options), trained("pixel")
    assert fidelity(network, PICTURES)[1] > 0.6
    is_usual = options in ({"activation": "leaky-relu"}, {"error": "squared"})
    assert (error(network) == error(usual)) == is_usual


def test_tied_weights_and_weight_decay_shrink_the_network():
    def weights(network):
        return torch.cat([p.detach().flatten() for p in network.parameters()])

    assert len(weights(trained("pixel", tied=True))) < 0.55 * len(weights(trained("pixel")))
    assert weights(trained("pixel", weight_decay=1)).norm() < 0.9 * weights(trained("pixel")).norm()


def test_early_stopping_keeps_the_weights_that_did_best_on_other_photos():
    stopped, run_out = (
        trained("pixel", 800, 12, code=2, early_stopping=on) for on in (True, False)
    )
    assert error(stopped, PICTURES[-200:]) < error(run_out, PICTURES[-200:])


def test_unwrapping_turns_a_rotation_into_a_shift_and_can_be_undone():
    frame, (y, x) = Frame(20, 20, polar=True), np.indices((140, 140)) - 69.5
    upright = torch.from_numpy(np.exp(-((x - 30) ** 2 + y**2) / 200)).float().expand(1, 3, -1, -1)

    def unwrapped(picture):
        return frame.picture(torch.pixel_unshuffle(picture, 7).permute(0, 2, 3, 1))

    assert torch.allclose(
        unwrapped(upright.rot90(1, (2, 3))), unwrapped(upright).roll(-70, 3), atol=1e-4
    )
    assert torch.allclose(frame.upright(unwrapped(upright)), upright, atol=0.02)


@pytest.mark.parametrize("measure", errors.BY_NAME.values())
def test_an_error_is_zero_only_for_a_perfect_reconstruction(measure):
    assert measure(PICTURES, PICTURES).max() < 1e-4 < measure(PICTURES.flip(0), PICTURES).mean()


@pytest.mark.parametrize(
    ("model", "options", "message"),
    [
        ("pixel", {"code": 60_000}, "simply copy"),
        ("pca", {"code": 19_600}, "simply copy"),
        ("sparse", {"code": 60_000, "strength": 0}, "simply copy"),
        ("sparse", {"code": 60_000}, "from 1 to 2048"),
        ("pca", {"dropout": 0.1}, "no dropout option"),
        ("standard", {"code": 8}, "no code option"),
        ("pixel", {"activation": "swish"}, "one of"),
        ("pixel", {"dropout": float("nan")}, "from 0 to 0.9"),
    ],
)
def test_options_that_make_no_sense_are_refused(model, options, message):
    with pytest.raises(InspectorError, match=message):
        Settings(model, options=options)
