"""The scene autoencoder's output for a photo: where the part is, and how the scene should look."""

from dataclasses import dataclass
from itertools import chain

import cv2
import numpy as np

from inspector.detection.geometry import drop_specks, grow, size_with_area
from inspector.detection.parameters import MaskParameters
from inspector.detection.runtime import Network
from inspector.photos import Array, Size, halve_towards

THUMBNAIL_AREA = 112**2  # pixels
THUMBNAIL_SMALLEST_SIDE = 24


def thumbnail_size(photo_size: Size) -> Size:
    return size_with_area(photo_size, THUMBNAIL_AREA, THUMBNAIL_SMALLEST_SIDE)


def thumbnail(photo: Array, size: Size) -> Array:
    """Shrink the photo to float32 (0 to 255): on a dark belt, fractions of a grey level matter."""
    near = halve_towards(photo, (2 * size[0], 2 * size[1]))
    return cv2.resize(near.astype(np.float32), size, interpolation=cv2.INTER_AREA)


@dataclass(frozen=True)
class Scene:
    """A photo's thumbnail, with its reconstruction and the part's mask at the same size."""

    seen: Array  # (H, W, 3), 0 to 255
    expected: Array  # the same scene under the trained lighting, on the trained background
    mask: Array  # (H, W), 1 on the part and 0 on the background


def pieces(mask: Array, expected: int, parameters: MaskParameters) -> list[Array]:
    """Return one mask for each part. Parts that touch lightly are split, to reach `expected`."""
    solid = (mask > 0.5).view(np.uint8)
    plain = drop_specks(solid, parameters.piece)
    tries = chain(
        [plain], (drop_specks(grow(solid, -by), parameters.piece) for by in (1, 2) if expected)
    )
    cores = next((t for t in tries if expected == cv2.connectedComponents(t)[0] - 1), plain)
    if not cores.any():
        return []
    _, nearest = cv2.distanceTransformWithLabels(1 - cores, cv2.DIST_L2, 3)
    return [mask * (nearest == label) for label in range(1, nearest.max() + 1)]


def reconstruct(
    network: Network,
    seen: Array,
    has_background: bool,
    parameters: MaskParameters,
    gain: Array | None = None,
) -> Scene:
    """Run the scene autoencoder. A known change of light, `gain`, is divided out first."""
    output = network(seen if gain is None else seen / gain)
    expected, mask = np.ascontiguousarray(output[..., :3]), output[..., 3]
    if not has_background:
        return Scene(seen, expected, np.ones_like(mask))
    return Scene(
        seen, expected, mask * grow(drop_specks((mask > 0.5).view(np.uint8), parameters.speck), 1)
    )
