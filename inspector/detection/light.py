"""Tells a change of the part from a change of conditions, by comparing part and background."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from inspector.detection.normal_range import NormalRange
from inspector.detection.parameters import LightParameters
from inspector.detection.residuals import PLANE_TERMS, SURFACE_TERMS, Residuals
from inspector.photos import Array

# From blue, green and red to brightness, red against blue, and green against the other two.
TO_TONES = np.array([[1 / 3, -1 / 2, -1 / 3], [1 / 3, 0, 2 / 3], [1 / 3, 1 / 2, -1 / 3]])
# The smallest changes, in log units, that ever count. Rows: level and two gradients. Columns:
# tones.
PART_FLOOR = np.array([[0.12, 0.05, 0.05], [0.2, 0.1, 0.1], [0.2, 0.1, 0.1]])
BACKGROUND_FLOOR = np.array(
    [[0.1, 0.05, 0.05]] + [[0.08, 0.05, 0.05]] * 2 + [[0.12, 0.08, 0.08]] * 3
)
DEBRIS_FLOOR = 0.6  # square roots of grey levels
PART_ROOM = 1.25  # passing this limit rejects a part, so it is wider than those that name a shift


@dataclass(frozen=True)
class Light:
    """How a photo's light differs from training. An excess is 1 at the limit of what it showed."""

    correction: Array  # (6, 3): the surface that the light has changed by; zero if it has not
    background: Array  # (6, 3): what is left of the background's change after that
    tint: Array  # (3, 3): what is left of the part's change, in tones
    tint_limit: Array
    part_change: Array  # (3, 3): the part's change before any correction, in tones
    part_excess: float
    background_change: Array  # (3, 3): the same for the background
    background_excess: float | None  # None where there is no background
    debris_excess: float
    has_light_reference: bool  # whether the background can show the light at all
    curve_undone: bool = False  # an exposure curve was undone first

    @property
    def tint_excess(self) -> float:
        return float(np.abs(self.tint / self.tint_limit).max())

    @property
    def corrected(self) -> bool:
        return bool(self.correction.any())

    def after(self, first: "Light") -> "Light":
        """Take the result after a curve was undone, but report the changes found at `first`."""
        return replace(
            first,
            correction=self.correction,
            background=self.background,
            tint=self.tint,
            debris_excess=self.debris_excess,
            curve_undone=True,
        )


@dataclass(frozen=True)
class LightLimits:
    """The range of light that the good training photos showed, in tones (see `TO_TONES`)."""

    part: NormalRange
    background: NormalRange
    debris: NormalRange
    tint: Array  # (3, 3): the limit of what is left on the part once the light is undone

    @classmethod
    def of(cls, good: Sequence[Residuals], parameters: LightParameters) -> "LightLimits":
        surfaces = [r.background for r in good if r.background is not None]
        limits = cls(
            part := NormalRange.of([r.part @ TO_TONES for r in good], PART_FLOOR, PART_ROOM),
            NormalRange.of(np.array(surfaces or [np.zeros((6, 3))]) @ TO_TONES, BACKGROUND_FLOOR),
            NormalRange.of([r.debris for r in good], DEBRIS_FLOOR),
            part.limit,
        )
        # Training under two lamps must not teach that a part may have either colour under one.
        tints = NormalRange.of(
            [limits.compare(r, parameters).tint for r in good], PART_FLOOR, PART_ROOM
        )
        return replace(limits, tint=np.minimum(part.limit, tints.limit + np.abs(tints.centre)))

    def compare(self, residuals: Residuals, parameters: LightParameters) -> Light:
        part = residuals.part @ TO_TONES - self.part.centre
        surface, excess = np.zeros((SURFACE_TERMS, 3)), None
        if residuals.background is not None:
            surface = residuals.background @ TO_TONES - self.background.centre
            reported = surface.copy()
            reported[0, 0] = np.expm1(surface[0, 0])  # 10% brighter counts as much as 10% darker
            excess = float(np.abs(reported / self.background.limit).max())

        offered = residuals.onto_part @ surface
        share = self._share_shown(part, offered, parameters)
        tint = part - share * offered
        tolerance = (parameters.light_error * share or parameters.belt_glow) * np.linalg.norm(
            offered
        )
        limit = np.hypot(self.tint, tolerance)
        channels = surface @ np.linalg.inv(TO_TONES)
        return Light(
            correction=share * channels,
            background=0 * channels if share else channels,
            tint=tint,
            tint_limit=limit,
            part_change=part,
            part_excess=float(np.abs(part / self.part.limit).max()),
            background_change=surface[:PLANE_TERMS],
            background_excess=excess,
            debris_excess=max(0.0, float(self.debris.excess(residuals.debris))),
            has_light_reference=bool(residuals.background_follows_light),
        )

    def _share_shown(self, part: Array, offered: Array, parameters: LightParameters) -> float:
        """Return how much of the background's change the part shows; 0 if it seems unchanged."""
        part, offered = (part / self.tint).ravel(), (offered / self.tint).ravel()
        share = float(
            np.clip((part @ offered + 1e-2) / (offered @ offered + 1e-2), *parameters.share_shown)
        )
        # A change that fades towards the part, as a vignette does, is light unless it is refuted.
        worse = np.linalg.norm(part - share * offered) - np.linalg.norm(part)
        return share if worse < parameters.light_preference else 0.0
