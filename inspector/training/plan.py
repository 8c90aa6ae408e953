"""What one training works from: its photos and their roles, its lengths, its seed, its stages."""

from collections.abc import Sequence

import numpy as np
import torch

from inspector import photos
from inspector.detection.obstacles import SAME_SHAPE
from inspector.errors import InspectorError
from inspector.photos import Array
from inspector.progress import OnProgress, Tracker
from inspector.settings import Settings
from inspector.storage.album import Photo

READING = "Reading the photos"
OUTLINING = "Finding the part"
LEARNING_SCENE = "Learning the scene"
ALIGNING = "Aligning the parts"
DESCRIBING = "Studying the photos"
LEARNING_PART = "Learning the part"
CALIBRATING = "Setting the first threshold"
PLANTING = "Measuring the smallest visible defect"

KEPT_ASIDE_SHARE, FEWEST_KEPT_ASIDE, MOST_KEPT_ASIDE = 0.2, 3, 60
MOST_OUTLINED = 40  # photos; enough to teach the scene autoencoder
MOST_MEASURED = 200  # photos; enough to show how the light varies
CELLS = 400  # at the usual detail
SCENE_STEPS = 600
FEWEST_STEPS, STEPS_PER_PHOTO, MOST_STEPS = 600, 10, 2000
CHANGED_COPIES, MOST_COPIES_EACH = 160, 6
LONGEST_STRIP = 100  # a photo's long side over its short one


class Plan:
    """Photos are named by their place in `good`."""

    def __init__(self, good: Sequence[Photo], settings: Settings, on_progress: OnProgress) -> None:
        self._good, self.count, self.settings = good, len(good), settings
        self.white = max((photo.white for photo in good if photo.white > 255), default=65535)
        sizes = sorted((photo.size for photo in good), key=lambda size: (size[0] / size[1], size))
        self.size = sizes[len(sizes) // 2]
        if max(self.size) > LONGEST_STRIP * min(self.size):
            raise InspectorError(
                f"The photos are over {LONGEST_STRIP} times as long as wide; cut them into pieces."
            )
        shapes = np.log([width / height for width, height in sizes])
        self.one_shape = np.mean(np.abs(shapes - np.median(shapes)) <= SAME_SHAPE) >= 0.9

        self.random = np.random.default_rng(settings.seed)
        torch.manual_seed(settings.seed)
        order: list[int] = self.random.permutation(len(good)).tolist()
        kept = min(max(round(KEPT_ASIDE_SHARE * len(good)), FEWEST_KEPT_ASIDE), MOST_KEPT_ASIDE)
        self.kept_aside, self.fitted = order[:kept], order[kept:]
        copies = min(round(CHANGED_COPIES * settings.effort), MOST_COPIES_EACH * len(self.fitted))
        self.copied: list[int] = np.resize(self.fitted, copies).tolist()

        self.cells = CELLS * settings.detail**2
        self.scene_steps = round(SCENE_STEPS * settings.effort**0.5)
        steps = min(MOST_STEPS, FEWEST_STEPS + STEPS_PER_PHOTO * len(self.fitted))
        self.detail_steps = round(settings.effort * steps)
        self.tracker = Tracker(on_progress, self._costs())

    def read(self, number: int) -> Array:
        """BGR bytes."""
        return photos.to_bytes(self._good[number].read(), self.white)

    def _costs(self) -> dict[str, float]:
        """The rough seconds of each stage on two cores. Only their proportions matter."""
        fineness, measured = self.cells / CELLS, min(self.count, MOST_MEASURED)
        decoding = 7e-9 * self.size[0] * self.size[1]
        return {
            READING: (0.002 + decoding) * measured,
            OUTLINING: 0.5 + 0.09 * min(self.count, MOST_OUTLINED),
            LEARNING_SCENE: 0.016 * self.scene_steps,
            ALIGNING: 0.5 + 0.003 * measured,
            DESCRIBING: 2 + (0.03 * fineness**1.2 + 3 * decoding) * (self.count + len(self.copied)),
            LEARNING_PART: 0.015 * fineness * self.detail_steps,
            CALIBRATING: 0.003 * fineness * self.count,
            PLANTING: 40 * (0.03 * fineness**1.2 + decoding),
        }
