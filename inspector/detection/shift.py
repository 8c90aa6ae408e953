"""Names each change of conditions, and sizes it in plain words."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from inspector.detection.framing import Framing, FramingLimits
from inspector.detection.light import Light
from inspector.photos import Array

Cause = Literal["position", "lighting", "background", "focus"]

WORTH_SAYING = 0.4  # of the largest component of a change
# What each way of changing is called, in the order of the tones, then of the two slopes.
DIRECTIONS = (
    ("darker", "brighter"),
    ("bluer", "redder"),
    ("more purple", "greener"),
    ("darker on the right", "darker on the left"),
    ("darker at the bottom", "darker at the top"),
)


@dataclass(frozen=True)
class Shift:
    cause: Cause
    description: str  # such as "30% darker than in training, on part and background alike"


def shifts_of(light: Light, framing: Framing, limits: FramingLimits) -> tuple[Shift, ...]:
    """The changes that go beyond what training showed, the main cause first."""
    found = [*_of_light(light), _of_position(framing, limits), _of_focus(framing, limits)]
    return tuple(shift for excess, shift in sorted(found, key=lambda f: -f[0]) if excess > 1)


def in_words(plane: Array) -> str:
    """A change (level and two slopes, in tones) as, for example, "30% darker and 8% redder"."""
    level = plane[0] * (1, 2, 1)  # red against blue is twice its tone
    logs = np.array([*level, 2 * plane[1, 0], 2 * plane[2, 0]])  # a slope spans two units
    phrases = []
    for index in np.argsort(-np.abs(logs))[:2]:
        log = logs[index]
        if abs(log) >= WORTH_SAYING * np.abs(logs).max():
            share = np.expm1(log if index == 0 else abs(log) if index < 3 else -abs(log))
            phrases.append(f"{abs(share):.0%} {DIRECTIONS[index][int(log > 0)]}")
    return " and ".join(phrases)


def _of_light(light: Light) -> list[tuple[float, Shift]]:
    # A crumb can be far beyond its limit, and still matter less than a change of the whole frame.
    found = [(light.debris_excess**0.5, Shift("background", "debris or marks on the background"))]
    if not light.has_light_reference:
        words = f"{in_words(light.part_change)} than in training, from the light or the part itself"
        found.append((light.part_excess, Shift("lighting", words)))
    if light.background_excess is None:
        return found
    change = in_words(light.background_change)
    if light.curved:
        part = in_words(light.part_change)
        words = f"{part} than in training on the part, and {change} on the background"
        return [*found, (light.background_excess, Shift("lighting", words))]
    if light.corrected:
        words = f"{change} than in training, on part and background alike"
        return [*found, (light.background_excess, Shift("lighting", words))]
    words = f"background {change} than in training, while the part is not"
    return [*found, (light.background_excess, Shift("background", words))]


def _of_position(framing: Framing, limits: FramingLimits) -> tuple[float, Shift]:
    x, y = framing.position - limits.position.centre
    turn = float(np.degrees(framing.angle - limits.angle.centre))
    zoom = float(framing.zoom / limits.zoom.centre - 1)
    others = limits.angle.excess(framing.angle), limits.zoom.excess(framing.zoom)
    excesses = np.abs([*limits.position.excess(framing.position), *others])
    phrases = (
        f"moved {'right' if x > 0 else 'left'} by {abs(x):.0%} of the frame",
        f"moved {'down' if y > 0 else 'up'} by {abs(y):.0%} of the frame",
        f"turned {abs(turn):.0f}° {'clockwise' if turn > 0 else 'anticlockwise'}",
        f"{abs(zoom):.0%} {'larger' if zoom > 0 else 'smaller'} than in training",
    )
    words = " and ".join(p for p, excess in zip(phrases, excesses, strict=True) if excess > 1)
    return float(excesses.max()), Shift("position", words)


def _of_focus(framing: Framing, limits: FramingLimits) -> tuple[float, Shift]:
    lost = -np.expm1(framing.sharpness - limits.sharpness.centre).min()
    words = f"{lost:.0%} less sharp than in training"
    return -float(limits.sharpness.excess(framing.sharpness).min()), Shift("focus", words)
