"""Keeps feature grids on disk, so that memory does not grow with the number of photos."""

import threading
from typing import IO

import numpy as np

from inspector.photos import Array


class FeatureCache:
    """Arrays of one shape in one file, as float16."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._count, self._lock = 0, threading.Lock()
        self.shape: tuple[int, ...] = ()

    def add(self, array: Array) -> int:
        """Append the array, and return its index in the cache."""
        self.shape = array.shape
        self._file.seek(0, 2)
        self._file.write(array.astype(np.float16).tobytes())
        self._count += 1
        return self._count - 1

    def __getitem__(self, place: int) -> Array:
        length = 2 * int(np.prod(self.shape))
        with self._lock:
            self._file.seek(int(place) * length)
            return np.frombuffer(self._file.read(length), np.float16).reshape(self.shape)
