"""Finds, reads and writes photo files."""

import hashlib
import os
import stat
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import cv2

from inspector.photos.decoding import Array, check, decode
from inspector.reasons.sentences import FORMATS
from inspector.support.errors import InspectorError, PhotoError

PathLike = str | os.PathLike[str]

SUFFIXES = (
    *(".png", ".jpg", ".jpeg", ".jpe", ".jfif", ".mpo", ".bmp", ".tif", ".tiff", ".webp"),
    *(".pgm", ".ppm", ".pnm", ".pbm", ".dib"),
)
RAW_SUFFIXES = (  # many are TIFF files inside, whose first picture is only a preview
    *(".dng", ".cr2", ".cr3", ".crw", ".nef", ".nrw", ".arw", ".sr2", ".srf", ".raf", ".orf"),
    *(".rw2", ".pef", ".srw", ".x3f", ".3fr", ".iiq", ".erf", ".kdc", ".mrw", ".rwl"),
)
# Photos too, so in a folder they get an error and are not passed over.
UNREADABLE_SUFFIXES = (
    *RAW_SUFFIXES,
    *(".heic", ".heif", ".hif", ".avif", ".gif", ".apng", ".jp2", ".j2k", ".jpf", ".jpx", ".jxl"),
    *(".jxr", ".raw", ".dcm", ".dicom", ".exr", ".hdr", ".pfm", ".pam", ".tga", ".pcx", ".psd"),
    *(".qoi", ".sgi", ".ras", ".dds", ".fits", ".btf", ".idb", ".cdb", ".hobj", ".ima"),
)
CLUTTER_FOLDERS = ("__macosx", "@eadir", "$recycle.bin", "system volume information")
MAX_MEGABYTES = 1100
CHECKED_FIRST = 20e6  # bytes; a larger file is not read before its header is known to be in order


def each_path(sources: PathLike | Iterable[PathLike]) -> list[str]:
    given = [sources] if isinstance(sources, str | os.PathLike) else sources
    return [os.fspath(source) for source in given]


def find(sources: PathLike | Iterable[PathLike]) -> list[str]:
    """List each given file, and the photos anywhere under each given folder, in name order."""
    found: list[str] = []
    for path in each_path(sources):
        if not os.path.isdir(path):
            found.append(path)
        elif inside := list(under(path)):
            found += inside
        else:
            raise InspectorError(f"There are no photos ({FORMATS}) in {path}.")
    return found


def under(folder: PathLike) -> Iterator[str]:
    """Yield the photo files in a folder and its subfolders, without hidden ones."""
    try:
        yield from (entry.path for entry in entries_under(folder))
    except OSError as error:
        raise InspectorError(
            f"The folder {error.filename} cannot be opened: {error.strerror}."
        ) from error


def entries_under(folder: PathLike, left_out: Sequence[str] = ()) -> Iterator[os.DirEntry[str]]:
    """Yield the directory entries of the photos in a folder and its subfolders.

    Links are followed, unless they lead in a circle or to a real path that is `left_out`. A broken
    link that may have been a folder is listed, so that it gets an error.
    """
    with os.scandir(folder) as listed:
        entries = sorted((e for e in listed if not is_clutter(e.name)), key=lambda e: e.name)
    folders, left_out = [], [*left_out, os.path.realpath(folder)]
    for entry in entries:
        if os.path.isdir(entry) if entry.is_symlink() else entry.is_dir():
            folders.append(entry)
        elif is_photo(entry.name) or ("." not in entry.name and _is_broken_link(entry)):
            yield entry
    for entry in folders:
        if os.path.realpath(entry) not in left_out:
            with suppress(FileNotFoundError):  # it has just been taken away
                yield from entries_under(entry.path, left_out)


def _is_broken_link(entry: os.DirEntry[str]) -> bool:
    return entry.is_symlink() and not os.path.exists(entry)


def is_clutter(name: str) -> bool:
    return name.startswith(".") or name.lower() in CLUTTER_FOLDERS


def has_photo_suffix(name: str) -> bool:
    return name.lower().endswith(SUFFIXES + UNREADABLE_SUFFIXES)


def is_photo(name: str) -> bool:
    return has_photo_suffix(name) and not is_clutter(name)


def read_bytes(path: PathLike) -> bytes:
    try:
        facts = os.stat(path)
        if not stat.S_ISREG(facts.st_mode):
            raise PhotoError("cannot_open", case="no_file")
        if os.fspath(path).lower().endswith(RAW_SUFFIXES):
            raise PhotoError("unsupported_format", case="raw")
        if facts.st_size > MAX_MEGABYTES * 1e6:
            raise PhotoError("too_large", case="file", megabytes=MAX_MEGABYTES)
        with open(path, "rb") as stream:
            opened = os.fstat(stream.fileno()).st_mtime_ns
            if facts.st_size > CHECKED_FIRST:
                check(stream)
                stream.seek(0)
            data = stream.read()
            if os.fstat(stream.fileno()).st_mtime_ns != opened:
                raise PhotoError("unfinished_file", case="changing")
            return data
    except OSError as error:
        raise PhotoError("cannot_open", details=error.strerror) from error
    except MemoryError as error:
        raise PhotoError("out_of_memory") from error


def read(path: PathLike) -> Array:
    return decode(read_bytes(path))


@dataclass(frozen=True)
class FileReference:
    """A file's path and checksum. A camera may since have saved another photo under its name."""

    file: str  # absolute
    digest: str
    name: str  # the original one, if `file` is a copy

    @classmethod
    def of(cls, path: PathLike, data: bytes) -> "FileReference":
        return cls(os.path.abspath(path), hashlib.sha256(data).hexdigest(), os.path.basename(path))

    def read_bytes(self) -> bytes:
        if FileReference.of(self.file, data := read_bytes(self.file)).digest != self.digest:
            raise PhotoError("file_gone", case="changed")
        return data

    def read(self) -> Array:
        return decode(self.read_bytes())


def write(path: Path, picture: Array) -> None:
    """Save the picture in the format that the suffix names."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(cv2.imencode(path.suffix, picture)[1].tobytes())
