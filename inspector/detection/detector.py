"""Runs one trained version on a decoded photo, and returns the finding. No threshold is used."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import cv2
import numpy as np

from inspector import photos
from inspector.detection import checks, heatmap, zones
from inspector.detection.calibration import Calibration
from inspector.detection.checks import CheckScore
from inspector.detection.framing import Framing
from inspector.detection.geometry import apply, rescale, zoom_of
from inspector.detection.heatmap import Heatmap
from inspector.detection.manifest import BACKBONE, DETAIL, SCENE, Manifest
from inspector.detection.preprocess import AlignedCrop, preprocess
from inspector.detection.recapture import is_empty_belt, scene_reason, size_reason
from inspector.detection.runtime import Cores, Network
from inspector.detection.shift import Change, Shift, colour_change, shifts_of
from inspector.detection.zones import IgnoreRules, Zone
from inspector.photos import Array, Size, size_of
from inspector.reasons import Reason
from inspector.support.parallel import parallel_map

CODE_POWER = 6  # a cell's weight in the photo's code is its residual to this power
EMBEDDING_GRID = 3  # along each side
NOTHING_IGNORED = IgnoreRules()


@dataclass(frozen=True)
class Finding:
    scores: tuple[CheckScore, ...]  # by check and region
    heatmap: Heatmap
    outline: tuple[Array, ...]  # of the part: polygons (N, 2) in the photo's pixels
    ignored: tuple[Array, ...]  # the zones that were not judged, likewise
    part_residual: float  # the change on the part; 1 is the limit of what training showed
    background_residual: float | None  # the same on the background, if there is one
    shifts: tuple[Shift, ...]
    empty_belt: bool  # the photo shows the bare background, as it was trained
    recapture_reason: Reason | None  # why the photo cannot be judged
    discolouration: Change | None  # set when the colour of the whole part is what is wrong

    @property
    def score(self) -> float:
        """The highest score of all checks. A typical good part scores 1."""
        return max(score.value for score in self.scores)


@dataclass(frozen=True)
class Encoding:
    """A photo's finding, together with the detail autoencoder's code and reconstruction."""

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
    photo_pixels: float  # the median pixel count of the training photos
    _placed: dict[Zone, Array] = field(default_factory=dict)  # zones already found, in cells

    @classmethod
    def load(cls, folder: Path, manifest: Manifest) -> "Detector":
        calibration = Calibration.load(folder, manifest.parameters)
        return cls(Networks.load(folder, calibration.on_pixels), calibration, manifest.photo_pixels)

    def to_bytes(self, photo: Array) -> Array:
        """Bring a 16-bit photo to 8 bits, on the scale of the training photos."""
        known = self.calibration
        white = known.white or photos.likeliest_white(photo, known.framing.level)
        return photos.to_bytes(photo, white)

    def preprocess(self, photo: Array) -> AlignedCrop:
        return preprocess(self.networks.scene, self.calibration.setup, self.to_bytes(photo))

    def place(self, zone: Zone, read_its_photo: Callable[[], Array]) -> Array:
        """Find a zone on the part, as a polygon in cells. Each zone's photo is read only once."""
        if zone not in self._placed:
            placements = self.preprocess(read_its_photo()).placements
            grid = self.calibration.setup.crop_area.grid
            self._placed[zone] = zones.to_cells(zone, placements, grid)
        return self._placed[zone]

    def areas(self, photo: Array, rules: IgnoreRules) -> tuple[float, float]:
        """Count the pixels of the part, and those of them that are not ignored."""
        aligned = self.preprocess(photo)
        cell = zoom_of(aligned.placements[0]) ** 2
        inspected = self._without_zones(aligned.weight, rules)
        return cell * float(aligned.weight.sum()), cell * float(inspected.sum())

    def embedding(self, photo: Array) -> tuple[Array, Array]:
        """Return the photo's embedding, and the placement of its first tile."""
        aligned = self.preprocess(photo)
        features = self.networks.backbone(aligned.crop)
        return embedding_of(features, aligned.weight), aligned.placements[0]

    def examine(self, photo: Array, rules: IgnoreRules = NOTHING_IGNORED) -> Finding:
        """Measure a BGR photo of 8 or 16 bits and of any size."""
        aligned = self.preprocess(photo)
        residual = self.networks.detail(self.networks.backbone(aligned.crop))
        return self._finding(aligned, residual, size_of(photo), rules)

    def encode(self, photo: Array, rules: IgnoreRules) -> Encoding:
        """Measure a photo as `examine` does, and add its code and any reconstruction."""
        aligned = self.preprocess(photo)
        features = self.networks.backbone(aligned.crop)
        residual, code, *rebuilt = self.networks.detail.outputs(features)
        finding = self._finding(aligned, residual, size_of(photo), rules)
        if code.ndim > 1:  # a code for each cell: average them, favouring the most unusual cells
            cells = finding.heatmap.cells
            weights = (cells / (cells.max() + 1e-9)) ** CODE_POWER + 1e-9
            code = np.tensordot(weights / weights.sum(), code, 2)
        picture = cv2.convertScaleAbs(rebuilt[0]) if rebuilt else None
        return Encoding(finding, aligned.crop, code, picture)

    def _finding(
        self, aligned: AlignedCrop, residual: Array, size: Size, rules: IgnoreRules
    ) -> Finding:
        known, setup, light = self.calibration, self.calibration.setup, aligned.illumination.light
        framing, tuned = Framing.of(aligned, setup), setup.parameters.recapture
        scores = self._scores(aligned, residual / known.typical_residual, size, rules)
        discoloured = any(score.check == "colour" and not score.is_local for score in scores)
        background = light.background_excess
        if background is not None:
            background = max(background, light.debris_excess)
        wrong_size = size_reason(size, known.photo_size, self._used_share(), tuned)
        return Finding(
            scores=tuple(scores),
            heatmap=Heatmap(np.max([s.cells for s in scores], axis=0), aligned.placements, size),
            outline=_outline(aligned.illumination.scene.mask, size),
            ignored=tuple(apply(m, zone) for m in aligned.placements for zone in rules.ignored),
            part_residual=light.part_excess,
            background_residual=background,
            shifts=shifts_of(light, framing, known.framing),
            empty_belt=background is not None
            and is_empty_belt(framing, known.framing, aligned, tuned),
            recapture_reason=wrong_size or scene_reason(aligned, framing, known.framing, setup),
            discolouration=colour_change(light.tint) if discoloured else None,
        )

    def _scores(
        self, aligned: AlignedCrop, residual: Array, size: Size, rules: IgnoreRules
    ) -> Sequence[CheckScore]:
        setup, first = self.calibration.setup, self.calibration.first_threshold
        weight, tuned = self._without_zones(aligned.weight, rules), setup.parameters.score
        fewest = self._fewest_cells(rules, size, zoom_of(aligned.placements[0]) ** 2, weight)
        cells = heatmap.smooth(residual, weight, tuned)
        scores = [
            checks.surface(zones.without_small(cells, fewest, setup.parameters.ignore), tuned)
        ]
        excess = aligned.illumination.light.tint_excess
        if colour := checks.colour(scores[0], weight, excess, first, tuned):
            scores.append(colour)
        if aligned.parts != setup.parts:
            scores.append(checks.wrong_count(scores[-1], weight, first, tuned))
        return scores

    def _fewest_cells(
        self, rules: IgnoreRules, size: Size, cell_pixels: float, weight: Array
    ) -> int:
        """Convert the smallest defect area from the pixels of a training photo to cells."""
        if not rules.smallest_area:
            return 0
        scale = size[0] * size[1] / self.photo_pixels
        if self.calibration.photo_size is None:  # a larger photo may show more, at the same scale
            scale = min(scale, 1)
        most = self.calibration.setup.parameters.ignore.largest_area * float(weight.sum())
        return math.ceil(min(rules.smallest_area * scale / cell_pixels, most))

    def _without_zones(self, weight: Array, rules: IgnoreRules) -> Array:
        if not rules.ignored:
            return weight
        setup = self.calibration.setup
        grid, tuned = setup.crop_area.grid, setup.parameters.ignore
        return weight * zones.inspected_cells(rules.ignored, grid, setup.tiles, tuned)

    def _used_share(self) -> float:
        """Return the crop's resolution as a share of a training photo's, along one side."""
        setup = self.calibration.setup
        to_photo = rescale(setup.thumbnail_size, self.calibration.photo_size or (1, 1))
        return 1 / zoom_of(to_photo @ setup.crop_area.to_template)


def embedding_of(features: Array, weight: Array) -> Array:
    """Pool the features into a short vector that is alike for parts that look alike."""
    grid = EMBEDDING_GRID
    rows, columns = (np.arange(grid) * side // grid for side in features.shape[:2])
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
