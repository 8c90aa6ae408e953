"""Finds the backbone's published weights: in a named folder, in the cache, or by one download."""

import hashlib
import io
import logging
import os
from pathlib import Path
from typing import Any

from tqdm import tqdm

from inspector.errors import InspectorError
from inspector.photos import PathLike
from inspector.progress import OnProgress, Tracker

REPOSITORY, FILE = "facebook/dinov2-small", "model.safetensors"
SHA256 = "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1"
FOLDER_VARIABLE = "INSPECTOR_BACKBONE"
DOWNLOADING = "Downloading the pretrained backbone (88 MB, once)"
ADVICE = (
    f"save {FILE} from https://huggingface.co/{REPOSITORY} into a folder, and name that folder "
    f"with --backbone, on the Train page, or in the variable {FOLDER_VARIABLE}."
)


def find_weights(folder: PathLike | None, on_progress: OnProgress) -> Path:
    folder = folder or os.environ.get(FOLDER_VARIABLE)
    file = Path(folder, FILE) if folder else _from_hub(on_progress)
    if not file.is_file():
        raise InspectorError(f"There is no {FILE} in {folder}; {ADVICE}")
    with file.open("rb") as stream:
        if hashlib.file_digest(stream, "sha256").hexdigest() != SHA256:
            raise InspectorError(f"{file} is damaged or is not the DINOv2-S backbone; {ADVICE}")
    return file


def _from_hub(on_progress: OnProgress) -> Path:
    # The client reads these when it is imported. Plain HTTP can report progress and be cancelled.
    for switch in ("TELEMETRY", "IMPLICIT_TOKEN", "XET", "SYMLINKS_WARNING"):
        os.environ[f"HF_HUB_DISABLE_{switch}"] = "1"
    import huggingface_hub

    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    if isinstance(cached := huggingface_hub.try_to_load_from_cache(REPOSITORY, FILE), str):
        return Path(cached)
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
        huggingface_hub.get_hf_file_metadata(huggingface_hub.hf_hub_url(REPOSITORY, FILE))
        return Path(huggingface_hub.hf_hub_download(REPOSITORY, FILE, tqdm_class=Reporter))
    except InspectorError:
        raise
    except Exception as error:  # the client passes on the errors of whichever HTTP library it uses
        raise InspectorError(
            f"The pretrained backbone could not be downloaded ({type(error).__name__}); connect "
            f"to the internet once, or {ADVICE}"
        ) from error
