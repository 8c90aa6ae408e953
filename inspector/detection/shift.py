"""Finds each change of conditions, and measures its size."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from inspector.detection.framing import Framing, FramingLimits
from inspector.detection.light import Light
from inspector.photos import Array
from inspector.reasons import Reason

Cause = Literal["position", "lighting", "background", "focus"]
Change = list[tuple[str, float]]  # directions, each with its size

WORTH_SAYING = 0.4  # of the largest component of a change
# The two directions of each component: the three tones, and then the two gradients.
DIRECTIONS = (
    ("darker", "brighter"),
    ("bluer", "redder"),
    ("purpler", "greener"),
    ("darker_right", "darker_left"),
    ("darker_bottom", "darker_top"),
)


@dataclass(frozen=True)
class Shift:
    cause: Cause
    details: Reason


def shifts_of(light: Light, framing: Framing, limits: FramingLimits) -> tuple[Shift, ...]:
    """Return the shifts that go beyond what training showed, the main cause first."""
    found = [*_of_light(light), _of_position(framing, limits), _of_focus(framing, limits)]
    return tuple(shift for excess, shift in sorted(found, key=lambda f: -f[0]) if excess > 1)


def colour_change(plane: Array) -> Change:
    """Name the one or two largest components of a change, given as a level and two gradients."""
    level = plane[0] * (1, 2, 1)  # red against blue is twice its tone
    logs = np.array([*level, 2 * plane[1, 0], 2 * plane[2, 0]])  # a gradient spans two units
    change = []
    for index in np.argsort(-np.abs(logs))[:2]:
        log = logs[index]
        if abs(log) >= WORTH_SAYING * np.abs(logs).max():
            share = np.expm1(log if index == 0 else abs(log) if index < 3 else -abs(log))
            change.append((DIRECTIONS[index][int(log > 0)], float(abs(share))))
    return change


def _of_light(light: Light) -> list[tuple[float, Shift]]:
    """List each possible shift of light or background, with its size as a multiple of its limit."""
    # A crumb can be far beyond its limit, and still matter less than a change of the whole frame.
    debris = Shift("background", Reason.of("background_shift", case="debris"))
    found = [(light.debris_excess**0.5, debris)]
    if not light.has_light_reference:
        part = colour_change(light.part_change)
        details = Reason.of("lighting_shift", case="no_reference", change=part)
        found.append((light.part_excess, Shift("lighting", details)))
    if light.background_excess is None:
        return found
    change = colour_change(light.background_change)
    if light.curve_undone:
        part = colour_change(light.part_change)
        details = Reason.of("lighting_shift", case="uneven", change=part, background_change=change)
        shift = Shift("lighting", details)
    elif light.corrected:
        shift = Shift("lighting", Reason.of("lighting_shift", change=change))
    else:
        shift = Shift("background", Reason.of("background_shift", change=change))
    return [*found, (light.background_excess, shift)]


def _of_position(framing: Framing, limits: FramingLimits) -> tuple[float, Shift]:
    x, y = (framing.position - limits.position.centre).tolist()
    turn = float(np.degrees(framing.angle - limits.angle.centre))
    zoom = float(framing.zoom / limits.zoom.centre - 1)
    others = limits.angle.excess(framing.angle), limits.zoom.excess(framing.zoom)
    excesses = np.abs([*limits.position.excess(framing.position), *others])
    steps = (
        ("right" if x > 0 else "left", abs(x)),
        ("down" if y > 0 else "up", abs(y)),
        ("clockwise" if turn > 0 else "anticlockwise", abs(turn)),
        ("larger" if zoom > 0 else "smaller", abs(zoom)),
    )
    change = [step for step, excess in zip(steps, excesses, strict=True) if excess > 1]
    return float(excesses.max()), Shift("position", Reason.of("position_shift", change=change))


def _of_focus(framing: Framing, limits: FramingLimits) -> tuple[float, Shift]:
    lost = float(-np.expm1(framing.sharpness - limits.sharpness.centre).min())
    excess = -float(limits.sharpness.excess(framing.sharpness).min())
    return excess, Shift("focus", Reason.of("focus_shift", share=lost))
