"""Finds the backbone's published weights: in a named folder, in the cache, or by one download."""

import hashlib
import io
import logging
import os
from pathlib import Path
from types import ModuleType
from typing import Any

from tqdm import tqdm

from inspector.photos import PathLike
from inspector.support.errors import InspectorError
from inspector.support.progress import OnProgress, Tracker

REPOSITORY, FILE = "facebook/dinov2-small", "model.safetensors"
REVISION = "ed25f3a31f01632728cabb09d1542f84ab7b0056"
SHA256 = "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1"
FOLDER_VARIABLE = "INSPECTOR_BACKBONE"
DOWNLOADING = "Downloading the pretrained backbone (88 MB, once)"
ADVICE = (
    f"save {FILE} from https://huggingface.co/{REPOSITORY} into a folder, and name that folder "
    f"with --backbone, on the Train page, or in the variable {FOLDER_VARIABLE}."
)


def find_weights(folder: PathLike | None, on_progress: OnProgress) -> Path:
    folder = folder or os.environ.get(FOLDER_VARIABLE)
    if not folder and (cached := _in_cache()):
        return cached
    file = Path(folder, FILE) if folder else _download(on_progress)
    if not file.is_file():
        raise InspectorError(f"There is no {FILE} in {folder}; {ADVICE}")
    if not _is_whole(file):
        raise InspectorError(f"{file} is damaged or is not the DINOv2-S backbone; {ADVICE}")
    return file


def _is_whole(file: Path) -> bool:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest() == SHA256


def _hub() -> ModuleType:
    # The client reads these when it is imported. Plain HTTP can report progress and be cancelled.
    for switch in ("TELEMETRY", "IMPLICIT_TOKEN", "XET", "SYMLINKS_WARNING"):
        os.environ[f"HF_HUB_DISABLE_{switch}"] = "1"
    import huggingface_hub

    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    return huggingface_hub


def _in_cache() -> Path | None:
    """Find an intact copy in the cache. Another program may have put one under the main branch."""
    for revision in (REVISION, "main"):
        cached = _hub().try_to_load_from_cache(REPOSITORY, FILE, revision=revision)
        if isinstance(cached, str) and _is_whole(Path(cached)):
            return Path(cached)
    return None


def _download(on_progress: OnProgress) -> Path:
    """Download the weights into the cache, replacing any damaged copy."""
    hub = _hub()
    tracker = Tracker(on_progress, {DOWNLOADING: 1})
    tracker.report(DOWNLOADING)

    class Reporter(tqdm):  # type: ignore[type-arg]
        def __init__(self, **options: Any) -> None:
            super().__init__(
                total=options["total"], initial=options.get("initial", 0), file=io.StringIO()
            )

        def update(self, n: float | None = 1) -> None:
            self.n += n or 0
            tracker.report(DOWNLOADING, min(1, self.n / (self.total or 88e6)))

    try:
        # The download itself would try for half a minute before it admits that the PC is offline.
        hub.get_hf_file_metadata(hub.hf_hub_url(REPOSITORY, FILE, revision=REVISION))
        damaged = isinstance(hub.try_to_load_from_cache(REPOSITORY, FILE, revision=REVISION), str)
        return Path(
            hub.hf_hub_download(
                REPOSITORY, FILE, revision=REVISION, force_download=damaged, tqdm_class=Reporter
            )
        )
    except InspectorError:
        raise
    except Exception as error:  # the client passes on the errors of whichever HTTP library it uses
        raise InspectorError(
            f"The pretrained backbone could not be downloaded ({type(error).__name__}); connect "
            f"to the internet once, or {ADVICE}"
        ) from error
