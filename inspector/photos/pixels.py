"""Changes the size and the bit depth of pictures."""

import cv2
import numpy as np

from inspector.photos.decoding import Array

Size = tuple[int, int]  # width, height

LARGE_HALF = 500  # pixels along the short side
WHITES = (1023, 4095, 16383, 65535)  # of the bit depths that cameras store in 16 bits


def white_level(photo: Array) -> int:
    """Return the white level of the smallest usual bit depth that holds the photo's values."""
    if photo.dtype == np.uint8:
        return 255
    peak = int(photo.max())
    return next(white for white in WHITES if peak <= white)


def likeliest_white(photo: Array, usual_level: float) -> int:
    """Guess a 16-bit photo's white level from the usual brightness, where training had 8 bits."""
    if photo.dtype == np.uint8:
        return 255
    level, lowest = float(photo[::8, ::8].mean()) + 1, white_level(photo)
    fitting = [white for white in WHITES if white >= lowest]
    return min(fitting, key=lambda white: abs(np.log(255 * level / white / (usual_level + 0.1))))


def to_bytes(photo: Array, white: int) -> Array:
    """Convert the photo to uint8. If it has values above `white`, use the full 16-bit scale."""
    if photo.dtype == np.uint8:
        return photo
    return cv2.convertScaleAbs(photo, alpha=255 / (white if photo.max() <= white else 65535))


def size_of(picture: Array) -> Size:
    return picture.shape[1], picture.shape[0]


def halve_towards(picture: Array, size: Size) -> Array:
    """Halve the picture, which is fast, for as long as it stays at least as large as `size`.

    A large picture loses the last pixel of an odd side, which is under a thousandth of it.
    """
    while picture.shape[1] >= 2 * max(1, size[0]) and picture.shape[0] >= 2 * max(1, size[1]):
        half = picture.shape[1] // 2, picture.shape[0] // 2
        if min(half) > LARGE_HALF:  # an odd side is ten times slower
            picture = picture[: 2 * half[1], : 2 * half[0]]
        picture = cv2.resize(picture, half, interpolation=cv2.INTER_AREA)
    return picture


def resize(picture: Array, size: Size) -> Array:
    return cv2.resize(halve_towards(picture, size), size, interpolation=cv2.INTER_AREA)


def limited(size: Size, longest: int) -> Size:
    """Return the size, scaled down if a side is longer than `longest`."""
    scale = min(1, longest / max(size))
    return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))


def for_display(photo: Array, longest: int = 4096) -> Array:
    """Convert the photo to BGR bytes for display, with no side longer than `longest`."""
    return resize(to_bytes(photo, white_level(photo)), limited(size_of(photo), longest))
