"""Decodes a JPEG file strictly. Decoders fill in what is damaged, and that must get no verdict."""

import re
from contextlib import suppress
from typing import Any

import numpy as np
import simplejpeg
from numpy.typing import NDArray

START, END = b"\xff\xd8", b"\xff\xd9"
MARKER = re.compile(rb"\xff[\xc0-\xcf\xda-\xfe]")  # of a segment that states its length
JFIF, HUFFMAN, SCAN, SEQUENTIAL = 0xE0, 0xC4, 0xDA, (0xC0, 0xC1)
ZEROED = bytes(64)  # no picture is coded like this, unless zeros stand for its flat blocks
PADDING = re.compile(rb"(?<=[^\x00]\x00\x00)\x00++(?=\xff[\xd0-\xd9])")  # some cameras add it
MOST_SPARE = 8  # bytes that a camera may leave before a marker; damage leaves more


def decode(data: bytes, cmyk: bool) -> NDArray[Any] | None:
    """Decode to BGR pixels. None if an intact file needs another decoder; ValueError if damaged."""
    (segments, start), pixels = _header(data), None
    if not cmyk:
        with suppress(ValueError):
            pixels = np.asarray(simplejpeg.decode_jpeg(data, "BGR"))
    if pixels is None:
        # The decoder stops at its first complaint, so a harmless one would hide any damage.
        scan = PADDING.sub(b"", data[start : picture_end(data)])
        pixels = _decode_tidied(b"".join([START, *_tidied(segments), scan]), cmyk)
        has_zeros = ZEROED in scan
    else:
        has_zeros = start <= data.find(ZEROED, start) < picture_end(data)
    if has_zeros and not _codes_flat_blocks_as_zeros(segments):
        raise ValueError("a block of zeros")
    return pixels


def picture_end(data: bytes) -> int:
    """Return the offset after the end marker. Whatever follows is not part of the picture."""
    return data.index(END, _header(data)[1]) + len(END)


def _header(data: bytes) -> tuple[list[bytes], int]:
    """Return the segments up to the first scan header, without stray bytes, and where they end."""
    segments, place = list[bytes](), len(START)
    while not segments or segments[-1][1] != SCAN:
        if not (found := MARKER.search(data, place)):
            raise ValueError("no scan")
        place = found.end() + int.from_bytes(data[found.end() : found.end() + 2])
        segments.append(data[found.start() : place])
    return segments, place


def _is_sequential(segments: list[bytes]) -> bool:
    return any(segment[1] in SEQUENTIAL for segment in segments)


def _tidied(segments: list[bytes]) -> list[bytes]:
    """Put the usual values into two header fields that cameras get wrong and decoders ignore."""
    *others, scan = segments
    others = [s[:9] + b"\1" + s[10:] if (s[1], s[4:9]) == (JFIF, b"JFIF\0") else s for s in others]
    return [*others, scan[:-3] + bytes([0, 63, 0]) if _is_sequential(segments) else scan]


def _decode_tidied(data: bytes, cmyk: bool) -> NDArray[Any] | None:
    try:
        pixels = simplejpeg.decode_jpeg(data, "CMYK" if cmyk else "BGR")
    except ValueError as error:
        spare = re.search(r"(\d+) extraneous bytes", str(error))
        if "subsampling" in str(error) or (spare and int(spare[1]) <= MOST_SPARE):
            return None
        raise
    return None if cmyk else np.asarray(pixels)


def _codes_flat_blocks_as_zeros(segments: list[bytes]) -> bool:
    """Whether zeros mean "end of block" in every table, as they do only in mostly flat pictures."""
    for segment in (segment for segment in segments if segment[1] == HUFFMAN):
        tables = segment[4:]
        while len(tables) > 17:  # its class and number, 16 counts of codes, and their symbols
            if tables[0] >> 4 == 1 and tables[17] != 0:
                return not _is_sequential(segments)
            tables = tables[17 + sum(tables[1:17]) :]
    return any(segment[1] == HUFFMAN for segment in segments)
