"""Draws the pictures of docs/method.md: one example photo at each step of an inspection.

python assets/method_pictures.py
"""

import tempfile
from pathlib import Path

import cv2
import numpy as np

from inspector import demo, photos
from inspector.demo.drawing import draw
from inspector.inspection.capture import Capture
from inspector.reports import overlay

FOLDER = Path(__file__).resolve().parent / "method"
WIDTH = 420  # pixels
MASK_COLOUR = (255, 140, 60)  # BGR


def save(name: str, picture: np.ndarray, in_cells: bool = False) -> None:
    size = WIDTH, round(WIDTH * picture.shape[0] / picture.shape[1])
    way = cv2.INTER_NEAREST if in_cells else cv2.INTER_CUBIC
    photos.write(FOLDER / f"{name}.png", cv2.resize(picture, size, interpolation=way))


def as_colours(features: np.ndarray, inspected: np.ndarray) -> np.ndarray:
    """Show the first three principal components of the inspected cells."""
    centred = features[inspected] - features[inspected].mean(axis=0)
    components = centred @ np.linalg.svd(centred, full_matrices=False)[2][:3].T
    picture = np.zeros((*inspected.shape, 3), np.uint8)
    picture[inspected] = 255 * (components - components.min(axis=0)) / np.ptp(components, axis=0)
    return picture


def main() -> None:
    moved = draw(np.random.default_rng(3), "scratch", "moved")
    photo = cv2.convertScaleAbs(moved, alpha=0.68)
    with tempfile.TemporaryDirectory() as folder:
        inspector = demo.build(Path(folder, "demo")).parts.versions.inspector()
    detector, result = inspector.detector, inspector.inspect(Capture("example", photo))
    aligned = detector.preprocess(photo)
    scene = aligned.illumination.scene
    mask = 0.5 * cv2.resize(scene.mask, photos.size_of(photo))
    inspected = detector.calibration.setup.crop_area.inspected > 0
    cells = overlay.colours(result.finding.heatmap.cells, result.threshold)

    save("1-photo", photo)
    save("2-mask", cv2.blendLinear(np.full_like(photo, MASK_COLOUR), photo, mask, 1 - mask))
    save("3-expected", cv2.convertScaleAbs(scene.expected))
    save("4-aligned", aligned.crop)
    save("5-features", as_colours(detector.networks.backbone(aligned.crop), inspected), True)
    save("6-residual", cv2.cvtColor(cells, cv2.COLOR_RGBA2BGR), True)
    save("7-result", overlay.heatmap(photo, result))


if __name__ == "__main__":
    main()
