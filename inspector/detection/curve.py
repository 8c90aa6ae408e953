"""Changes of light that are no mere factor: stray light, and another exposure curve.

Each has one unknown, which the background fixes by itself. The part then only says yes or no, so a
discoloured part on an unchanged background is never explained away.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from inspector.detection.geometry import grow
from inspector.detection.residuals import BLACK, CLIPPED, FEWEST_PIXELS, SHADOW
from inspector.detection.scene import Scene
from inspector.photos import Array

LARGEST_OFFSET = 30  # grey levels
LARGEST_POWER = 1.5


@dataclass(frozen=True)
class Curve:
    """Seen = 255 * (as trained / 255) ** power + offset."""

    power: float = 1.0
    offset: float = 0.0

    def undo(self, levels: Array) -> Array:
        """float32, 0 to 255."""
        lowered = np.clip((levels - self.offset) / 255, 0, 1, dtype=np.float32)
        return 255 * lowered ** np.float32(1 / self.power)

    def undo_bytes(self) -> Array:
        """The same as a table of 256 bytes."""
        return self.undo(np.arange(256.0)).round().astype(np.uint8)


def curves_for(scene: Scene) -> Iterator[Curve]:
    """Those that would bring the background back to its trained level."""
    clear = grow((scene.mask > 0.5).view(np.uint8), SHADOW) == 0
    if clear.sum() < FEWEST_PIXELS:
        return
    seen, usual = (float(np.median(picture[clear])) for picture in (scene.seen, scene.expected))
    if not 1 < seen < CLIPPED:
        return
    if abs(seen - usual) < LARGEST_OFFSET:
        yield Curve(offset=seen - usual)
    if BLACK < usual < CLIPPED:
        power = float(np.log(seen / 255) / np.log(usual / 255))
        if 1 / LARGEST_POWER < power < LARGEST_POWER:
            yield Curve(power=power)
