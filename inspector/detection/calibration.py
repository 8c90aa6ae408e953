"""Everything in a version apart from its networks, and the files that hold a version."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from inspector.detection.framing import FramingLimits
from inspector.detection.heatmap import BROAD, Smoothing
from inspector.detection.preprocess import SceneSetup
from inspector.photos import Array, Size

SCENE, BACKBONE, DETAIL = "scene.onnx", "backbone.onnx", "detail.onnx"
CALIBRATION = "calibration.json"
EMBEDDINGS = "sketches.npy"  # of the training photos, in the order of their ids
# Of good parts' log scores, from their median to the first threshold. Their tail is long, so a few
# percent lie beyond.
DEVIATIONS = 2.15


@dataclass(frozen=True)
class Calibration:
    photo_size: Size | None  # None where the training photos have many shapes
    white: int | None  # the level of white in 16-bit photos; None if training had none
    setup: SceneSetup
    framing: FramingLimits
    typical_residual: float  # of good photos kept aside; it is 1 on the score's scale
    first_threshold: float
    on_pixels: bool  # the model rebuilds pixels, whose small differences need 32 bits
    smoothing: Smoothing = BROAD  # the files of format 2 name none

    def save(self, folder: Path) -> None:
        (folder / CALIBRATION).write_bytes(msgspec.json.encode(self, enc_hook=_from_array))

    @classmethod
    def load(cls, folder: Path) -> "Calibration":
        text = (folder / CALIBRATION).read_bytes()
        return msgspec.json.decode(text, type=cls, dec_hook=_to_array)


def _from_array(array: Array) -> Any:
    return array.tolist()


def _to_array(_: type, values: Any) -> Array:
    return np.array(values, np.float32)
