"""Draws photos of a made-up part: a machined flange with a blue seal, lying on a conveyor belt."""

from functools import cache

import cv2
import numpy as np
from numpy.random import Generator

from inspector.photos import Array

WIDTH, HEIGHT = 560, 420
DEFECTS = ("scratch", "stain", "chip", "missing_hole", "cut_seal")
CONDITIONS = ("moved", "dim", "warm_lamp", "side_light", "dirty_belt")

# The flange, in pixels from its centre.
HUB, EAR, EAR_AT = 118, 48, 150
BORE, SEAL, BOLT_HOLE = 42, (60, 76), 18
STEEL, RUBBER, BELT = (176, 171, 166), (168, 92, 30), (66, 78, 58)  # BGR


def draw(random: Generator, defect: str | None = None, condition: str | None = None) -> Array:
    """Draw a photo as BGR bytes. A `defect` changes the part; a `condition` only how it is seen."""
    part, shape = _part(random, defect)
    offset, angle = random.normal(0, 2.5, 2), random.normal(0, 1)
    if condition == "moved":
        offset, angle = random.choice([-1, 1], 2) * (46, 28), random.choice([-9, 9])
    pose = cv2.getRotationMatrix2D((WIDTH / 2, HEIGHT / 2), float(angle), 1)
    pose = np.add(pose, np.c_[np.zeros((2, 2)), offset])
    part, shape = (cv2.warpAffine(layer, pose, (WIDTH, HEIGHT)) for layer in (part, shape))

    belt = _belt(random, dirty=condition == "dirty_belt")
    shadow = cv2.GaussianBlur(np.roll(shape, (6, 5), (0, 1)), (0, 0), 4)
    photo = cv2.blendLinear(part, belt * (1 - 0.5 * shadow[..., None]), shape, 1 - shape)

    x, y = _coordinates()
    light = (1 - 0.1 * (x * x + y * y) / (WIDTH / 2) ** 2)[..., None] * random.normal(1, 0.012)
    if condition == "dim":
        light = light * 0.68
    elif condition == "warm_lamp":
        light = light * (0.76, 0.92, 1.06)
    elif condition == "side_light":
        light = light * (0.86 + 0.38 * x / WIDTH)[..., None]
    photo = cv2.GaussianBlur(photo * light, (0, 0), 0.6) + _noise(random, 1.6, 0)[..., None]
    return np.asarray(photo.clip(0, 255).round(), np.uint8)


@cache
def _coordinates() -> tuple[Array, Array]:
    y, x = np.indices((HEIGHT, WIDTH), np.float32)
    return x - WIDTH / 2, y - HEIGHT / 2


def _noise(random: Generator, deviation: float, grain: float, length: float = 0) -> Array:
    noise = random.standard_normal((HEIGHT, WIDTH), np.float32)
    if grain:
        noise = np.asarray(cv2.GaussianBlur(noise, (0, 0), length or grain, sigmaY=grain))
    return np.asarray(noise * (deviation / noise.std()))


def _disc(centre_x: float, centre_y: float, radius: Array | float) -> Array:
    """Return a disc mask: 1 inside and 0 outside, with a soft edge."""
    x, y = _coordinates()
    return np.asarray(
        np.clip(radius - np.hypot(x - centre_x, y - centre_y) + 0.5, 0, 1), np.float32
    )


def _paint(picture: Array, colour: tuple[float, ...] | Array, cover: Array) -> Array:
    return np.asarray(picture + (np.asarray(colour) - picture) * cover[..., None], np.float32)


def _part(random: Generator, defect: str | None) -> tuple[Array, Array]:
    x, y = _coordinates()
    along = np.clip(np.abs(x) - np.abs(y) * 0.53, 0, EAR_AT)
    edge = HUB + (EAR - HUB) * along / EAR_AT - np.hypot(np.abs(x) - along, y)
    shape = np.clip(edge + 0.5, 0, 1) * (1 - _disc(0, 0, BORE))
    side = random.choice([-1, 1])
    for ear in (-side,) if defect == "missing_hole" else (-1, 1):
        shape *= 1 - _disc(ear * EAR_AT, 0, BOLT_HOLE)
    if defect == "chip":
        shape *= 1 - _disc(side * 92, random.choice([-1, 1]) * 86, 19 + _noise(random, 3, 4))

    sheen = 9 * np.cos((x + 0.6 * y) / 70 + random.normal(0, 0.2))
    steel = np.add(STEEL, (sheen + _noise(random, 4, 0.5, 14))[..., None], dtype=np.float32)
    seal = _disc(0, 0, SEAL[1]) - _disc(0, 0, SEAL[0])
    part = _paint(steel, (52, 50, 48), _disc(0, 0, SEAL[1] + 2) - _disc(0, 0, SEAL[0] - 2))
    turn = random.uniform(0, 2 * np.pi)
    if defect == "cut_seal":
        seal *= 1 - _disc(68 * np.cos(turn), 68 * np.sin(turn), 13)
    part = _paint(part, RUBBER, seal)

    spot = side * random.uniform(96, 112), random.uniform(-40, 40)
    if defect == "stain":
        blot = cv2.GaussianBlur(_disc(*spot, 13 + _noise(random, 4, 4)), (0, 0), 1.5)
        part = _paint(part, (48, 78, 118), 0.75 * blot)
    elif defect == "scratch":
        steps = random.normal((1.2 * side, 6), 0.9, (11, 2)).cumsum(axis=0)
        points = steps - steps.mean(axis=0) + spot + (WIDTH / 2, HEIGHT / 2)
        groove = np.zeros((HEIGHT, WIDTH), np.uint8)
        cv2.polylines(groove, [points.round().astype(np.int32)], False, 255, 2, cv2.LINE_AA)
        part = _paint(part, (238, 238, 238), np.roll(groove, 2, 1) / 400)
        part = _paint(part, (72, 72, 74), groove / 330)

    # Light from the top left catches the chamfers and the round of the seal.
    height = cv2.GaussianBlur(shape, (0, 0), 2) + 0.9 * cv2.GaussianBlur(seal, (0, 0), 3.5)
    gradient = np.add(*np.gradient(height))
    return (part * (1 + 1.7 * gradient[..., None])).astype(np.float32), shape.astype(np.float32)


def _belt(random: Generator, dirty: bool) -> Array:
    x, _ = _coordinates()
    ribs = 2.0 * np.sin(x / 1.6 + random.uniform(0, 7))
    texture = ribs + _noise(random, 2, 0.8) + _noise(random, 0.8, 12)
    belt = np.add(BELT, texture[..., None], dtype=np.float32)
    for _ in range(14 if dirty else 0):
        left, top = random.choice([-1, 1], 2) * random.uniform((150, 115), (265, 195))
        crumb = _disc(left, top, random.uniform(2, 8) + _noise(random, 1.2, 2))
        belt = _paint(belt, np.multiply((140, 175, 200), random.uniform(0.6, 1.1)), 0.9 * crumb)
    return belt
