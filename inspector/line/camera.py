"""A camera, a stream or a video file: the live view, and captures on demand or at rest."""

import os
import time
from collections import deque
from datetime import datetime

import cv2
import numpy as np

from inspector import photos
from inspector.errors import InspectorError
from inspector.line.source import MOST_QUEUED, Arrival, Source
from inspector.photos import Array
from inspector.project.inspection import Shot

REST = 0.3  # seconds without motion before a capture
FROZEN = 3.0  # seconds of identical frames; a live sensor has noise
RECONNECT = 1.0  # seconds
TIMEOUTS = [cv2.CAP_PROP_OPEN_TIMEOUT_MSEC, 5000, cv2.CAP_PROP_READ_TIMEOUT_MSEC, 5000]
GLANCE = 96  # pixels along the long side, at which motion is looked for
CHANGE = 10  # grey levels
MOTION, OTHER_SCENE = 0.002, 0.006  # shares of the frame that have changed
USUAL_RATE = 25  # frames a second, for a file that does not say

CONNECTING = "Connecting to the camera."
LOST = "The camera delivers no frames; trying again."
REPEATS = "The camera repeats one frame; check it and its cable."
BEHIND = "The station had fallen too far behind to keep this part's photo."


def glance(frame: Array) -> Array:
    small = photos.resize(frame, photos.limited(photos.size_of(frame), GLANCE))
    return cv2.blur(small, (3, 3))


def differs(one: Array | None, other: Array, share: float) -> bool:
    if one is None or one.shape != other.shape:
        return True
    return bool((cv2.absdiff(one, other).max(axis=2) > CHANGE).mean() > share)


class Rest:
    """Says when the scene has been another since the last capture, and now stands still."""

    def __init__(self) -> None:
        self._anchor: Array | None = None  # compared with for as long as it lasts, so creep shows
        self._captured: Array | None = None
        self._since, self._armed = 0.0, False

    def is_reached(self, seen: Array, clock: float) -> bool:
        if differs(self._anchor, seen, MOTION):
            self._anchor, self._since = seen, clock
        self._armed = self._armed or differs(self._captured, seen, OTHER_SCENE)
        return self._armed and clock - self._since >= REST

    def captured(self, seen: Array) -> None:
        self._captured, self._armed = seen, False


class Camera(Source):
    def __init__(self, name: str, at_rest: bool) -> None:
        super().__init__()
        self._name, self._at_rest, self._is_file = name, at_rest, os.path.isfile(name)
        if not (name.isdecimal() or "://" in name or os.path.exists(name)):
            raise InspectorError(f"{name} is no camera number, stream address or video file.")
        self.fault, self._rest = CONNECTING, Rest()
        self._asked = deque[float]()  # when, for each trigger that is not answered yet
        self._changed = self._arrived = 0.0

    def start(self) -> None:
        self._spawn(self._read_on)

    def trigger(self) -> None:
        self.newest = time.monotonic()
        self._asked.append(self.newest)

    def next(self, timeout: float) -> Arrival | None:
        if self.frame is not None and time.monotonic() - self._arrived > FROZEN:
            self.fault = LOST
        if asked := self._take_trigger(time.monotonic() - FROZEN):
            return self._unanswered(asked)
        return super().next(timeout)

    def left_over(self) -> list[Arrival]:
        queued = [arrival for _ in range(self.queued) if (arrival := Source.next(self, 0))]
        return queued + [self._unanswered(asked) for asked in self._asked]

    def _unanswered(self, asked: float) -> Arrival:
        if self.fault == REPEATS:
            return Arrival(Shot(_new_name(), self.frame, fault=REPEATS), asked)
        return Arrival(Shot(_new_name(), fault="The camera delivered no new frame."), asked)

    def _take_trigger(self, before: float) -> float | None:
        with self._lock:
            return self._asked.popleft() if self._asked and self._asked[0] < before else None

    def _read_on(self) -> None:
        while not self._stopped.is_set():
            if self._name.isdecimal():
                capture = cv2.VideoCapture(int(self._name))
            elif self._is_file or "://" in self._name:
                capture = cv2.VideoCapture(self._name, cv2.CAP_FFMPEG, TIMEOUTS)
            else:
                capture = cv2.VideoCapture(self._name)
            try:
                frames = self._play(capture)
            finally:
                capture.release()
            if self._is_file:
                if not frames and not self._stopped.is_set():
                    raise InspectorError(f"{self._name} is not a video that can be read.")
                self.ended = True
                return
            self.fault = LOST
            self._stopped.wait(RECONNECT)

    def _play(self, capture: cv2.VideoCapture) -> int:
        """A file plays at its own speed. Returns the number of frames."""
        rate, start, frames = capture.get(cv2.CAP_PROP_FPS), time.monotonic(), 0
        while not self._stopped.is_set():
            begun = time.monotonic()
            delivered, frame = capture.read()
            if not delivered:
                break
            frames, clock = frames + 1, time.monotonic()
            if self._is_file:
                clock = start + frames / (rate if 1 <= rate <= 1000 else USUAL_RATE)
                self._stopped.wait(clock - time.monotonic())
            self._see(frame, begun, clock)
        return frames

    def _see(self, frame: Array, begun: float, clock: float) -> None:
        fresh = self.frame is None or not np.array_equal(frame, self.frame)
        self.frame, self._arrived, seen = frame, time.monotonic(), glance(frame)
        self._changed = clock if fresh else self._changed
        self.fault = REPEATS if clock - self._changed > FROZEN - 1 else None
        # Only a frame that was taken after the trigger, and is no repeat, can show its part.
        asked = self._take_trigger(begun) if fresh else None
        if asked or (self._at_rest and self._rest.is_reached(seen, clock)):
            self._rest.captured(seen)
            self.newest = max(self.newest, noticed := asked or time.monotonic())
            if self.queued < 4 * MOST_QUEUED:
                self._queue.put(Arrival(Shot(_new_name(), frame), noticed, unasked=not asked))
            else:
                self._queue.put(Arrival(Shot(_new_name(), fault=BEHIND), noticed))


def _new_name() -> str:
    return f"camera-{datetime.now():%Y%m%d-%H%M%S-%f}"[:-3] + ".png"
