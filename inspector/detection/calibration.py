"""What training measured on the good photos, and the file that holds it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from inspector.detection.framing import FramingLimits
from inspector.detection.manifest import CALIBRATION
from inspector.detection.parameters import Parameters
from inspector.detection.preprocess import SceneSetup
from inspector.photos import Array, Size

# Standard deviations of good parts' log scores, from their median to the first threshold. Their
# tail is long, so a few percent lie beyond.
DEVIATIONS = 2.15


@dataclass(frozen=True)
class Calibration:
    photo_size: Size | None  # None where the training photos have many shapes
    white: int | None  # the level of white in 16-bit photos; None if training had none
    setup: SceneSetup
    framing: FramingLimits
    typical_residual: float  # of the validation photos; it is 1 on the score's scale
    first_threshold: float
    on_pixels: bool  # the model rebuilds pixels, whose small differences need 32 bits

    def save(self, folder: Path) -> None:
        stored = msgspec.to_builtins(self, enc_hook=_from_array)
        setup = stored["setup"]
        del setup["parameters"]
        stored["view"], setup["window"] = stored.pop("framing"), setup.pop("crop_area")
        (folder / CALIBRATION).write_bytes(msgspec.json.encode(stored))

    @classmethod
    def load(cls, folder: Path, parameters: Parameters) -> "Calibration":
        """Read the calibration. Version files never change, so two keys keep their stored names."""
        stored = msgspec.json.decode((folder / CALIBRATION).read_bytes())
        setup = stored["setup"]
        setup["parameters"] = msgspec.to_builtins(parameters)
        stored["framing"], setup["crop_area"] = stored["view"], setup["window"]
        return msgspec.convert(stored, cls, dec_hook=_to_array)


def _from_array(array: Array) -> Any:
    return array.tolist()


def _to_array(_: type, values: Any) -> Array:
    return np.array(values, np.float32)
