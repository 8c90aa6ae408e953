"""One trained version, from a decoded photo to everything that the threshold does not change."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import cv2
import numpy as np

from inspector import photos
from inspector.detection import heatmap, zones
from inspector.detection.calibration import BACKBONE, DETAIL, SCENE, Calibration
from inspector.detection.framing import Framing
from inspector.detection.geometry import apply, rescale, zoom_of
from inspector.detection.preprocess import AlignedCrop, preprocess
from inspector.detection.recapture import is_empty_belt, scene_reason, size_reason
from inspector.detection.runtime import Cores, Network
from inspector.detection.shift import Shift, in_words, shifts_of
from inspector.detection.zones import IgnoreRules, Zone
from inspector.photos import Array, Size, size_of
from inspector.support.parallel import parallel_map

LOCAL_CAUSE = 0.5  # of the score for colour; a local defect that scores as much is the cause
WRONG_COUNT = 1.6  # of the first threshold: the score of a photo with too few or too many parts
FOCUS = 6  # the power of its residual by which a cell counts in the photo's code
EMBEDDING_GRID = 3  # along each side


@dataclass(frozen=True)
class Finding:
    score: float  # a typical good part scores 1
    heatmap: heatmap.Heatmap
    outline: tuple[Array, ...]  # of the part: polygons (N, 2) in the photo's pixels
    ignored: tuple[Array, ...]  # the zones that were not judged, likewise
    part_residual: float  # the change on the part; 1 is the limit of what training showed
    background_residual: float | None  # the same on the background, if there is one
    shifts: tuple[Shift, ...]
    empty_belt: bool  # the photo shows the bare background, as it was trained
    recapture_reason: str | None  # why the photo cannot be judged
    discolouration: str | None  # set when the colour of the whole part decides the score

    def with_fault(self, fault: str | None) -> "Finding":
        """A fault of the camera is not in the pixels, and no version or threshold overrules it."""
        return replace(self, recapture_reason=fault) if fault else self


@dataclass(frozen=True)
class Study:
    finding: Finding
    crop: Array  # the aligned part, as BGR bytes
    code: Array  # a vector
    rebuilt: Array | None  # the crop as a pixel model rebuilds it, smaller


@dataclass(frozen=True)
class Networks:
    scene: Network
    backbone: Network
    detail: Network

    @classmethod
    def load(cls, folder: Path, exact: bool) -> "Networks":
        ways: list[tuple[Path, bool, Cores]] = [
            (folder / BACKBONE, exact, "all"),
            (folder / SCENE, True, "one"),
            (folder / DETAIL, exact, "all"),
        ]
        backbone, scene, detail = parallel_map(lambda way: Network(*way), ways)
        return cls(scene, backbone, detail)


@dataclass(frozen=True)
class Detector:
    networks: Networks
    calibration: Calibration
    usual_pixels: float = 0  # the median number in a training photo
    ignore_rules: IgnoreRules = field(default_factory=IgnoreRules)
    placed: dict[Zone, Array] = field(default_factory=dict)  # zones already found, in cells

    @classmethod
    def load(cls, folder: Path, trained_sizes: Sequence[Size]) -> "Detector":
        calibration = Calibration.load(folder)
        pixels = float(np.median(np.prod(trained_sizes, axis=1)))
        return cls(Networks.load(folder, calibration.on_pixels), calibration, pixels)

    def to_bytes(self, photo: Array) -> Array:
        known = self.calibration
        return photos.to_bytes(
            photo, known.white or photos.likeliest_white(photo, known.framing.level)
        )

    def preprocess(self, photo: Array) -> AlignedCrop:
        return preprocess(self.networks.scene, self.calibration.setup, self.to_bytes(photo))

    def areas(self, photo: Array) -> tuple[float, float]:
        """The pixels of the part, and those of them that are not ignored."""
        aligned = self.preprocess(photo)
        cell = zoom_of(aligned.placements[0]) ** 2
        return cell * float(aligned.weight.sum()), cell * float(self._watched(aligned.weight).sum())

    def embedding(self, photo: Array) -> tuple[Array, Array]:
        """Its sketch, and the placement of its first tile."""
        aligned = self.preprocess(photo)
        return embedding_of(
            self.networks.backbone(aligned.crop), aligned.weight
        ), aligned.placements[0]

    def examine(self, photo: Array) -> Finding:
        """`photo` is BGR, 8 or 16 bits, of any size."""
        aligned = self.preprocess(photo)
        residual = self.networks.detail(self.networks.backbone(aligned.crop))
        return self._finding(aligned, residual, size_of(photo))

    def study(self, photo: Array) -> Study:
        aligned = self.preprocess(photo)
        residual, code, *rebuilt = self.networks.detail.outputs(
            self.networks.backbone(aligned.crop)
        )
        finding = self._finding(aligned, residual, size_of(photo))
        if code.ndim > 1:  # one for each cell: those where the part looks most unusual stand for it
            weights = (finding.heatmap.cells / (finding.heatmap.cells.max() + 1e-9)) ** FOCUS + 1e-9
            code = np.tensordot(weights / weights.sum(), code, 2)
        return Study(
            finding, aligned.crop, code, cv2.convertScaleAbs(rebuilt[0]) if rebuilt else None
        )

    def _finding(self, aligned: AlignedCrop, residual: Array, size: Size) -> Finding:
        known, setup, ignore_rules = self.calibration, self.calibration.setup, self.ignore_rules
        light, framing = aligned.illumination.light, Framing.of(aligned, setup)

        residual = residual / known.typical_residual
        placements, weight = aligned.placements, self._watched(aligned.weight)
        fewest = self._fewest_cells(size, zoom_of(placements[0]) ** 2, weight)
        cells = zones.without_small(heatmap.smooth(residual, weight, known.smoothing), fewest)
        cells, discoloured = self._with_tint(cells, weight, light.tint_excess)
        if aligned.parts != setup.parts:  # each part that is there may well be flawless
            cells = np.maximum(cells, WRONG_COUNT * known.first_threshold * weight)

        background = light.background_excess
        if background is not None:
            background = max(background, light.debris_excess)
        wrong_size = size_reason(size, known.photo_size, self._used_share())
        return Finding(
            score=heatmap.score_of(cells),
            heatmap=heatmap.Heatmap(cells, placements, size),
            outline=_outline(aligned.illumination.scene.mask, size),
            ignored=tuple(
                apply(m, polygon) for m in placements for polygon in ignore_rules.ignored
            ),
            part_residual=light.part_excess,
            background_residual=background,
            shifts=shifts_of(light, framing, known.framing),
            empty_belt=background is not None and is_empty_belt(framing, known.framing, aligned),
            recapture_reason=wrong_size or scene_reason(aligned, framing, known.framing, setup),
            discolouration=in_words(light.tint) if discoloured else None,
        )

    def _fewest_cells(self, size: Size, cell_pixels: float, weight: Array) -> int:
        """The smallest defect area, which counts in the pixels of a training photo, in cells."""
        if not self.ignore_rules.smallest_area:
            return 0
        scale = size[0] * size[1] / self.usual_pixels
        if self.calibration.photo_size is None:  # a larger photo may show more, and not larger
            scale = min(scale, 1)
        cells = self.ignore_rules.smallest_area * scale / cell_pixels
        return math.ceil(min(cells, zones.LARGEST_AREA * float(weight.sum())))

    def _watched(self, weight: Array) -> Array:
        setup, ignored = self.calibration.setup, self.ignore_rules.ignored
        return (
            weight * zones.watched(ignored, setup.crop_area.grid, setup.tiles)
            if ignored
            else weight
        )

    def _with_tint(self, cells: Array, weight: Array, excess: float) -> tuple[Array, bool]:
        """The features hardly see an even change of colour, so that is scored on its own.

        Also says whether the colour of the whole part is what is wrong.
        """
        threshold, local = self.calibration.first_threshold, heatmap.score_of(cells)
        tint = threshold * excess
        if tint <= max(threshold, local):
            return cells, False
        if local < max(threshold, LOCAL_CAUSE * tint):
            return np.maximum(cells, tint * weight), True
        # A missing or wrong component also changes the colour, and is the thing to point at.
        worst = cells >= np.sort(cells, axis=None)[-heatmap.SCORED_CELLS]
        return np.where(worst, np.maximum(cells, tint), cells), False

    def _used_share(self) -> float:
        """Crop pixels for each pixel of a training photo, along a side."""
        setup = self.calibration.setup
        to_photo = rescale(setup.thumbnail_size, self.calibration.photo_size or (1, 1))
        return 1 / zoom_of(to_photo @ setup.crop_area.to_template)


def embedding_of(features: Array, weight: Array) -> Array:
    """A short vector that is alike for parts that look alike."""
    rows, columns = (
        np.arange(EMBEDDING_GRID) * side // EMBEDDING_GRID for side in features.shape[:2]
    )
    sums = np.add.reduceat(np.add.reduceat(features * weight[..., None], rows), columns, axis=1)
    return (sums.ravel() / weight.size).astype(np.float16)


def _outline(mask: Array, size: Size) -> tuple[Array, ...]:
    fine = cv2.resize(mask, None, fx=3, fy=3, interpolation=cv2.INTER_LINEAR)
    contours, _ = cv2.findContours(
        (fine > 0.5).view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE
    )
    matrix = rescale(size_of(fine), size)
    polygons = (cv2.approxPolyDP(contour, 0.8, True)[:, 0] for contour in contours)
    return tuple(apply(matrix, polygon).astype(np.float32) for polygon in polygons)
