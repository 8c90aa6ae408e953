"""Detects an uncompressed file that has its full size, but whose end is still unwritten zeros."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

TAIL = 512  # bytes
COMPRESSED = (b"\xff\xd8", b"\x89PNG", b"RIFF")  # their decoders notice a missing end
NEARLY_BLACK = 4  # levels
NARROWEST_STEP = 8  # pixels


@dataclass(frozen=True)
class BlackEnd:
    """Rows of pure black, with a hard edge across the picture, where the file ends."""

    row: int  # the last one in the file: 0 or -1
    inside_a_row: bool  # the zeros begin there, which those of a black border never do


def ends_in_zeros(data: bytes) -> bool:
    return not (data.startswith(COMPRESSED) or any(data[-TAIL:]))


def black_end(data: bytes, pixels: NDArray[Any]) -> BlackEnd | None:
    if not ends_in_zeros(data):
        return None
    bottom_up = data.startswith(b"BM") and data[25] < 0x80  # as the sign of its height says
    rows = pixels[::-1] if bottom_up else pixels
    written = np.flatnonzero(rows.reshape(len(rows), -1).any(axis=1))
    if not len(written) or written[-1] == len(rows) - 1:
        return None
    last, before = (rows[n].max(axis=1) for n in (written[-1], max(0, written[-1] - 1)))
    cut = np.flatnonzero(last)[-1] + 1
    edge = np.r_[last[:cut], before[cut:]] > NEARLY_BLACK
    if edge.mean() < 0.5:  # the picture fades into a black background
        return None
    return BlackEnd(0 if bottom_up else -1, bool(edge[cut:].sum() >= NARROWEST_STEP))
