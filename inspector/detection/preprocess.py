"""Turns a photo into an aligned crop of the part, under the trained light and background."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import cycle, islice

import cv2
import numpy as np

from inspector.detection import residuals, scene
from inspector.detection.crop import CropArea, cut, reduced
from inspector.detection.curve import Curve, curves_for
from inspector.detection.geometry import grow, hull, rescale, sample
from inspector.detection.light import Light, LightLimits
from inspector.detection.parameters import CropParameters, Parameters
from inspector.detection.pose import Template, relief
from inspector.detection.runtime import Network
from inspector.photos import Array, Size, size_of

LEVELS = np.arange(256)


@dataclass(frozen=True)
class SceneSetup:
    """What training learned about the scene: the light, the layout and the area to crop."""

    thumbnail_size: Size
    has_background: bool
    light: LightLimits
    template: Template | None  # None where good photos share no layout, as with cloth
    crop_area: CropArea
    parts: int  # more than 1 where every good photo shows that many loose parts
    parameters: Parameters  # from the manifest; the rest is stored in the calibration file

    @property
    def tiles(self) -> int:
        """The number of tiles in the crop: one for each loose part, as each is aligned alone."""
        return 1 if self.template is None else self.parts

    @property
    def grid(self) -> Size:
        """The crop's size in cells."""
        return self.crop_area.grid[0], self.crop_area.grid[1] * self.tiles

    def reduce(self, photo: Array) -> Array:
        """Shrink the photo to the resolution that its thumbnail and its crop can use."""
        finest = rescale(self.thumbnail_size, size_of(photo)) @ self.crop_area.to_template
        return reduced(
            photo, finest / self.parameters.pose.largest_zoom, self.parameters.crop.oversampling
        )

    def placements(self, poses: Sequence[Array], size: Size) -> tuple[Array, ...]:
        """Return, for each tile, the matrix from its cells to the frame's pixels at `size`."""
        from_cells = self.crop_area.to_template @ rescale(self.crop_area.grid, self.crop_area.size)
        return tuple(rescale(self.thumbnail_size, size) @ pose @ from_cells for pose in poses)


@dataclass(frozen=True)
class Illumination:
    """A scene, and how its light differs from training."""

    scene: scene.Scene
    light: Light
    gain: Array  # (H, W, 3): the factor by which the light has changed
    clipped: float
    has_background: bool
    parameters: Parameters

    @cached_property
    def whole_gain(self) -> Array:
        """`gain`, together with the background's own change outside the part."""
        belt = residuals.gain_of(self.light.background, size_of(self.gain))
        return self.gain * (belt + (1 - belt) * self.scene.mask[..., None])

    @cached_property
    def relief(self) -> Array:
        return relief(
            self.scene.seen / self.whole_gain,
            self.scene.mask,
            self.has_background,
            self.parameters.pose.silhouette,
        )


@dataclass(frozen=True)
class AlignedCrop:
    illumination: Illumination
    parts: int  # found, where several loose ones are expected; otherwise 1
    poses: tuple[Array, ...]  # for each tile, from the template to the thumbnail
    placements: tuple[Array, ...]  # and from its cells to the photo's pixels
    crop: Array  # BGR bytes: the tiles, aligned, under the trained light, on the trained background
    weight: Array  # (rows, columns): how far each cell counts as part, 0 to 1


def read_light(
    network: Network, limits: LightLimits, has_background: bool, seen: Array, parameters: Parameters
) -> Illumination:
    """Measure how the light in a thumbnail differs from training."""
    first = _measure_light(network, limits, has_background, seen, parameters)
    return _second_pass(network, limits, first)


def _measure_light(
    network: Network,
    limits: LightLimits,
    background: bool,
    seen: Array,
    parameters: Parameters,
    gain: Array | None = None,
) -> Illumination:
    rebuilt = scene.reconstruct(network, seen, background, parameters.mask, gain)
    measured = residuals.measure(rebuilt, parameters.residual)
    light = limits.compare(measured, parameters.light)
    found = residuals.gain_of(light.correction, size_of(seen))
    return Illumination(rebuilt, light, found, measured.clipped, background, parameters)


def _second_pass(network: Network, limits: LightLimits, first: Illumination) -> Illumination:
    """Measure again with an uneven light divided out, since that misleads the network."""
    uneven = np.abs([*first.light.correction[1:], *first.light.background / 2]).max()
    if uneven <= first.parameters.light.second_pass:
        return first
    return _measure_light(
        network, limits, first.has_background, first.scene.seen, first.parameters, first.whole_gain
    )


def _try_curves(
    network: Network, setup: SceneSetup, illumination: Illumination
) -> tuple[Illumination, Curve | None]:
    """Undo an exposure curve, if one explains the part clearly better than a gain does."""
    first, best, chosen, tuned = illumination.light, illumination, None, setup.parameters.light
    if first.tint_excess < tuned.unexplained or (first.background_excess or 0) < 1:
        return illumination, None
    for curve in curves_for(illumination.scene, setup.parameters):
        seen = curve.undo(illumination.scene.seen)
        other = _measure_light(network, setup.light, True, seen, setup.parameters)
        if other.light.after(first).tint_excess > tuned.promising * first.tint_excess:
            continue
        other = _second_pass(network, setup.light, other)
        other = replace(other, light=other.light.after(first))
        enough = min(best.light.tint_excess, tuned.clearly_better * first.tint_excess)
        if other.light.tint_excess < enough:
            best, chosen = other, curve
    return best, chosen


def preprocess(network: Network, setup: SceneSetup, photo: Array) -> AlignedCrop:
    """Find, align and crop the part in `photo`, which is BGR bytes of any size."""
    size, photo = size_of(photo), setup.reduce(photo)
    thumbnail = scene.thumbnail(photo, setup.thumbnail_size)
    illumination = read_light(
        network, setup.light, setup.has_background, thumbnail, setup.parameters
    )
    illumination, curve = _try_curves(network, setup, illumination)
    if curve:
        photo = cv2.LUT(photo, curve.undo_bytes())
    masks = (
        scene.pieces(illumination.scene.mask, setup.parts, setup.parameters.mask)
        if setup.parts > 1
        else [illumination.scene.mask]
    )
    chosen = islice(cycle(masks or [illumination.scene.mask]), setup.tiles)
    tiles = [
        _tile(setup, illumination, mask if setup.tiles > 1 else illumination.scene.mask, photo)
        for mask in chosen
    ]
    poses, crops, weights = zip(*tiles, strict=True)
    placements = setup.placements(poses, size)
    return AlignedCrop(
        illumination, len(masks), poses, placements, np.vstack(crops), np.vstack(weights)
    )


def _tile(
    setup: SceneSetup, illumination: Illumination, part: Array, photo: Array
) -> tuple[Array, Array, Array]:
    """Align and crop one part. Return its pose, its crop and the weights of its cells."""
    small, crop_area, pose = setup.thumbnail_size, setup.crop_area, np.eye(3)
    tuned = setup.parameters
    if setup.template is not None:
        pose = setup.template.locate(illumination.relief * (part > 0), part, tuned.pose)
        usual = sample(setup.template.mask, np.linalg.inv(pose), small)
        # A missing piece is not in the found mask, so also look where good parts have material.
        part = np.maximum(
            part, np.maximum(usual > tuned.mask.always, hull(part) * (usual > tuned.mask.sometimes))
        )
    to_thumbnail = pose @ crop_area.to_template

    crop = cut(
        photo,
        rescale(small, size_of(photo)) @ to_thumbnail,
        crop_area.size,
        tuned.crop.oversampling,
    )
    rim = grow(part, tuned.mask.rim)
    if setup.has_background:
        crop = _restore(crop, illumination, rim, to_thumbnail, tuned.crop)
    inspected = sample(rim, to_thumbnail, crop_area.size)
    coverage = cv2.resize(inspected, crop_area.grid, interpolation=cv2.INTER_AREA)
    return pose, crop, np.minimum(1, 2.5 * coverage)


def _restore(
    crop: Array, illumination: Illumination, rim: Array, to_thumbnail: Array, tuned: CropParameters
) -> Array:
    """Undo the change of light, and replace the belt with the background as it was trained.

    Beyond the rim, all of the belt is replaced. On the rim, only marks that the belt also shows
    elsewhere are.
    """
    covers = cv2.merge([cv2.GaussianBlur(grow(rim, 1), (5, 5), 1), illumination.scene.mask, rim])
    fields = (
        1 / illumination.whole_gain,
        cv2.convertScaleAbs(illumination.scene.expected),
        cv2.convertScaleAbs(covers, alpha=255),
    )
    factor, expected, covers = (sample(f, to_thumbnail, size_of(crop), True) for f in fields)
    kept, part, near = cv2.split(covers)
    restored = cv2.multiply(crop, factor, dtype=cv2.CV_8U)
    marks = cv2.cvtColor(cv2.absdiff(restored, expected), cv2.COLOR_BGR2GRAY)
    belt = cv2.calcHist([marks], [0], (near < 25).view(np.uint8), [256], [0, 256]).cumsum()
    depth = min(int(belt.searchsorted(tuned.belt_share * belt[-1])), tuned.deepest_pattern)
    if belt[-1] > tuned.fewest_on_belt and depth > tuned.faintest_pattern:
        deeper = (LEVELS / depth - 1.1) / (tuned.pattern_room - 1.1)
        stays = cv2.max(cv2.LUT(marks, _ramp(deeper)), cv2.LUT(part, _ramp(LEVELS / 127 - 0.5)))
        kept = cv2.multiply(kept, stays, scale=1 / 255)
    weight = kept.astype(np.float32)
    return cv2.blendLinear(restored, expected, weight, 255 - weight)


def _ramp(shares: Array) -> Array:
    return np.asarray(255 * shares.clip(0, 1), np.uint8)
