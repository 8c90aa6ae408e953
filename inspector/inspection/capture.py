"""One photo on its way to a verdict."""

import time
from dataclasses import dataclass

from inspector import photos
from inspector.photos import Array
from inspector.reasons import Reason
from inspector.support.errors import PhotoError


@dataclass(frozen=True)
class Capture:
    """With a `fault` it cannot pass: it gets `recapture` if it has pixels, or else `error`."""

    path: str
    pixels: Array | None = None  # BGR
    data: bytes | None = None  # of its file; a camera's frame has none
    fault: Reason | None = None
    seconds: float = 0.0  # spent on reading it

    @classmethod
    def read(cls, path: str) -> "Capture":
        start = time.perf_counter()
        try:
            return cls.decode(path, photos.read_bytes(path), start)
        except PhotoError as error:
            return cls(path, fault=error.reason)

    @classmethod
    def decode(cls, path: str, data: bytes, start: float) -> "Capture":
        """Decode a file's bytes. `start` is when reading began, on the performance counter."""
        try:
            pixels, fault = photos.decode(data), None
        except PhotoError as error:
            pixels, fault = None, error.reason
        return cls(path, pixels, data, fault, time.perf_counter() - start)
