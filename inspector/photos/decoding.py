"""Decodes a file's bytes to upright BGR pixels, or refuses the file and names the cause."""

import io
import logging
import warnings
from collections.abc import Callable
from typing import IO, Any

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, UnidentifiedImageError

from inspector.photos import jpeg, unwritten
from inspector.support.errors import PhotoError, is_out_of_memory

Array = NDArray[Any]

MAX_MEGAPIXELS = 170
MAX_SIDE = 32_000  # pixels; OpenCV warps nothing longer
TIFF_STARTS = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
UPRIGHT: dict[int, Callable[[Array], Array]] = {  # by EXIF orientation
    2: lambda pixels: cv2.flip(pixels, 1),
    3: lambda pixels: cv2.flip(pixels, -1),
    4: lambda pixels: cv2.flip(pixels, 0),
    5: cv2.transpose,
    6: lambda pixels: cv2.rotate(pixels, cv2.ROTATE_90_CLOCKWISE),
    7: lambda pixels: cv2.flip(cv2.transpose(pixels), -1),
    8: lambda pixels: cv2.rotate(pixels, cv2.ROTATE_90_COUNTERCLOCKWISE),
}

# We name the cause ourselves, and have our own limit.
cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
logging.getLogger("tifffile").disabled = True
warnings.filterwarnings("ignore", module=r"PIL\.")


def decode(data: bytes) -> Array:
    """Decode a photo to BGR pixels (H, W, 3), uint8 or uint16. Transparency is ignored."""
    if not data:
        raise PhotoError("empty_file")
    header = check(io.BytesIO(data))
    kind = header.format if isinstance(header, Image.Image) else "TIFF"
    try:
        if isinstance(header, Image.Image):
            pixels, orientation = _other(data, header), _orientation(header)
        else:
            pixels = _tiff(header, len(data))
            orientation = header.tags.valueof(ExifTags.Base.Orientation)
        if (end := unwritten.black_end(data, pixels)) and end.inside_a_row:
            raise PhotoError("unfinished_file", case="zeros")
        return UPRIGHT[orientation](pixels) if orientation in UPRIGHT else pixels
    except PhotoError:
        raise
    except Exception as error:  # each codec has errors of its own
        if is_out_of_memory(error):
            raise PhotoError("out_of_memory") from error
        raise PhotoError("damaged_file", format=kind) from error


def check(stream: IO[bytes]) -> Any:
    """Read only the header, and return it. Refuse a file that is beyond the size limits."""
    too_large = PhotoError("too_large", case="pixels", megapixels=MAX_MEGAPIXELS, side=MAX_SIDE)
    is_tiff = stream.read(4) in TIFF_STARTS
    stream.seek(0)
    try:
        header, (width, height) = (_tiff_header if is_tiff else _other_header)(stream)
    except PhotoError:
        raise
    except Image.DecompressionBombError as error:
        raise too_large from error
    except UnidentifiedImageError as error:
        raise PhotoError("not_a_photo") from error
    except Exception as error:
        raise PhotoError("damaged_file", case="header", details=str(error)) from error
    if width * height > MAX_MEGAPIXELS * 1e6 or max(width, height) > MAX_SIDE:
        raise too_large
    return header


def _other_header(stream: IO[bytes]) -> tuple[Any, tuple[int, int]]:
    header = Image.open(stream, formats=("JPEG", "PNG", "BMP", "WEBP", "PPM"))
    if header.format != "MPO" and getattr(header, "is_animated", False):
        raise PhotoError("unsupported_format", case="several")
    return header, header.size


def _orientation(header: Image.Image) -> Any:
    # Asked directly, a PNG would decode itself in search of a late EXIF block.
    return Image.Image.getexif(header).get(ExifTags.Base.Orientation)


def _other(data: bytes, header: Any) -> Array:
    pixels = jpeg.decode(data, header.mode == "CMYK") if header.format in ("JPEG", "MPO") else None
    if pixels is not None:
        return pixels
    flags = cv2.IMREAD_COLOR | cv2.IMREAD_ANYDEPTH | cv2.IMREAD_IGNORE_ORIENTATION
    pixels = cv2.imdecode(np.frombuffer(data, np.uint8), flags)
    if pixels is None:
        raise ValueError
    _require_whole_numbers(pixels.dtype)
    if header.format == "PPM" and header.tile[0].codec_name == "ppm":  # it states its own white
        return _stretched(pixels, header.tile[0].args[-1])
    return pixels


def _tiff_header(stream: IO[bytes]) -> tuple[Any, tuple[int, int]]:
    import tifffile  # slow to load

    pages: Any = tifffile.TiffFile(stream).pages
    first, *others = pages[:8]
    if first.imagedepth > 1 or not all(page.is_reduced for page in others):
        raise PhotoError("unsupported_format", case="several")
    if first.is_reduced and first.subifds:
        raise PhotoError("unsupported_format", case="raw")  # its first picture is a thumbnail
    if first.samplesperpixel > 5 or max(first.tilewidth, first.tilelength) > MAX_SIDE // 4:
        raise ValueError("too many channels, or too large tiles")
    return first, (first.imagewidth, first.imagelength)


def _tiff(page: Any, length: int) -> Array:
    """Decode a TIFF page. OpenCV would garble separate colour planes and darken by the alpha."""
    ends = np.add(page.dataoffsets, page.databytecounts)
    if ends.max() > length or not all(page.databytecounts):
        raise ValueError
    _require_whole_numbers(page.dtype)
    planes = page.asarray(squeeze=False)[:, 0]  # planes, rows, columns, samples
    samples = np.moveaxis(planes[..., 0], 0, -1) if len(planes) > 1 else planes[0]
    samples = samples.view(np.uint8) if samples.dtype == bool else samples
    kind = page.photometric.name
    if kind == "PALETTE":
        table = page.colormap[::-1].T
        return np.asarray(table >> 8 if table.max() > 255 else table, np.uint8)[samples[..., 0]]
    samples = _stretched(samples, 2**page.bitspersample - 1)
    if kind in ("MINISBLACK", "MINISWHITE"):
        grey = samples[..., 0] if kind == "MINISBLACK" else ~samples[..., 0]
        return cv2.cvtColor(np.ascontiguousarray(grey), cv2.COLOR_GRAY2BGR)
    if kind == "SEPARATED":
        samples = ~samples
        black = samples[..., 3:4] / np.float32(np.iinfo(samples.dtype).max)
        samples = (samples[..., :3] * black).round().astype(samples.dtype)
    elif kind != "RGB" and (kind, page.compression.name) != ("YCBCR", "JPEG"):
        raise PhotoError("unsupported_format", case="colours", colours=kind)
    return cv2.cvtColor(np.ascontiguousarray(samples[..., :3]), cv2.COLOR_RGB2BGR)


def _require_whole_numbers(dtype: Any) -> None:
    if dtype not in (bool, np.uint8, np.uint16):
        raise PhotoError("unsupported_format", case="pixels", type=str(dtype))


def _stretched(pixels: Array, white: int) -> Array:
    """Scale the pixels so that `white` becomes the largest value of their type."""
    top = np.iinfo(pixels.dtype).max
    if white == top:
        return pixels
    return np.asarray((pixels * np.float32(top / white)).round().clip(max=top), pixels.dtype)
