import os
import shutil
import subprocess
import sys
import threading
import time

import cv2
import hypothesis
import numpy as np
import pytest
from tqdm import tqdm

from inspector import Project, Settings, demo, photos
from inspector.demo.drawing import draw

if workers := os.environ.get("PYTEST_XDIST_WORKER_COUNT"):  # they share the cores
    os.environ["OMP_NUM_THREADS"] = str(max(1, os.cpu_count() // int(workers)))
os.environ["QT_QPA_PLATFORM"] = "offscreen"
tqdm.monitor_interval = 0  # or its thread would last as long as the process
hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis.settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def no_leaked_thread():
    before = set(threading.enumerate())
    yield
    deadline = time.monotonic() + 10
    while (left := set(threading.enumerate()) - before) and time.monotonic() < deadline:
        time.sleep(0.01)
    assert not left, "the test has left these threads running"


@pytest.fixture(autouse=True)
def log_file(tmp_path, monkeypatch):
    monkeypatch.setenv("INSPECTOR_LOGS", str(tmp_path / "logs"))
    return tmp_path / "logs" / "inspector.log"


@pytest.fixture(scope="session")
def drawn(tmp_path_factory):
    """The demo's photos, in train, holdout/<label> and new."""
    return demo.draw_photos(tmp_path_factory.mktemp("drawn"))


@pytest.fixture(scope="session")
def _pristine(drawn, tmp_path_factory):
    project = Project.create(tmp_path_factory.mktemp("trained") / "flange")
    project.train(drawn / "train", demo.SETTINGS)
    return project


@pytest.fixture(scope="session")
def trained(_pristine, tmp_path_factory):
    """A trained project with no holdout, for tests that only add to its history."""
    return Project(shutil.copytree(_pristine.folder, tmp_path_factory.mktemp("shared") / "flange"))


@pytest.fixture
def project(_pristine, tmp_path):
    """A copy of the trained project, as on another PC."""
    return Project(shutil.copytree(_pristine.folder, tmp_path / "kopie ü 检查"))


@pytest.fixture(scope="session")
def _labelled(_pristine, drawn, tmp_path_factory):
    project = Project(shutil.copytree(_pristine.folder, tmp_path_factory.mktemp("labelled") / "p"))
    project.add_holdout(drawn / "holdout")
    return project.folder


@pytest.fixture
def labelled(_labelled, tmp_path):
    """A copy of the trained project with a holdout of 12 good and 10 defective photos."""
    return Project(shutil.copytree(_labelled, tmp_path / "with holdout"))


@pytest.fixture(scope="session")
def two_versions(_pristine, drawn, tmp_path_factory):
    """Version 1 is active. Tests that change it take a copy."""
    project = Project(shutil.copytree(_pristine.folder, tmp_path_factory.mktemp("two") / "p"))
    project.train(drawn / "holdout/good/good-01.jpg")
    return project


@pytest.fixture(scope="session")
def brief(drawn, tmp_path_factory):
    """Ten photos and the least effort. Tests may add versions to it."""
    project = Project.create(tmp_path_factory.mktemp("brief") / "p")
    project.train(sorted((drawn / "train").iterdir())[:10], Settings("pca", effort=0.1))
    return project


def film(file, frames):
    """With a sensor's noise."""
    random = np.random.default_rng(0)
    writer = cv2.VideoWriter(str(file), cv2.VideoWriter_fourcc(*"MJPG"), 20, (560, 420))
    for frame in frames:
        writer.write(cv2.add(frame, random.integers(0, 3, frame.shape, np.uint8)))
    writer.release()
    return file


@pytest.fixture(scope="session")
def video(tmp_path_factory):
    """An empty belt, a good part, the belt, a stained part and another product, each at rest."""
    good, stained = (draw(np.random.default_rng(7), defect) for defect in (None, "stain"))
    belt = cv2.resize(good[:80], (560, 420))
    other = cv2.rectangle(belt.copy(), (250, 180), (310, 240), (20, 20, 220), -1)
    frames = []
    for scene in (belt, good, belt, stained, other):
        frames += [np.roll(scene, shift, 1) for shift in (-150, -100, -50, *[0] * 10)]
    return film(tmp_path_factory.mktemp("video") / "line.avi", frames)


@pytest.fixture(scope="session")
def noisy_video(tmp_path_factory):
    """Ten seconds of one good part."""
    file = tmp_path_factory.mktemp("video") / "still.avi"
    return film(file, [draw(np.random.default_rng(7))] * 200)


@pytest.fixture(scope="session")
def dim_photos(tmp_path_factory):
    """A folder of 16 good parts under a dimmer lamp."""
    folder, random = tmp_path_factory.mktemp("dim"), np.random.default_rng(5)
    for number in range(16):
        photos.write(folder / f"{number:02}.jpg", draw(random, condition="dim"))
    return folder


@pytest.fixture
def ten_photos(drawn):
    return sorted((drawn / "train").iterdir())[:10]


@pytest.fixture
def contents():
    """Everything in a project's folder, to show that nothing has changed."""

    def read(folder):
        files = (file for file in folder.rglob("*") if file.suffix != ".lock")
        return {file: file.is_file() and file.read_bytes() for file in files}

    return read


@pytest.fixture
def command():
    """Runs the real command in a process of its own."""

    def run(*words, preexec_fn=None, **variables):
        arguments = [sys.executable, "-m", "inspector", *map(str, words)]
        environment = os.environ | {"PYTHONUTF8": "1"} | {k: str(v) for k, v in variables.items()}
        done = subprocess.run(
            arguments, capture_output=True, encoding="utf-8", env=environment, preexec_fn=preexec_fn
        )
        assert "Traceback" not in done.stderr
        assert "unexpected" not in done.stderr
        return done

    return run
