import torch

from inspector.training.detail import allowance


def residuals():
    return 1 + 0.05 * torch.randn(64, 6, 6, generator=torch.Generator().manual_seed(0))


def test_a_small_defect_on_a_smooth_place_outweighs_a_grainy_place():
    good = residuals()
    good[:, 0] *= 2
    spotted = good[0].clone()
    spotted[4, 4] = 1.6
    assert spotted.argmax() < 6
    assert (spotted.square() - allowance(good, torch.ones_like(good))).argmax() == 4 * 6 + 4


def test_places_that_differ_only_by_chance_or_lie_off_the_part_get_no_allowance():
    good, weights = residuals(), torch.ones(64, 6, 6)
    good[:, 0], weights[:, 0] = 3, 0
    assert allowance(good, weights).abs().max() < 0.1
