import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import numpy as np
import pytest

from inspector import Cancelled, InspectorError, Project, Settings, photos
from inspector.storage.database import Database
from inspector.storage.files import workspace

BRIEF = Settings(effort=0.1)


def scores(project, sources):
    return [result.score for result in project.inspect(sources)]


def test_a_photo_scores_the_same_alone_in_a_batch_and_in_a_copy(trained, project, drawn):
    files = sorted((drawn / "new").iterdir())
    assert scores(trained, files) == [scores(project, file)[0] for file in reversed(files)][::-1]


def test_training_depends_on_pixels_and_seed_alone(ten_photos, drawn, tmp_path):
    first, second = Project.create(tmp_path / "first"), Project.create(tmp_path / "second")
    reports = []
    first.train(ten_photos, BRIEF, on_progress=reports.append)
    for number, file in enumerate(reversed(ten_photos)):
        photos.write(tmp_path / "renamed" / f"{number}.png", photos.read(file))
    second.add_photos(tmp_path / "renamed")
    shutil.rmtree(tmp_path / "renamed")
    second.train(settings=BRIEF)
    assert scores(first, drawn / "new") == scores(second, drawn / "new")

    fractions = [report.fraction for report in reports if report.stage != "Adding photos"]
    assert fractions == sorted(fractions)
    assert any(report.loss and report.seconds_left for report in reports)


@pytest.mark.parametrize("stage", ["Adding photos", "Finding the part", "Learning the part"])
@pytest.mark.parametrize("error", [Cancelled, MemoryError])
def test_an_interrupted_training_changes_nothing(project, drawn, contents, stage, error):
    before = contents(project.folder)

    def interrupt(progress):
        if progress.stage == stage:
            raise error

    with pytest.raises(error):
        project.train(drawn / "holdout" / "good", BRIEF, on_progress=interrupt)
    assert contents(project.folder) == before


def test_a_black_frame_among_the_good_is_pointed_out_and_not_learned(ten_photos, tmp_path):
    photos.write(black := tmp_path / "black.png", 0 * photos.read(ten_photos[0]))
    project = Project.create(tmp_path / "new")
    odd = project.train([black, *ten_photos], Settings(effort=0.2)).version.odd_photos
    assert [photo.name for photo in project.training_photos() if photo.id in odd] == ["black.png"]
    assert next(project.inspect(black)).verdict == "recapture"


@pytest.mark.parametrize(
    ("level", "noise", "real"), [(0, 6, 0), (252, 4, 0), (90, 1, 0), (0, 6, 10)]
)
def test_blank_frames_are_not_trained_on(ten_photos, tmp_path, level, noise, real):
    for n in range(8):
        frame = np.random.default_rng(n).integers(0, noise, (420, 560, 3), np.uint8) + level
        photos.write(tmp_path / f"blank/{n}.png", frame + n * (noise == 1))
    project = Project.create(tmp_path / "new")
    with pytest.raises(InspectorError, match=f"8 of {8 + real} training photos are black, white"):
        project.train([tmp_path / "blank", *ten_photos[:real]])
    assert project.versions() == []


def test_too_few_photos_are_refused_with_the_reason(ten_photos, tmp_path):
    copies = [shutil.copy(ten_photos[0], tmp_path / f"{n}.jpg") for n in range(5)]
    project = Project.create(tmp_path / "new")
    with pytest.raises(InspectorError, match=r"at least 8 .* there are 4 \(5 were duplicates"):
        project.train([*ten_photos[:4], *copies])
    assert project.training_photos() == []


def test_a_damaged_version_is_never_used(project, drawn):
    with (project.folder / "versions/1/detail.onnx").open("r+b") as file:
        file.seek(100_000)
        file.write(b"damage")
    with pytest.raises(InspectorError, match=r"detail\.onnx is missing or damaged"):
        project.inspect(drawn / "new")


def test_a_newer_format_is_refused(project):
    with closing(sqlite3.connect(project.folder / "project.sqlite")) as sql:
        sql.execute("PRAGMA user_version = 999")
    with pytest.raises(InspectorError, match="newer"):
        Project(project.folder)


def test_one_training_at_a_time(project):
    with (
        workspace(Database(project.folder)),
        pytest.raises(InspectorError, match="already running"),
    ):
        Project(project.folder).train()


def test_a_folder_of_other_files_does_not_become_a_project(drawn):
    with pytest.raises(InspectorError, match="holds other files"):
        Project.create(drawn)


def test_inspection_needs_no_torch_and_nothing_uses_the_network(project, drawn):
    script = """
import os, sys
sys.addaudithook(lambda event, _: event in ("socket.connect", "socket.getaddrinfo") and os._exit(3))
from inspector import Project, Settings
project = Project(sys.argv[1])
print(len(list(project.inspect(sys.argv[2]))), "torch" in sys.modules)
project.train(settings=Settings(effort=0.1))
print("openvino_telemetry" in sys.modules)
"""
    output = subprocess.check_output([sys.executable, "-c", script, project.folder, drawn / "new"])
    assert output.split() == [b"14", b"False", b"False"]
