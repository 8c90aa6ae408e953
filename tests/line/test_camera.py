import socket
import subprocess
import threading
import time
from collections import deque
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import cv2
import numpy as np
import pytest
from rig import HOST, program, until

from inspector import InspectorError, Project
from inspector.demo.drawing import draw
from inspector.line import camera


def test_each_part_that_comes_to_rest_is_judged_once(start, project, video):
    running = start(camera=str(video))
    running.thread.join()
    assert [result.verdict == "pass" for result in running.results] == [True, False, False]
    assert [row["kept"] for row in project.history()] == [False, True, True]
    assert project.reopen(2)[1].score == running.results[1].score


def test_training_photos_are_collected_without_the_empty_belt(command, video, tmp_path):
    done = command("camera", tmp_path / "new", video, "--collect", "Monday")
    assert done.returncode == 0
    assert [(batch.name, batch.photos) for batch in Project(tmp_path / "new").batches()] == [
        ("Monday", 3)
    ]


def test_what_is_no_video_is_refused(start, tmp_path):
    (tmp_path / "notes.avi").write_text("text")
    (running := start(camera=str(tmp_path / "notes.avi"))).thread.join()
    with pytest.raises(InspectorError, match="not a video"):
        running.stop()
    with pytest.raises(InspectorError, match="not a camera number"):
        start(camera=str(tmp_path / "lost.avi"))


class Stream(BaseHTTPRequestHandler):
    """A network camera that shows one good part. The server's `state` is live, frozen or off."""

    def do_GET(self):
        self.send_response(200)
        self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
        self.end_headers()
        part, random, data = draw(np.random.default_rng(7)), np.random.default_rng(0), None
        while self.server.state != "off":
            if self.server.state == "live" or data is None:
                data = cv2.imencode(
                    ".jpg", cv2.add(part, random.integers(0, 2, part.shape, np.uint8))
                )[1].tobytes()
            head = b"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n" % len(data)
            try:
                self.wfile.write(head + data + b"\r\n")
            except OSError:
                return
            time.sleep(0.03)

    def log_message(self, *_):
        pass


def test_a_frozen_or_lost_camera_passes_nothing_and_is_reconnected(start, project, monkeypatch):
    monkeypatch.setattr(camera, "FROZEN", 1.5)
    monkeypatch.setenv("no_proxy", HOST)
    with ThreadingHTTPServer((HOST, 0), Stream) as server:
        server.state = "live"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        running = start(camera=f"http://user:secret@{HOST}:{server.server_port}/", at_rest=False)
        station = running.station
        steps = [
            ("live", None),
            ("frozen", str(camera.REPEATS)),
            ("off", camera.LOST),
            ("live", None),
        ]
        for count, (server.state, fault) in enumerate(steps, 1):
            until(lambda fault=fault: station.status.fault == fault)
            station.capture()
            running.wait_for(count)
        running.stop()
        server.state = "off"
        server.shutdown()
    assert running.wait_for(4) == ["pass", "recapture", "error", "pass"]
    assert (project.reopen(2)[1].verdict, project.reinspect(1).changed) == ("recapture", [])
    with pytest.raises(InspectorError, match="frozen"):
        project.review(2, "good", "training")
    assert b"secret" not in (project.folder / "project.sqlite").read_bytes()


def test_a_part_that_there_is_no_room_for_gets_an_error(video):
    source, frame = camera.Camera(str(video), at_rest=False), np.zeros((20, 20, 3), np.uint8)
    for number in range(40):
        source.trigger()
        source._see(frame + number, time.perf_counter() + 1, 0)
    assert [arrival.capture.fault for arrival in source.left_over()] == [None] * 32 + [
        camera.BEHIND
    ] * 8


def serve_mpeg4(listener, scene, late):
    """A camera whose picture is `late` frames behind `scene[0]`, until that is None."""
    connection, random, behind = (
        listener.accept()[0],
        np.random.default_rng(0),
        deque(maxlen=late + 1),
    )
    words = "ffmpeg -loglevel quiet -probesize 32 -f rawvideo -pix_fmt bgr24 -s 560x420 -r 15 -i - "
    words += "-c:v mpeg4 -threads 1 -q:v 1 -g 5 -flush_packets 1 -f mpegts -"
    with (
        connection,
        subprocess.Popen(
            words.split(), bufsize=0, stdin=subprocess.PIPE, stdout=connection
        ) as coder,
        suppress(BrokenPipeError),
    ):
        while (frame := scene[0]) is not None:
            behind.append(frame)
            coder.stdin.write(cv2.add(behind[0], random.integers(0, 2, frame.shape, np.uint8)))
            time.sleep(1 / 15)


@pytest.mark.skipif(not program("ffmpeg"), reason="install ffmpeg")
@pytest.mark.parametrize(("late", "delay"), [(0, None), (12, 2)])
def test_a_trigger_is_not_answered_with_the_part_before(start, monkeypatch, late, delay):
    monkeypatch.setenv("OPENCV_FFMPEG_THREADS", "16")
    good, stained = (draw(np.random.default_rng(7), defect) for defect in (None, "stain"))
    scene = [good]
    with socket.create_server((HOST, 0)) as listener:
        (server := threading.Thread(target=serve_mpeg4, args=(listener, scene, late))).start()
        address = f"tcp://{HOST}:{listener.getsockname()[1]}"
        try:
            running = start(camera=address, at_rest=False, camera_delay=delay)
            until(lambda: running.station.status.ready)
            time.sleep(1)
            scene[0] = stained
            time.sleep(0.1)
            running.station.capture()
            running.wait_for(1)
            running.stop()
        finally:
            scene[0] = None
            server.join()
    judged = running.station.latest[1]
    assert cv2.norm(judged, stained) < cv2.norm(judged, good)


@pytest.mark.parametrize("failures", [1, 99])
def test_a_failure_loses_no_waiting_capture(
    start, project, noisy_video, log_file, monkeypatch, failures
):
    def record(*arguments):
        until(lambda: tries or running.station.source.queued == 3)
        tries.append(1)
        if len(tries) <= failures:
            raise InspectorError("The disk is full.")
        return real(*arguments)

    tries, real = [], project.parts.history.record
    monkeypatch.setattr(project.parts.history, "record", record)
    running = start(camera=str(noisy_video), at_rest=False)
    for _ in range(4):
        running.station.capture()
    running.thread.join()
    with pytest.raises(InspectorError, match="disk is full") as stopped:
        running.stop()
    saved = list(log_file.with_name("unrecorded").glob("*.png"))
    assert (len(list(project.history())), len(saved)) == ((4, 0) if failures == 1 else (0, 4))
    assert ("unrecorded" in str(stopped.value)) == bool(saved)
