"""Measures how the camera sees the part: where it lies, how sharply, and how much of it."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from inspector.detection.geometry import angle_of, sample, zoom_of
from inspector.detection.spread import Spread
from inspector.detection.stage import Setup, Staged
from inspector.photos import Array, size_of

SHAPE_ROOM = 1.6  # a damaged outline also seems turned or zoomed
EDGE_CELLS = 0.2  # the share of cells, those with most contrast, on which focus is measured
# The smallest changes that ever count.
POSITION_FLOOR = 0.04  # of the frame's width and height
ANGLE_FLOOR = np.radians(5)
ZOOM_FLOOR = 0.03
SHARPNESS_FLOOR = np.array([0.2, 0.35])  # log units


@dataclass(frozen=True)
class View:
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
    def of(cls, staged: Staged, setup: Setup) -> "View":
        scene, template = staged.lit.scene, setup.template
        position, angle, hidden = np.zeros(2), 0.0, 0.0
        zoom = float(np.mean([zoom_of(pose) for pose in staged.poses]))
        if template is not None:
            frame = np.ones_like(scene.mask)
            in_view = (sample(frame, pose, size_of(template.mask)) for pose in staged.poses)
            hidden = 1 - min(float(np.average(shown, weights=template.mask)) for shown in in_view)
        if template is not None and setup.parts == 1:  # loose parts have no place of their own
            position = (staged.poses[0] @ (*template.centre, 1))[:2] / setup.thumbnail_size
            angle = 0.0 if template.turns else angle_of(staged.poses[0])
        level, contrast = level_and_contrast(scene.seen)
        area = float(scene.mask.mean())
        return cls(
            position,
            angle,
            zoom,
            _sharpness(staged),
            level,
            contrast,
            area,
            hidden,
            stray_share(staged, setup),
        )


def level_and_contrast(picture: Array) -> tuple[float, float]:
    """The mean and the standard deviation."""
    mean, deviation = cv2.meanStdDev(picture)
    return float(mean.mean()), float(deviation.mean())


def stray_share(staged: Staged, setup: Setup) -> float:
    mask, window = staged.lit.scene.mask, setup.window
    if setup.template is None or setup.template.whole_frame:
        return 0.0
    inside = np.zeros(mask.shape, np.uint8)
    for pose in staged.poses:
        inside |= sample(window.cover, np.linalg.inv(pose @ window.to_template), size_of(mask))
    return float(mask[inside == 0].sum() / (mask.sum() + 1e-9))


def _sharpness(staged: Staged) -> Array:
    grey = cv2.cvtColor(staged.crop, cv2.COLOR_BGR2GRAY).astype(np.float32)
    soft = cv2.GaussianBlur(grey, (5, 5), 1)
    softer = cv2.blur(soft, (7, 7))
    fine, middle, coarse = (
        cv2.resize(band * band, size_of(staged.weight), interpolation=cv2.INTER_AREA)
        * staged.weight
        + 1e-4
        for band in (grey - soft, soft - softer, softer - cv2.blur(softer, (25, 25)))
    )
    # Only edges show the focus, and their median is the same when a label or a piece is missing.
    edges = middle >= np.quantile(middle, 1 - EDGE_CELLS)
    return np.log([np.median(fine[edges] / middle[edges]), middle.sum() / coarse.sum()]) / 2


@dataclass(frozen=True)
class ViewLimits:
    """What good photos showed."""

    position: Spread
    angle: Spread
    zoom: Spread
    sharpness: Spread
    level: float  # the usual mean, in grey levels
    low_contrast: float
    low_area: float
    most_hidden: float
    most_stray: float

    @classmethod
    def of(cls, good: Sequence[View]) -> "ViewLimits":
        return cls(
            Spread.of([view.position for view in good], POSITION_FLOOR),
            Spread.of([view.angle for view in good], ANGLE_FLOOR, SHAPE_ROOM),
            Spread.of([view.zoom for view in good], ZOOM_FLOOR, SHAPE_ROOM),
            Spread.of([view.sharpness for view in good], SHARPNESS_FLOOR),
            float(np.median([view.level for view in good])),
            float(np.quantile([view.contrast for view in good], 0.15)),
            float(np.quantile([view.area for view in good], 0.15)),
            float(np.quantile([view.hidden for view in good], 0.98, method="lower")),
            float(np.quantile([view.stray for view in good], 0.98, method="lower")),
        )
