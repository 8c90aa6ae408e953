"""Takes a photo to the point where only the part's own faults are left to see."""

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
from inspector.detection.pose import LARGEST_ZOOM, Template, relief
from inspector.detection.runtime import Network
from inspector.photos import Array, Size, size_of

RIM = 2  # thumbnail pixels around the part that are inspected with it, for chips and burrs
SECOND_LOOK = 0.06  # log units of change, past which the scene is read again without it
UNEXPLAINED = 0.3  # of the part's limit: what a factor may leave before curves are tried
# Of what the factor left: the most that a curve may leave at a glance, and after a second look.
PROMISING, CLEARLY_BETTER = 0.8, 0.6
BELT_SHARE = 0.92  # of the belt in a crop, whose marks count as its pattern
PATTERN_ROOM = 1.5  # of the pattern's depth; a mark on the rim that is deeper stays whole
FAINTEST_PATTERN, DEEPEST_PATTERN = 4, 60  # grey levels
FEWEST_ON_BELT = 450  # pixels of a crop
LEVELS = np.arange(256)
ALWAYS, SOMETIMES = 0.9, 0.1  # shares of the good parts


@dataclass(frozen=True)
class SceneSetup:
    """What training learned about the view."""

    thumbnail_size: Size
    has_background: bool
    light: LightLimits
    template: Template | None  # None where good photos share no layout, as with cloth
    crop_area: CropArea
    parts: int  # more than 1 where every good photo shows that many loose parts

    @property
    def tiles(self) -> int:
        """Loose parts of one shape are aligned one by one, and stacked into one crop."""
        return 1 if self.template is None else self.parts

    @property
    def grid(self) -> Size:
        """The crop's size in cells."""
        return self.crop_area.grid[0], self.crop_area.grid[1] * self.tiles

    def reduce(self, photo: Array) -> Array:
        """The photo, with no more pixels than its thumbnail and its crop can use."""
        finest = rescale(self.thumbnail_size, size_of(photo)) @ self.crop_area.to_template
        return reduced(photo, finest / LARGEST_ZOOM)

    def placements(self, poses: Sequence[Array], size: Size) -> tuple[Array, ...]:
        """For each tile, from its cells to the pixels of a picture of the frame at `size`."""
        from_cells = self.crop_area.to_template @ rescale(self.crop_area.grid, self.crop_area.size)
        return tuple(rescale(self.thumbnail_size, size) @ pose @ from_cells for pose in poses)


@dataclass(frozen=True)
class Illumination:
    """A scene whose light has been understood."""

    scene: scene.Scene
    light: Light
    gain: Array  # (H, W, 3): the factor by which the light has changed
    clipped: float
    has_background: bool

    @cached_property
    def whole_gain(self) -> Array:
        """`gain`, together with the background's own change outside the part."""
        belt = residuals.gain_of(self.light.background, size_of(self.gain))
        return self.gain * (belt + (1 - belt) * self.scene.mask[..., None])

    @cached_property
    def relief(self) -> Array:
        return relief(self.scene.seen / self.whole_gain, self.scene.mask, self.has_background)


@dataclass(frozen=True)
class AlignedCrop:
    illumination: Illumination
    parts: int  # found, where several loose ones are expected; otherwise 1
    poses: tuple[Array, ...]  # for each tile, from the template to the thumbnail
    placements: tuple[Array, ...]  # and from its cells to the photo's pixels
    crop: Array  # BGR bytes: the tiles, aligned, under the trained light, on the trained background
    weight: Array  # (rows, columns): how far each cell counts as part, 0 to 1


def read_light(
    network: Network, limits: LightLimits, has_background: bool, seen: Array
) -> Illumination:
    return _settled(network, limits, _glance(network, limits, has_background, seen))


def _glance(
    network: Network, limits: LightLimits, background: bool, seen: Array, gain: Array | None = None
) -> Illumination:
    framing = scene.look(network, seen, background, gain)
    measured = residuals.measure(framing)
    light = limits.compare(measured)
    found = residuals.gain_of(light.correction, size_of(seen))
    return Illumination(framing, light, found, measured.clipped, background)


def _settled(network: Network, limits: LightLimits, illumination: Illumination) -> Illumination:
    """The network is blind to an even light by construction, but to other changes by training."""
    unforeseen = np.abs(
        [*illumination.light.correction[1:], *illumination.light.background / 2]
    ).max()
    if unforeseen <= SECOND_LOOK:
        return illumination
    return _glance(
        network,
        limits,
        illumination.has_background,
        illumination.scene.seen,
        illumination.whole_gain,
    )


def _try_curves(
    network: Network, setup: SceneSetup, illumination: Illumination
) -> tuple[Illumination, Curve | None]:
    """The scene without a curve, if one explains the part clearly better than a factor does."""
    first, best, chosen = illumination.light, illumination, None
    if first.tint_excess < UNEXPLAINED or (first.background_excess or 0) < 1:
        return illumination, None
    for curve in curves_for(illumination.scene):
        other = _glance(network, setup.light, True, curve.undo(illumination.scene.seen))
        if other.light.after(first).tint_excess > PROMISING * first.tint_excess:
            continue
        other = _settled(network, setup.light, other)
        other = replace(other, light=other.light.after(first))
        enough = min(best.light.tint_excess, CLEARLY_BETTER * first.tint_excess)
        if other.light.tint_excess < enough:
            best, chosen = other, curve
    return best, chosen


def preprocess(network: Network, setup: SceneSetup, photo: Array) -> AlignedCrop:
    """`photo` is BGR bytes of any size."""
    size, photo = size_of(photo), setup.reduce(photo)
    thumbnail = scene.thumbnail(photo, setup.thumbnail_size)
    illumination = read_light(network, setup.light, setup.has_background, thumbnail)
    illumination, curve = _try_curves(network, setup, illumination)
    if curve:
        photo = cv2.LUT(photo, curve.undo_bytes())
    masks = (
        scene.pieces(illumination.scene.mask, setup.parts)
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
    """One part's pose, crop and weight."""
    small, crop_area, pose = setup.thumbnail_size, setup.crop_area, np.eye(3)
    if setup.template is not None:
        pose = setup.template.locate(illumination.relief * (part > 0), part)
        usual = sample(setup.template.mask, np.linalg.inv(pose), small)
        # A missing piece is not in the found mask, so also look where good parts have material.
        part = np.maximum(part, np.maximum(usual > ALWAYS, hull(part) * (usual > SOMETIMES)))
    to_thumbnail = pose @ crop_area.to_template

    crop = cut(photo, rescale(small, size_of(photo)) @ to_thumbnail, crop_area.size)
    rim = grow(part, RIM)
    if setup.has_background:
        crop = _restore(crop, illumination, rim, to_thumbnail)
    inspected = sample(rim, to_thumbnail, crop_area.size)
    coverage = cv2.resize(inspected, crop_area.grid, interpolation=cv2.INTER_AREA)
    return pose, crop, np.minimum(1, 2.5 * coverage)


def _restore(crop: Array, illumination: Illumination, rim: Array, to_thumbnail: Array) -> Array:
    """Undo the light, and fade the belt into the background as it was trained.

    Beyond the rim all of it goes. On the rim, only marks that the belt also shows elsewhere do.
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
    depth = min(int(belt.searchsorted(BELT_SHARE * belt[-1])), DEEPEST_PATTERN)
    if belt[-1] > FEWEST_ON_BELT and depth > FAINTEST_PATTERN:
        deeper = (LEVELS / depth - 1.1) / (PATTERN_ROOM - 1.1)
        stays = cv2.max(cv2.LUT(marks, _ramp(deeper)), cv2.LUT(part, _ramp(LEVELS / 127 - 0.5)))
        kept = cv2.multiply(kept, stays, scale=1 / 255)
    weight = kept.astype(np.float32)
    return cv2.blendLinear(restored, expected, weight, 255 - weight)


def _ramp(shares: Array) -> Array:
    return np.asarray(255 * shares.clip(0, 1), np.uint8)
