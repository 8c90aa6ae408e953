"""Finds where the part lies, and at what angle, by matching it with a template."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from inspector.detection.geometry import angle_of, rigid, zoom_about
from inspector.detection.parameters import PoseParameters
from inspector.photos import Array, size_of


def relief(seen: Array, mask: Array, has_background: bool, silhouette: float) -> Array:
    """Make the contrast picture to match. `seen` must have the trained light and background."""
    grey = np.sqrt(cv2.cvtColor(seen, cv2.COLOR_BGR2GRAY))
    if not has_background:
        grey /= grey.mean() + 1e-3
        return np.asarray(grey - cv2.blur(grey, (17, 17)))
    # By its contrast with the belt, the part outweighs any shadow that is outlined with it.
    contrast = np.abs(grey - np.average(grey, weights=1.001 - mask))
    contrast /= np.average(contrast, weights=mask + 1e-6) + 1e-3
    return np.asarray(mask * (silhouette + np.minimum(contrast, 2)), np.float32)


def centroid(mask: Array) -> tuple[float, float]:
    moments = cv2.moments(mask + 1e-9)
    return moments["m10"] / moments["m00"], moments["m01"] / moments["m00"]


@dataclass(frozen=True)
class Template:
    """The mean good part. A pose is the matrix from its pixels to a thumbnail's."""

    relief: Array
    mask: Array  # the share of good photos that have the part at each pixel
    whole_frame: bool  # there is no background, so the frame itself is matched
    turns: bool  # good parts lie at any angle

    def locate(self, relief: Array, mask: Array, parameters: PoseParameters) -> Array:
        """Find the pose of the part in a thumbnail."""
        if self.whole_frame:
            (x, y), _ = cv2.phaseCorrelate(self.relief, relief)
            starts = [rigid(0, 0, 0)] + ([rigid(0, x, y)] if np.hypot(x, y) > 2 else [])
            return max(
                (self._refine(relief, s, parameters) for s in starts), key=lambda found: found[0]
            )[1]
        centre = centroid(mask)
        mismatch = self.mismatch(relief, centre, parameters)
        best = int(mismatch.argmin())
        if not self.turns:
            # Of a symmetric part's equal matches, take the one nearest to upright.
            steps = np.abs(
                (np.arange(parameters.angles) + parameters.angles // 2) % parameters.angles
                - parameters.angles // 2
            )
            good = np.flatnonzero(parameters.clearly_better * mismatch <= mismatch[best])
            best = int(good[steps[good].argmin()])
        x, y = self.centre
        start = rigid(2 * np.pi * best / parameters.angles, *centre) @ rigid(0, -x, -y)
        return self._refine(relief, start, parameters)[1]

    def mismatch(
        self, relief: Array, centre: tuple[float, float], parameters: PoseParameters
    ) -> Array:
        """Return the squared difference from the template at each sampled angle about `centre`."""
        if parameters not in self._own_rings:
            self._own_rings[parameters] = self._rings(self.relief, self.centre, parameters)
        rings, own = self._rings(relief, centre, parameters), self._own_rings[parameters]
        spectrum = (np.fft.rfft(rings, axis=0) * np.fft.rfft(own, axis=0).conj()).sum(axis=1)
        overlap = np.fft.irfft(spectrum, parameters.angles)
        return np.asarray(np.maximum((rings**2).sum() + (own**2).sum() - 2 * overlap, 0))

    @property
    def centre(self) -> tuple[float, float]:
        width, height = size_of(self.relief)
        return (width - 1) / 2, (height - 1) / 2

    @cached_property
    def _extent(self) -> Array:
        """The part's second moments: its long axis says more about a pose than its short one."""
        moments = cv2.moments(self.mask + 1e-9)
        return np.array([[moments["mu20"], moments["mu11"]], [moments["mu11"], moments["mu02"]]])

    @cached_property
    def _own_rings(self) -> dict[PoseParameters, Array]:
        return {}

    def _rings(
        self, relief: Array, centre: tuple[float, float], parameters: PoseParameters
    ) -> Array:
        smooth = cv2.GaussianBlur(relief, (5, 5), 1)
        flags = cv2.INTER_LINEAR | cv2.WARP_FILL_OUTLIERS
        rings = cv2.warpPolar(
            smooth, (parameters.radii, parameters.angles), centre, max(self.centre), flags
        )
        return np.asarray(
            rings * np.sqrt(np.arange(parameters.radii))
        )  # outer rings stand for more pixels

    def _refine(
        self, relief: Array, start: Array, parameters: PoseParameters
    ) -> tuple[float, Array]:
        """Refine `start`. Return the correlation and the pose, or -1 and `start` on failure."""
        stop = (
            cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS,
            parameters.iterations,
            parameters.tolerance,
        )
        try:
            correlation, found = cv2.findTransformECC(
                self.relief, relief, start[:2].astype(np.float32), cv2.MOTION_AFFINE, stop
            )
        except cv2.error:  # nothing like the template is in view
            return -1.0, start
        # A stretch along one axis is the part's own fault, so only an even zoom is followed.
        x, y = self.centre
        weighted = found[:, :2] @ self._extent
        angle = angle_of(weighted)
        zoom = np.trace(rigid(-angle, 0, 0)[:2, :2] @ weighted) / np.trace(self._extent)
        zoom = np.clip(zoom, 1 / parameters.largest_zoom, parameters.largest_zoom)
        placed = rigid(angle, *(found @ (x, y, 1)))
        pose = placed @ rigid(0, -x, -y) @ zoom_about(self.centre, zoom)
        moved = np.linalg.norm((pose - start) @ (x, y, 1)) / max(x, y)
        turned = abs(angle_of(np.linalg.inv(start) @ pose))
        return (
            (correlation, pose)
            if max(moved, turned) < parameters.largest_refinement
            else (-1.0, start)
        )
