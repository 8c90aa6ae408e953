"""The colour scale of all heatmaps. It follows the threshold, so good parts get little colour."""

import cv2
import numpy as np

from inspector.detection.heatmap import defect_mask
from inspector.inspection.decision import OUTLINED
from inspector.inspection.result import Result
from inspector.photos import Array, size_of

NO_COLOUR_BELOW = 0.82  # of the threshold; lower residuals get no colour
HOTTEST = 1.7  # of the threshold
# The residual as a share of the threshold, then red, green, blue and opacity.
STOPS = np.array(
    [
        (0, 10, 20, 50, 0),
        (NO_COLOUR_BELOW, 60, 150, 255, 0),
        (0.95, 70, 200, 255, 55),
        (1.0, 255, 225, 50, 100),
        (1.25, 255, 120, 20, 110),
        (HOTTEST, 235, 20, 50, 115),
    ]
)
SCALE = np.stack(
    [np.interp(np.linspace(0, HOTTEST, 256), STOPS[:, 0], column) for column in STOPS.T[1:]], -1
).astype(np.uint8)


def colours(residual_map: Array, threshold: float) -> Array:
    """Colour the map as RGBA bytes (H, W, 4). Without the alpha, low residuals are dark blue."""
    steps = cv2.convertScaleAbs(residual_map, alpha=255 / HOTTEST / max(threshold, 1e-3))
    return cv2.LUT(cv2.merge([steps] * 4), SCALE[None])


def defect_outlines(residual_map: Array, threshold: float) -> list[Array]:
    """Return polygons (N, 2) around a rejected part's defects."""
    mask = defect_mask(residual_map, threshold)
    contours, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    return [contour.reshape(-1, 2) for contour in contours]


def laid_over(photo: Array, residual_map: Array, threshold: float) -> Array:
    x, y, width, height = cv2.boundingRect(
        (residual_map > NO_COLOUR_BELOW * threshold).view(np.uint8)
    )
    picture, warm = photo.copy(), np.s_[y : y + height, x : x + width]
    if width:
        heat = colours(residual_map[warm], threshold)
        opacity = heat[..., 3].astype(np.float32) / 255
        paint = cv2.cvtColor(heat, cv2.COLOR_RGBA2BGR)
        picture[warm] = cv2.blendLinear(paint, photo[warm], opacity, 1 - opacity)
    return picture


def heatmap(photo: Array, result: Result) -> Array:
    """Draw the result's heatmap over the photo (BGR bytes)."""
    if result.finding is None or result.finding.recapture_reason:  # such a map would mislead
        return photo
    residual_map = result.finding.heatmap.render(size_of(photo))
    picture = laid_over(photo, residual_map, result.threshold)
    if result.verdict in OUTLINED:
        outlines = defect_outlines(residual_map, result.threshold)
        cv2.polylines(picture, outlines, True, (255, 255, 255), 1, cv2.LINE_AA)
    return picture
