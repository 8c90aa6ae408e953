import shutil
import socket

import pytest

from inspector import InspectorError
from inspector.support.progress import silent
from inspector.training.pretrained import FILE, REVISION, find_weights


def test_the_weights_may_come_from_a_named_folder(tmp_path, monkeypatch):
    shutil.copy(find_weights(None, silent), tmp_path / FILE)
    assert find_weights(tmp_path, silent) == tmp_path / FILE
    monkeypatch.setenv("INSPECTOR_BACKBONE", str(tmp_path))
    assert find_weights(None, silent) == tmp_path / FILE


def test_a_damaged_copy_in_the_cache_is_fetched_again_at_the_pinned_revision(tmp_path, monkeypatch):
    def download(repository, file, revision, force_download, **_):
        assert (revision, force_download) == (REVISION, True)
        return shutil.copy(whole, cached)

    whole = find_weights(None, silent)
    (cached := tmp_path / FILE).write_bytes(b"cut off")
    monkeypatch.delenv("INSPECTOR_BACKBONE", raising=False)
    monkeypatch.setattr("huggingface_hub.try_to_load_from_cache", lambda *_, **__: str(cached))
    monkeypatch.setattr("huggingface_hub.get_hf_file_metadata", lambda _: None)
    monkeypatch.setattr("huggingface_hub.hf_hub_download", download)
    assert find_weights(None, silent).stat().st_size == whole.stat().st_size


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
