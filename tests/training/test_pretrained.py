import shutil
import socket

import pytest

from inspector import InspectorError
from inspector.progress import silent
from inspector.training.pretrained import FILE, find_weights


def test_the_weights_may_come_from_a_named_folder(tmp_path, monkeypatch):
    shutil.copy(find_weights(None, silent), tmp_path / FILE)
    assert find_weights(tmp_path, silent) == tmp_path / FILE
    monkeypatch.setenv("INSPECTOR_BACKBONE", str(tmp_path))
    assert find_weights(None, silent) == tmp_path / FILE


def test_missing_or_other_weights_are_refused(tmp_path):
    with pytest.raises(InspectorError, match="There is no model"):
        find_weights(tmp_path, silent)
    (tmp_path / FILE).write_bytes(b"other weights")
    with pytest.raises(InspectorError, match="not the DINOv2-S backbone"):
        find_weights(tmp_path, silent)


def test_without_internet_or_weights_training_says_what_to_do(command, ten_photos, tmp_path):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        done = command(
            *("train", tmp_path / "new", *ten_photos),
            HF_ENDPOINT=f"http://127.0.0.1:{deaf.getsockname()[1]}",
            HF_HUB_CACHE=tmp_path / "cache",
            INSPECTOR_BACKBONE="",
        )
    assert done.returncode == 1
    assert "--backbone" in done.stderr.splitlines()[-1]
    assert not (tmp_path / "new").exists()
