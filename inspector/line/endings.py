"""Checks the end of a file for signs that it is unfinished, even if it decodes.

A camera may set a file's size before it writes the data, or overwrite the last photo in place.
"""

from collections import deque
from contextlib import suppress
from typing import NamedTuple

from inspector.photos import jpeg
from inspector.photos.unwritten import TAIL, ends_in_zeros

REMEMBERED = 2000  # files
FLAT = 32  # different byte values; more are a sensor's noise, which no other photo repeats


class Ending(NamedTuple):
    size: int
    of_file: bytes
    of_picture: bytes  # a shorter JPEG may overwrite a longer one and not change the file's end

    @classmethod
    def of(cls, data: bytes) -> "Ending":
        end = len(data)
        if data.startswith(jpeg.START):
            with suppress(ValueError):
                end = jpeg.picture_end(data)
        return cls(len(data), data[-TAIL:], data[max(0, end - TAIL) : end])


class Endings:
    def __init__(self) -> None:
        self._latest: dict[str, Ending] = {}  # by path
        self._harmless = deque[bytes](maxlen=20)  # endings that only looked unfinished

    @property
    def last_path(self) -> str | None:
        return next(reversed(list(self._latest)), None)

    def remember(self, path: str, data: bytes) -> None:
        self._latest.pop(path, None)
        self._latest[path] = Ending.of(data)
        if len(self._latest) > REMEMBERED:
            del self._latest[next(iter(self._latest))]

    def trust(self, data: bytes) -> None:
        """Remember the ending of a finished file. Later files that end so are read at once."""
        self._harmless.append(data[-TAIL:])

    def may_be_unfinished(self, path: str, data: bytes) -> bool:
        doubtful = ends_in_zeros(data) or self._is_as_before(path, data)
        return doubtful and data[-TAIL:] not in self._harmless

    def is_of_the_old_photo(self, path: str, data: bytes) -> bool:
        """Return whether the file still ends with the previous photo's data.

        TIFF files are excluded, because they may end with the same metadata in every photo.
        """
        is_noise = len(set(Ending.of(data).of_picture)) > FLAT
        return is_noise and not data.startswith((b"II", b"MM")) and self._is_as_before(path, data)

    def _is_as_before(self, path: str, data: bytes) -> bool:
        return path in self._latest and self._latest[path] == Ending.of(data)
