import pytest
import torch

from inspector import Project, Settings
from inspector.training import devices

UNUSABLE = torch.device("meta")  # it takes every operation, and computes nothing


@pytest.fixture(autouse=True)
def unusable_gpu(monkeypatch):
    monkeypatch.setattr(devices, "_chosen", None)
    monkeypatch.setattr(torch.accelerator, "current_accelerator", lambda **_: UNUSABLE)


def test_a_device_is_used_only_after_a_trial_step():
    before = torch.get_rng_state()
    assert devices.passes_trial(devices.CPU)
    assert devices.device() == devices.CPU
    assert torch.equal(torch.get_rng_state(), before)


def test_a_device_that_fails_later_costs_no_training(ten_photos, tmp_path, monkeypatch):
    monkeypatch.setattr(devices, "passes_trial", lambda _: True)
    assert devices.device() == UNUSABLE
    training = Project.create(tmp_path / "p").train(ten_photos, Settings("pca", effort=0.1))
    assert (training.version.number, devices.device()) == (1, devices.CPU)
