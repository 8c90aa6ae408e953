"""Measures how the camera sees the part: where it lies, how sharply, and how much of it."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from inspector.detection.geometry import angle_of, sample, zoom_of
from inspector.detection.normal_range import NormalRange
from inspector.detection.preprocess import AlignedCrop, SceneSetup
from inspector.photos import Array, size_of

SHAPE_ROOM = 1.6  # a damaged outline also seems turned or zoomed
# The smallest changes that ever count.
POSITION_FLOOR = 0.04  # of the frame's width and height
ANGLE_FLOOR = np.radians(5)
ZOOM_FLOOR = 0.03
SHARPNESS_FLOOR = np.array([0.2, 0.35])  # log units


@dataclass(frozen=True)
class Framing:
    position: Array  # (2,): the part's centre, in shares of the frame's width and height
    angle: float  # radians, clockwise; 0 for parts that may lie at any angle
    zoom: float  # the part's size over that of the template
    # (2,): logs of finer over coarser contrast on the part. The first sees a slight blur. In a
    # strong one it sees only rounding noise, and the second takes over.
    sharpness: Array
    level: float  # the frame's mean, in grey levels
    contrast: float  # and its standard deviation
    area: float  # the share of the frame that the part covers
    hidden: float  # the share of the part that lies outside the frame
    stray: float  # the share of what looks like the part that lies outside the crop

    @classmethod
    def of(cls, aligned: AlignedCrop, setup: SceneSetup) -> "Framing":
        scene, template = aligned.illumination.scene, setup.template
        position, angle, hidden = np.zeros(2), 0.0, 0.0
        zoom = float(np.mean([zoom_of(pose) for pose in aligned.poses]))
        if template is not None:
            frame = np.ones_like(scene.mask)
            in_view = (sample(frame, pose, size_of(template.mask)) for pose in aligned.poses)
            hidden = 1 - min(float(np.average(shown, weights=template.mask)) for shown in in_view)
        if template is not None and setup.parts == 1:  # loose parts have no place of their own
            position = (aligned.poses[0] @ (*template.centre, 1))[:2] / setup.thumbnail_size
            angle = 0.0 if template.turns else angle_of(aligned.poses[0])
        level, contrast = level_and_contrast(scene.seen)
        area = float(scene.mask.mean())
        return cls(
            position,
            angle,
            zoom,
            _sharpness(aligned, setup.parameters.crop.edge_cells),
            level,
            contrast,
            area,
            hidden,
            share_outside_crop(aligned, setup),
        )


def level_and_contrast(picture: Array) -> tuple[float, float]:
    """Return the picture's mean and standard deviation, in grey levels."""
    mean, deviation = cv2.meanStdDev(picture)
    return float(mean.mean()), float(deviation.mean())


def share_outside_crop(aligned: AlignedCrop, setup: SceneSetup) -> float:
    mask, crop_area = aligned.illumination.scene.mask, setup.crop_area
    if setup.template is None or setup.template.whole_frame:
        return 0.0
    inside = np.zeros(mask.shape, np.uint8)
    for pose in aligned.poses:
        inside |= sample(
            crop_area.cover, np.linalg.inv(pose @ crop_area.to_template), size_of(mask)
        )
    return float(mask[inside == 0].sum() / (mask.sum() + 1e-9))


def _sharpness(aligned: AlignedCrop, edge_cells: float) -> Array:
    grey = cv2.cvtColor(aligned.crop, cv2.COLOR_BGR2GRAY).astype(np.float32)
    soft = cv2.GaussianBlur(grey, (5, 5), 1)
    softer = cv2.blur(soft, (7, 7))
    fine, middle, coarse = (
        cv2.resize(band * band, size_of(aligned.weight), interpolation=cv2.INTER_AREA)
        * aligned.weight
        + 1e-4
        for band in (grey - soft, soft - softer, softer - cv2.blur(softer, (25, 25)))
    )
    # Only edges show the focus, and their median is the same when a label or a piece is missing.
    edges = middle >= np.quantile(middle, 1 - edge_cells)
    return np.log([np.median(fine[edges] / middle[edges]), middle.sum() / coarse.sum()]) / 2


@dataclass(frozen=True)
class FramingLimits:
    """The range of framing that the good training photos showed."""

    position: NormalRange
    angle: NormalRange
    zoom: NormalRange
    sharpness: NormalRange
    level: float  # the usual mean, in grey levels
    low_contrast: float
    low_area: float
    most_hidden: float
    most_stray: float

    @classmethod
    def of(cls, good: Sequence[Framing]) -> "FramingLimits":
        return cls(
            NormalRange.of([framing.position for framing in good], POSITION_FLOOR),
            NormalRange.of([framing.angle for framing in good], ANGLE_FLOOR, SHAPE_ROOM),
            NormalRange.of([framing.zoom for framing in good], ZOOM_FLOOR, SHAPE_ROOM),
            NormalRange.of([framing.sharpness for framing in good], SHARPNESS_FLOOR),
            float(np.median([framing.level for framing in good])),
            float(np.quantile([framing.contrast for framing in good], 0.15)),
            float(np.quantile([framing.area for framing in good], 0.15)),
            float(np.quantile([framing.hidden for framing in good], 0.98, method="lower")),
            float(np.quantile([framing.stray for framing in good], 0.98, method="lower")),
        )
