"""Augmentation: random changes of conditions, which the networks must learn to tolerate.

Pictures are float32 (H, W, 3) from 0 to 255, and masks float32 (H, W).
"""

import cv2
import numpy as np
from numpy.random import Generator

from inspector.detection.geometry import fill
from inspector.detection.residuals import SURFACE_TERMS, gain_of
from inspector.photos import Array, resize, size_of


def movement(random: Generator, picture: Array, shift: float, degrees: float) -> Array:
    """Return a random 2x3 matrix: a move of up to `shift` of each side, a turn up to `degrees`."""
    width, height = size_of(picture)
    turn, zoom = random.uniform(-degrees, degrees), 1 + random.uniform(-1, 1) * min(shift, 0.06)
    matrix: Array = cv2.getRotationMatrix2D((width / 2, height / 2), turn, zoom)
    matrix[:, 2] += random.uniform(-shift, shift, 2) * (width, height)
    return matrix


def move(picture: Array, matrix: Array, smoothly: bool = False) -> Array:
    flags = cv2.INTER_LINEAR if smoothly else cv2.INTER_CUBIC
    return cv2.warpAffine(
        picture, matrix, size_of(picture), flags=flags, borderMode=cv2.BORDER_REPLICATE
    )


def light(random: Generator, picture: Array, strength: float) -> Array:
    """Return a random gain per pixel (brightness, colour, unevenness). Strength 1 is a new lamp."""
    deviations = np.array([0.25, 0.1, 0.1, 0.05, 0.03, 0.05])
    surface = np.repeat(random.normal(0, deviations)[:, None], 3, axis=1)
    surface[1:SURFACE_TERMS] *= random.random() < 0.6
    surface[0] += random.normal(0, 0.1, 3) * (random.random() < 0.5)
    return gain_of(strength * surface, size_of(picture))


def blend(front: Array, back: Array, mask: Array) -> Array:
    return cv2.blendLinear(front, back, mask, 1 - mask)


def other_belt(random: Generator, picture: Array, mask: Array) -> Array:
    """Put the part on a lighter, darker, tinted or patterned background."""
    belt = (
        picture * light(random, picture, 1.5) * np.exp(random.normal(0, 0.1, 3), dtype=np.float32)
    )
    if random.random() < 0.4:
        level = float(belt.mean()) * random.uniform(0.5, 1.5) + random.uniform(0, 25)
        cells = random.integers(2, 40, 2)
        pattern = random.normal(1, random.uniform(0, 0.15), cells)[..., None]
        colours = (level * pattern * random.uniform(0.8, 1.2, 3)).astype(np.float32)
        belt = cv2.resize(colours, size_of(picture))
    return blend(picture, np.clip(belt, 0, 255), mask)


def striped(random: Generator, picture: Array) -> Array:
    """Add a few lighter or darker bands that cross the frame."""
    width, height = size_of(picture)
    bands, side = np.zeros((height, width), np.float32), max(width, height)
    for _ in range(random.integers(1, 6)):
        box = random.random(2) * (width, height), (3 * side, random.uniform(0.01, 0.05) * side)
        fill(bands, [cv2.boxPoints((*box, random.uniform(0, 180)))], 1)  # type: ignore[arg-type]
    depth = random.uniform(8, 50) * np.sign(128 - picture.mean() + random.normal(0, 40))
    return np.clip(picture + (np.float32(depth) * bands)[..., None], 0, 255).astype(picture.dtype)


def swapped(random: Generator, picture: Array) -> Array:
    """Replace one band of the picture with another band of the same picture."""
    axis = int(random.integers(2))
    side = picture.shape[axis]
    start, length, offset = (random.uniform((0.1, 0.1, 0.1), (0.7, 0.35, 0.35)) * side).astype(int)
    places = np.arange(side)
    places[start : start + length] += random.choice([-1, 1]) * offset
    return picture.take(places, axis, mode="clip")


def spots(random: Generator, picture: Array, count: int, largest: float) -> Array:
    """Add random spots, with a radius of up to `largest` times the picture's mean side."""
    width, height = size_of(picture)
    spotted = picture.copy()
    for _ in range(count):
        centre = int(random.integers(width)), int(random.integers(height))
        radii = random.uniform(0.15, 1, 2) * largest * np.sqrt(width * height)
        colour = random.uniform(0, 15) ** 2 * random.uniform(0.8, 1.13, 3)
        axes = round(radii[0]), round(radii[1])
        cv2.ellipse(spotted, centre, axes, random.uniform(0, 180), 0, 360, colour.tolist(), -1)
    return spotted


def slightly_changed(random: Generator, photo: Array, mask: Array | None) -> Array:
    """Change the conditions of a photo (bytes). Undoing that leaves traces that are no defect."""
    scale = max(photo.shape[:2])
    if mask is not None and random.random() < 0.4:
        belt = cv2.multiply(photo, (*np.exp(random.normal(0, 0.3) + random.normal(0, 0.15, 3)), 0))
        if random.random() < 0.6:
            grains = random.normal(1, random.uniform(0.02, 0.09), random.integers(40, 200, 2))
            texture = cv2.resize(grains.astype(np.float32), size_of(photo))
            belt = cv2.multiply(belt, cv2.merge([texture] * 3), dtype=cv2.CV_8U)
        if random.random() < 0.3:
            belt = striped(random, belt)
        photo = blend(photo, belt, _cover(random, photo, mask))
    if random.random() < 0.6:
        gain = light(random, np.empty((16, 16)), 0.5 if mask is None else 0.8)
        photo = cv2.multiply(photo, cv2.resize(gain, size_of(photo)), dtype=cv2.CV_8U)
    if random.random() < 0.7:
        photo = move(photo, movement(random, photo, 0.03, 4))
    if random.random() < 0.35:
        photo = cv2.GaussianBlur(photo, (0, 0), scale * random.uniform(0.0005, 0.002))
    if random.random() < 0.3:  # another exposure curve, or stray light
        levels = np.linspace(0, 1, 256) ** np.exp(random.normal(0, 0.08))
        photo = cv2.LUT(
            photo, (255 * levels + random.normal(0, 1.5)).clip(0, 255).round().astype(np.uint8)
        )
    if random.random() < 0.2:
        grain = random.standard_normal(photo.shape[:2], np.float32) * random.uniform(1, 4)
        photo = cv2.add(photo, cv2.merge([grain] * 3), dtype=cv2.CV_8U)
    return photo


def _cover(random: Generator, photo: Array, mask: Array) -> Array:
    """Return a mask at the photo's size that is 1 where the part hides the belt."""
    if random.random() < 0.6:  # the belt also shows through holes, where it has its own colour
        tones = np.sqrt(resize(photo, size_of(mask)), dtype=np.float32)
        distance = np.linalg.norm(tones - np.median(tones[mask <= mask.min() + 0.1], 0), axis=-1)
        usual = np.average(distance, weights=mask + 1e-6) + 1e-3
        mask = mask * np.minimum(1, distance / usual * 1.5, dtype=np.float32)
    outline = cv2.resize(mask, size_of(photo), interpolation=cv2.INTER_CUBIC)
    return np.clip((outline - random.uniform(0.2, 0.5)) * 4 + 0.5, 0, 1)
