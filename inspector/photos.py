"""Find photo files and decode them."""

import hashlib
import io
import os
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from inspector.errors import InspectorError, PhotoError

Array = NDArray[Any]
PathLike = str | os.PathLike[str]
Size = tuple[int, int]  # width, height

SUFFIXES = (".png", ".jpg", ".jpeg", ".bmp", ".tif", ".tiff", ".webp", ".pgm", ".ppm")
FORMATS = ("JPEG", "PNG", "BMP", "TIFF", "WEBP", "PPM")
MAX_MEGAPIXELS = 170
MAX_MEGABYTES = 1100

cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)  # we name the cause ourselves
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)  # we have our own limit


def find(sources: PathLike | Iterable[PathLike]) -> list[str]:
    """Each file as given, and the photos anywhere under each folder, in name order."""
    found: list[str] = []
    for source in [sources] if isinstance(sources, str | os.PathLike) else sources:
        path = os.fspath(source)
        if not os.path.isdir(path):
            found.append(path)
        elif inside := list(under(path)):
            found += inside
        else:
            raise InspectorError(
                f"There are no photos (PNG, JPEG, BMP, TIFF, WebP, PGM or PPM) in {path}."
            )
    return found


def under(folder: PathLike) -> Iterator[str]:
    """The photo files in a folder and its subfolders, without hidden ones."""

    def refuse(error: OSError) -> None:
        raise InspectorError(f"The folder {error.filename} cannot be opened: {error.strerror}.")

    for parent, folders, names in os.walk(folder, onerror=refuse):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        for name in sorted(names):
            if name.lower().endswith(SUFFIXES) and not name.startswith("."):
                yield os.path.join(parent, name)


def read_bytes(path: PathLike) -> bytes:
    try:
        if os.path.getsize(path) > MAX_MEGABYTES * 1e6:
            raise PhotoError(f"The file is larger than the limit of {MAX_MEGABYTES} MB.")
        return Path(path).read_bytes()
    except OSError as error:
        raise PhotoError(f"The file cannot be opened: {error.strerror}.") from error


def read(path: PathLike) -> Array:
    return decode(read_bytes(path))


@dataclass(frozen=True)
class Stamp:
    """A file as it was at one time. A camera may since have saved another photo under its name."""

    file: str  # absolute
    digest: str

    @classmethod
    def of(cls, path: PathLike, data: bytes) -> "Stamp":
        return cls(os.path.abspath(path), hashlib.sha256(data).hexdigest())

    def read_bytes(self) -> bytes:
        if Stamp.of(self.file, data := read_bytes(self.file)) != self:
            raise PhotoError("The file has changed since it was inspected.")
        return data

    def read(self) -> Array:
        return decode(self.read_bytes())


def decode(data: bytes) -> Array:
    """The upright photo as BGR (H, W, 3), uint8 or uint16."""
    header = _checked_header(data)
    if header.format == "WEBP" and header.getexif().get(ExifTags.Base.Orientation, 1) != 1:
        # OpenCV ignores the orientation in this one format.
        return np.array(ImageOps.exif_transpose(header).convert("RGB"))[..., ::-1].copy()
    photo = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_COLOR | cv2.IMREAD_ANYDEPTH)
    if photo is None:
        raise PhotoError(
            f"The {header.format} file is cut off, damaged or of a variant that cannot be read."
        )
    if photo.dtype not in (np.uint8, np.uint16):
        raise PhotoError(f"The pixels are {photo.dtype}; save the photo with 8 or 16 bits.")
    return photo


def _checked_header(data: bytes) -> Image.Image:
    """Refuse, before decoding, what is too large or what OpenCV would misread."""
    too_large = PhotoError(f"The photo is larger than the limit of {MAX_MEGAPIXELS} megapixels.")
    if not data:
        raise PhotoError("The file is empty.")
    try:
        header = Image.open(io.BytesIO(data), formats=FORMATS)
        several_pages = header.format != "MPO" and getattr(header, "is_animated", False)
    except Image.DecompressionBombError as error:
        raise too_large from error
    except UnidentifiedImageError as error:
        raise PhotoError(
            "The file is not a PNG, JPEG, BMP, TIFF, WebP, PGM or PPM photo, or it is damaged."
        ) from error
    except (OSError, ValueError) as error:
        raise PhotoError(f"The file is cut off or damaged ({error}).") from error
    if header.width * header.height > MAX_MEGAPIXELS * 1e6:
        raise too_large
    if several_pages:
        raise PhotoError("The file holds several pictures; save each one as a file of its own.")
    tags = getattr(header, "tag_v2", {})
    bits = tags.get(ExifTags.Base.BitsPerSample, (8,))
    if tags.get(ExifTags.Base.PlanarConfiguration) == 2 and len(bits) > 1 and bits[0] > 8:
        raise PhotoError("16-bit TIFF with separate colour planes cannot be read; save it as PNG.")
    return header


def write(path: Path, picture: Array) -> None:
    """Save in the format that the suffix names."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(cv2.imencode(path.suffix, picture)[1].tobytes())


def white_level(photo: Array) -> int:
    """The largest value of the shallowest usual bit depth that holds the photo."""
    if photo.dtype == np.uint8:
        return 255
    peak = int(photo.max())
    return next(2**bits - 1 for bits in (10, 12, 14, 16) if peak < 2**bits)


def to_bytes(photo: Array, white: int) -> Array:
    """The photo as uint8. Values that do not fit under `white` are on the full 16-bit scale."""
    if photo.dtype == np.uint8:
        return photo
    return cv2.convertScaleAbs(photo, alpha=255 / (white if photo.max() <= white else 65535))


def size_of(picture: Array) -> Size:
    return picture.shape[1], picture.shape[0]


def halve_towards(picture: Array, size: Size) -> Array:
    """Halve the picture, which is fast, for as long as it stays at least as large as `size`."""
    while picture.shape[1] >= 2 * max(1, size[0]) and picture.shape[0] >= 2 * max(1, size[1]):
        half = picture.shape[1] // 2, picture.shape[0] // 2
        picture = cv2.resize(picture, half, interpolation=cv2.INTER_AREA)
    return picture


def resize(picture: Array, size: Size) -> Array:
    return cv2.resize(halve_towards(picture, size), size, interpolation=cv2.INTER_AREA)


def limited(size: Size, longest: int) -> Size:
    """The size, scaled down if a side is longer than `longest`."""
    scale = min(1, longest / max(size))
    return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))


def for_display(photo: Array, longest: int = 4096) -> Array:
    """BGR bytes for people to look at."""
    return resize(to_bytes(photo, white_level(photo)), limited(size_of(photo), longest))
