"""One trained version, from a decoded photo to everything that the threshold does not change."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from inspector import photos
from inspector.detection import heat
from inspector.detection.calibration import BACKBONE, DETAIL, SCENE, Calibration
from inspector.detection.geometry import rescale, zoom_of
from inspector.detection.obstacles import scene_obstacle, size_obstacle
from inspector.detection.runtime import Network
from inspector.detection.shift import Shift, in_words, shifts_of
from inspector.detection.stage import Staged, stage
from inspector.detection.view import View
from inspector.photos import Array, size_of

CLEAR_DEFECT = 1.6  # of the first threshold


@dataclass(frozen=True)
class Finding:
    score: float  # a typical good part scores 1
    heat: heat.Heat
    outline: tuple[Array, ...]  # of the part: polygons (N, 2) in the photo's pixels
    part_residual: float  # the change on the part; 1 is the limit of what training showed
    background_residual: float | None  # the same on the background, if there is one
    shifts: tuple[Shift, ...]
    obstacle: str | None  # why the photo cannot be judged
    discolouration: str | None  # set when the colour of the whole part decides the score


@dataclass(frozen=True)
class Networks:
    scene: Network
    backbone: Network
    detail: Network

    @classmethod
    def load(cls, folder: Path) -> "Networks":
        return cls(
            Network(folder / SCENE, exact=True),
            Network(folder / BACKBONE),
            Network(folder / DETAIL),
        )


class Detector:
    def __init__(self, networks: Networks, calibration: Calibration) -> None:
        self._networks = networks
        self.calibration = calibration

    @classmethod
    def load(cls, folder: Path) -> "Detector":
        return cls(Networks.load(folder), Calibration.load(folder))

    def examine(self, photo: Array) -> Finding:
        """`photo` is BGR, 8 or 16 bits, of any size."""
        known, networks = self.calibration, self._networks
        setup, size = known.setup, size_of(photo)
        staged = stage(networks.scene, setup, photos.to_bytes(photo, known.white))
        light, view = staged.lit.light, View.of(staged, setup)

        residual = networks.detail(networks.backbone(staged.crop)) / known.typical_residual
        cells, discoloured = self._with_tint(heat.smooth(residual, staged.weight), staged)
        if staged.parts != setup.parts:  # each part that is there may well be flawless
            cells = np.maximum(cells, CLEAR_DEFECT * known.first_threshold * staged.weight)

        to_photo = rescale(setup.thumbnail_size, size)
        from_cells = setup.window.to_template @ rescale(setup.window.grid, setup.window.size)
        placements = tuple(to_photo @ pose @ from_cells for pose in staged.poses)
        background = light.background_excess
        if background is not None:
            background = max(background, light.debris_excess)
        wrong_size = size_obstacle(size, known.photo_size, self._used_share())
        return Finding(
            score=heat.score_of(cells),
            heat=heat.Heat(cells, placements, size),
            outline=_outline(staged, to_photo),
            part_residual=light.part_excess,
            background_residual=background,
            shifts=shifts_of(light, view, known.view),
            obstacle=wrong_size or scene_obstacle(staged, view, known.view, setup),
            discolouration=in_words(light.tint) if discoloured else None,
        )

    def _with_tint(self, cells: Array, staged: Staged) -> tuple[Array, bool]:
        """The features hardly see an even change of colour, so that is scored on its own.

        Also says whether the colour of the whole part is what is wrong.
        """
        threshold, local = self.calibration.first_threshold, heat.score_of(cells)
        tint = threshold * staged.lit.light.tint_excess
        if tint <= max(threshold, local):
            return cells, False
        if local < CLEAR_DEFECT * threshold:
            return np.maximum(cells, tint * staged.weight), True
        # A missing or wrong component also changes the colour, and is the thing to point at.
        worst = cells >= np.sort(cells, axis=None)[-heat.SCORED_CELLS]
        return np.where(worst, np.maximum(cells, tint), cells), False

    def _used_share(self) -> float:
        """Crop pixels for each pixel of a training photo, along a side."""
        setup = self.calibration.setup
        to_photo = rescale(setup.thumbnail_size, self.calibration.photo_size or (1, 1))
        return 1 / zoom_of(to_photo @ setup.window.to_template)


def _outline(staged: Staged, to_photo: Array) -> tuple[Array, ...]:
    mask = staged.lit.scene.mask
    fine = cv2.resize(mask, None, fx=3, fy=3, interpolation=cv2.INTER_LINEAR)
    contours, _ = cv2.findContours(
        (fine > 0.5).view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE
    )
    matrix = (to_photo @ rescale(size_of(fine), size_of(mask)))[:2]
    polygons = (cv2.approxPolyDP(contour, 0.8, True).astype(np.float32) for contour in contours)
    return tuple(cv2.transform(polygon, matrix).reshape(-1, 2) for polygon in polygons)
