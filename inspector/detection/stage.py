"""Takes a photo to the point where only the part's own faults are left to see."""

from dataclasses import dataclass
from functools import cached_property
from itertools import cycle, islice

import cv2
import numpy as np

from inspector.detection import residuals, scene
from inspector.detection.crop import Window, cut
from inspector.detection.geometry import grow, hull, rescale, sample
from inspector.detection.light import Light, LightLimits
from inspector.detection.pose import Template, relief
from inspector.detection.runtime import Network
from inspector.photos import Array, Size, size_of

RIM = 2  # thumbnail pixels around the part that are inspected with it, for chips and burrs
SECOND_LOOK = 0.06  # log units of change, past which the scene is read again without it
ALWAYS, SOMETIMES = 0.9, 0.1  # shares of the good parts


@dataclass(frozen=True)
class Setup:
    """What training learned about the view."""

    thumbnail_size: Size
    has_background: bool
    light: LightLimits
    template: Template | None  # None where good photos share no layout, as with cloth
    window: Window
    parts: int  # more than 1 where every good photo shows that many loose parts

    @property
    def tiles(self) -> int:
        """Loose parts of one shape are aligned one by one, and stacked into one crop."""
        return 1 if self.template is None else self.parts

    @property
    def grid(self) -> Size:
        """The crop's size in cells."""
        return self.window.grid[0], self.window.grid[1] * self.tiles


@dataclass(frozen=True)
class Lit:
    """A scene whose light has been understood."""

    scene: scene.Scene
    light: Light
    gain: Array  # (H, W, 3): the factor by which the light has changed
    clipped: float

    @cached_property
    def whole_gain(self) -> Array:
        """`gain`, together with the background's own change outside the part."""
        belt = residuals.gain_of(self.light.background, size_of(self.gain))
        return self.gain * (belt + (1 - belt) * self.scene.mask[..., None])

    def relief(self, part: Array, has_background: bool) -> Array:
        restored = self.scene.seen / self.whole_gain
        return relief(restored, self.scene.mask, has_background) * (part > 0)


@dataclass(frozen=True)
class Staged:
    lit: Lit
    parts: int  # found, where several loose ones are expected; otherwise 1
    poses: tuple[Array, ...]  # for each tile, from the template to the thumbnail
    crop: Array  # BGR bytes: the tiles, aligned, under the trained light, on the trained background
    weight: Array  # (rows, columns): how far each cell counts as part, 0 to 1


def read_light(network: Network, limits: LightLimits, has_background: bool, seen: Array) -> Lit:
    def read(known_gain: Array | None) -> Lit:
        view = scene.look(network, seen, has_background, known_gain)
        measured = residuals.measure(view)
        light = limits.compare(measured)
        gain = residuals.gain_of(light.correction, size_of(seen))
        return Lit(view, light, gain, measured.clipped)

    lit = read(None)
    # The network is blind to an even light by construction, but to other changes only by training.
    unforeseen = np.abs([*lit.light.correction[1:], *lit.light.background / 2]).max()
    return read(lit.whole_gain) if unforeseen > SECOND_LOOK else lit


def stage(network: Network, setup: Setup, photo: Array) -> Staged:
    """`photo` is BGR bytes of any size."""
    thumbnail = scene.thumbnail(photo, setup.thumbnail_size)
    lit = read_light(network, setup.light, setup.has_background, thumbnail)
    masks = scene.pieces(lit.scene.mask, setup.parts) if setup.parts > 1 else [lit.scene.mask]
    chosen = islice(cycle(masks or [lit.scene.mask]), setup.tiles)
    tiles = [
        _tile(setup, lit, mask if setup.tiles > 1 else lit.scene.mask, photo) for mask in chosen
    ]
    poses, crops, weights = zip(*tiles, strict=True)
    return Staged(lit, len(masks), poses, np.vstack(crops), np.vstack(weights))


def _tile(setup: Setup, lit: Lit, part: Array, photo: Array) -> tuple[Array, Array, Array]:
    """One part's pose, crop and weight."""
    small, window, pose = setup.thumbnail_size, setup.window, np.eye(3)
    if setup.template is not None:
        pose = setup.template.locate(lit.relief(part, setup.has_background), part)
        usual = sample(setup.template.mask, np.linalg.inv(pose), small)
        # A missing piece is not in the found mask, so also look where good parts have material.
        part = np.maximum(part, np.maximum(usual > ALWAYS, hull(part) * (usual > SOMETIMES)))
    to_thumbnail = pose @ window.to_template

    crop = cut(photo, rescale(small, size_of(photo)) @ to_thumbnail, window.size)
    rim = grow(part, RIM)
    if setup.has_background:
        crop = _restore(crop, lit, rim, to_thumbnail)
    inspected = sample(rim, to_thumbnail, window.size)
    coverage = cv2.resize(inspected, window.grid, interpolation=cv2.INTER_AREA)
    return pose, crop, np.minimum(1, 2.5 * coverage)


def _restore(crop: Array, lit: Lit, rim: Array, to_thumbnail: Array) -> Array:
    """Undo the light, and fade what lies beyond the rim into the background as it was trained."""
    kept = cv2.GaussianBlur(grow(rim, 1), (5, 5), 1)[..., None]
    factor, fill = (
        sample(field, to_thumbnail, size_of(crop), True)
        for field in (kept / lit.whole_gain, (1 - kept) * lit.scene.expected)
    )
    return cv2.convertScaleAbs(crop * factor + fill)
