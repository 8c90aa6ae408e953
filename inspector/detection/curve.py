"""Changes of light that are not a simple gain: stray light, and another exposure curve.

Each has one unknown, which is estimated from the background alone. The part only confirms or
rejects it, so a discoloured part on an unchanged background is never explained away.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from inspector.detection.geometry import grow
from inspector.detection.parameters import Parameters
from inspector.detection.scene import Scene
from inspector.photos import Array


@dataclass(frozen=True)
class Curve:
    """A change of grey levels: seen = 255 * (as trained / 255) ** power + offset."""

    power: float = 1.0
    offset: float = 0.0

    def undo(self, levels: Array) -> Array:
        """Return the grey levels as they were before the curve, as float32 from 0 to 255."""
        lowered = np.clip((levels - self.offset) / 255, 0, 1, dtype=np.float32)
        return 255 * lowered ** np.float32(1 / self.power)

    def undo_bytes(self) -> Array:
        """Return `undo` as a lookup table of 256 bytes."""
        return self.undo(np.arange(256.0)).round().astype(np.uint8)


def curves_for(scene: Scene, parameters: Parameters) -> Iterator[Curve]:
    """Yield the curves that would bring the background back to its trained level."""
    residual, light = parameters.residual, parameters.light
    clear = grow((scene.mask > 0.5).view(np.uint8), residual.shadow) == 0
    if clear.sum() < residual.fewest_pixels:
        return
    seen, usual = (float(np.median(picture[clear])) for picture in (scene.seen, scene.expected))
    if not 1 < seen < residual.clipped:
        return
    if abs(seen - usual) < light.largest_offset:
        yield Curve(offset=seen - usual)
    if residual.black < usual < residual.clipped:
        power = float(np.log(seen / 255) / np.log(usual / 255))
        if 1 / light.largest_power < power < light.largest_power:
            yield Curve(power=power)
