"""What a version consists of: its files, and every parameter that it needs."""

import hashlib
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import msgspec

from inspector.detection.parameters import Parameters

SCENE, BACKBONE, DETAIL = "scene.onnx", "backbone.onnx", "detail.onnx"
CALIBRATION = "calibration.json"
EMBEDDINGS = "sketches.npy"  # of the training photos, in the order of their ids


@dataclass(frozen=True)
class Manifest:
    files: dict[str, str]  # the SHA-256 of each, by name
    parameters: Parameters
    photo_pixels: float  # the median pixel count of the training photos

    @classmethod
    def of_folder(cls, folder: Path, parameters: Parameters, photo_pixels: float) -> "Manifest":
        return cls(_checksums(folder), parameters, photo_pixels)

    def to_json(self) -> str:
        return msgspec.json.encode(self).decode()

    @classmethod
    def from_json(cls, text: str) -> "Manifest":
        """Parse a manifest. A missing parameter is a ValueError, and never gets today's default."""
        stored = msgspec.json.decode(text)
        manifest = msgspec.convert(stored, cls)
        if missing := _names(asdict(Parameters())) - _names(stored["parameters"]):
            raise ValueError(f"the manifest lacks {', '.join(sorted(missing))}")
        return manifest

    def damaged_files(self, folder: Path) -> list[str]:
        """List the files that are missing, or have changed since training."""
        found = _checksums(folder)
        return [name for name, checksum in self.files.items() if found.get(name) != checksum]


def _names(groups: dict[str, Any]) -> set[str]:
    return {f"{group}.{name}" for group, names in groups.items() for name in names}


def _checksums(folder: Path) -> dict[str, str]:
    sums = {}
    for file in sorted(filter(Path.is_file, folder.glob("*"))):
        with suppress(OSError), file.open("rb") as stream:
            sums[file.name] = hashlib.file_digest(stream, "sha256").hexdigest()
    return sums
