"""Reads a camera, stream or video file, and captures on a trigger or when a part stops."""

import math
import os
import time
from collections import deque
from datetime import datetime

import cv2
import numpy as np

from inspector import photos
from inspector.inspection.capture import Capture
from inspector.line.source import MOST_QUEUED, Arrival, Source
from inspector.photos import Array
from inspector.reasons import Reason
from inspector.support.errors import InspectorError

REST = 0.3  # seconds without motion before a capture
FROZEN = 3.0  # seconds of identical frames; a live sensor has noise
RECONNECT = 1.0  # seconds
TIMEOUTS = [cv2.CAP_PROP_OPEN_TIMEOUT_MSEC, 5000, cv2.CAP_PROP_READ_TIMEOUT_MSEC, 5000]
ONE_THREAD = [cv2.CAP_PROP_N_THREADS, 1]  # each further decoder thread adds one frame of delay
# Seconds from the exposure until a frame reaches us, unless the settings give the delay.
STREAM_DELAY, USB_DELAY = 0.5, 0.2
IDLE = 0.002  # seconds; if we waited this long for a frame, it did not come from a buffer
GLANCE = 96  # pixels along the long side of the small copy that is used to detect motion
CHANGE = 10  # grey levels
MOTION, OTHER_SCENE = 0.002, 0.006  # shares of the frame that have changed
USUAL_RATE = 25  # frames per second, for a file that gives no rate

CONNECTING = "Connecting to the camera."
LOST = "The camera delivers no frames; trying again."
REPEATS, BEHIND = Reason("frozen_camera"), Reason("station_behind")


def glance(frame: Array) -> Array:
    small = photos.resize(frame, photos.limited(photos.size_of(frame), GLANCE))
    return cv2.blur(small, (3, 3))


def differs(one: Array | None, other: Array, share: float) -> bool:
    if one is None or one.shape != other.shape:
        return True
    return bool((cv2.absdiff(one, other).max(axis=2) > CHANGE).mean() > share)


class Rest:
    """Detects that the scene has changed since the last capture, and is now still."""

    def __init__(self) -> None:
        self._anchor: Array | None = None  # kept until the scene moves, to detect slow motion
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
    def __init__(self, name: str, at_rest: bool, delay: float | None = None) -> None:
        super().__init__()
        self._name, self._at_rest, self._is_file = name, at_rest, os.path.isfile(name)
        if not (name.isdecimal() or "://" in name or os.path.exists(name)):
            raise InspectorError(f"{name} is not a camera number, stream address or video file.")
        self.fault, self._rest = CONNECTING, Rest()
        self._is_stream = "://" in name
        usual = 0 if self._is_file else STREAM_DELAY if self._is_stream else USB_DELAY
        self._delay = usual if delay is None else delay
        self._asked = deque[tuple[float, int]]()  # the time and number of each open trigger
        self._changed = self._arrived = 0.0
        self._frozen = False

    def start(self) -> None:
        self._spawn(self._read_on)

    def trigger(self) -> None:
        with self._lock:
            self._asked.append((time.perf_counter(), self.announce()))

    def next(self, timeout: float) -> Arrival | None:
        if self.frame is not None and time.perf_counter() - self._arrived > FROZEN:
            self.fault = LOST
        if asked := self._take_trigger(time.perf_counter() - FROZEN - self._delay):
            return self._unanswered(asked)
        return super().next(timeout)

    def left_over(self) -> list[Arrival]:
        unanswered = iter(lambda: self._take_trigger(math.inf), None)
        return [*super().left_over(), *map(self._unanswered, unanswered)]

    def _unanswered(self, asked: tuple[float, int]) -> Arrival:
        if self._frozen and self.fault != LOST:
            return Arrival(Capture(_new_name(), self.frame, fault=REPEATS), *asked)
        return Arrival(Capture(_new_name(), fault=Reason("no_frame")), *asked)

    def _take_trigger(self, before: float) -> tuple[float, int] | None:
        with self._lock:
            return self._asked.popleft() if self._asked and self._asked[0][0] < before else None

    def _read_on(self) -> None:
        while not self._stopped.is_set():
            if self._name.isdecimal():
                stream = cv2.VideoCapture(int(self._name))
            elif self._is_file or self._is_stream:
                stream = cv2.VideoCapture(self._name, cv2.CAP_FFMPEG, TIMEOUTS + ONE_THREAD)
            else:
                stream = cv2.VideoCapture(self._name)
            try:
                frames = self._play(stream)
            finally:
                stream.release()
            if self._is_file:
                if not frames and not self._stopped.is_set():
                    raise InspectorError(f"{self._name} is not a video that can be read.")
                self.ended = True
                return
            self.fault = LOST
            self._stopped.wait(RECONNECT)

    def _play(self, stream: cv2.VideoCapture) -> int:
        """Read frames until the end, and return their number. A file plays at its own speed."""
        rate, start, frames = stream.get(cv2.CAP_PROP_FPS), time.perf_counter(), 0
        live = 0.0  # the frames from here on reached the PC after this time
        while not self._stopped.is_set():
            begun, worked = time.perf_counter(), time.thread_time()
            delivered, frame = stream.read()
            if not delivered:
                break
            frames, clock = frames + 1, time.perf_counter()
            # A stream keeps every frame, so we may be reading old ones until we have to wait.
            if not self._is_stream or clock - begun - (time.thread_time() - worked) > IDLE:
                live = begun
            if self._is_file:
                clock = start + frames / (rate if 1 <= rate <= 1000 else USUAL_RATE)
                self._stopped.wait(clock - time.perf_counter())
            self._see(frame, live - self._delay, clock)
        return frames

    def _see(self, frame: Array, earliest: float, clock: float) -> None:
        """Take in a frame, and capture it if due. It was not exposed before `earliest`."""
        fresh = self.frame is None or not np.array_equal(frame, self.frame)
        self.frame, self._arrived, seen = frame, time.perf_counter(), glance(frame)
        self._changed = clock if fresh else self._changed
        self._frozen = clock - self._changed > FROZEN - 1
        self.fault = str(REPEATS) if self._frozen else None
        # Only a frame that was taken after the trigger, and is not a repeat, can show its part.
        asked = self._take_trigger(earliest) if fresh else None
        at_rest = self._at_rest and self._rest.is_reached(seen, clock)
        if asked or (at_rest and not self._asked):  # or one part would be judged twice
            self._rest.captured(seen)
            has_room = self.queued < 4 * MOST_QUEUED
            capture = (
                Capture(_new_name(), frame) if has_room else Capture(_new_name(), fault=BEHIND)
            )
            time_and_number = asked or (max(0, earliest), self.announce())
            self._queue.put(Arrival(capture, *time_and_number, unasked=has_room and not asked))


def _new_name() -> str:
    return f"camera-{datetime.now():%Y%m%d-%H%M%S-%f}"[:-3] + ".png"
