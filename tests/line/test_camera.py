import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import cv2
import numpy as np
import pytest
from rig import HOST, until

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
    with pytest.raises(InspectorError, match="no camera number"):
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
        steps = [("live", None), ("frozen", camera.REPEATS), ("off", camera.LOST), ("live", None)]
        for count, (server.state, fault) in enumerate(steps, 1):
            until(lambda fault=fault: station.status.fault == fault)
            station.capture()
            running.wait_for(count)
        running.stop()
        server.state = "off"
        server.shutdown()
    assert running.wait_for(4) == ["pass", "recapture", "error", "pass"]
    assert b"secret" not in (project.folder / "project.sqlite").read_bytes()


def test_a_part_that_there_is_no_room_for_gets_an_error(video):
    source, frame = camera.Camera(str(video), at_rest=False), np.zeros((20, 20, 3), np.uint8)
    for number in range(40):
        source.trigger()
        source._see(frame + number, time.monotonic() + 1, 0)
    assert [arrival.shot.fault for arrival in source.left_over()] == [None] * 32 + [
        camera.BEHIND
    ] * 8
