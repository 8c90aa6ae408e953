import os
import shutil
import sqlite3
import stat
import zipfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import cv2
import kills
import numpy as np
import pytest

from inspector import InspectorError, Project, Settings, photos
from inspector.cli import main
from inspector.detection.detector import Detector
from inspector.photos import jpeg
from inspector.storage import dataset, held, versions
from inspector.support import error_log


def test_kills_at_seeded_moments_lose_nothing(two_versions, tmp_path):
    kills.prepare(two_versions.folder, tmp_path)
    random = np.random.default_rng(0)
    for job in kills.JOBS:
        kills.check(*kills.kill(job, tmp_path, random, "Learning the scene"), tmp_path)


def test_files_that_were_moved_in_but_never_recorded_are_taken_away(
    project, drawn, contents, monkeypatch
):
    def then_fail(*arguments):
        keep(*arguments)
        raise OSError(28, "No space left on device")

    before, keep = contents(project.folder), dataset.record
    monkeypatch.setattr(dataset, "record", then_fail)
    with pytest.raises(InspectorError, match="the disk is full"):
        project.add_photos(drawn / "new")
    assert contents(project.folder) == before


@pytest.mark.parametrize("refusals", [2, 1000])
def test_a_file_that_a_virus_scanner_holds_costs_no_training(
    ten_photos, tmp_path, monkeypatch, refusals
):
    def when_free(source, target):
        tries[source] += 1
        if tries[source] <= (refusals if "work" in source.parts else 2):
            raise PermissionError(13, "Access is denied")
        os.replace(source, target)

    tries = Counter()
    monkeypatch.setattr(Path, "replace", when_free)
    monkeypatch.setattr(held, "PAUSES", [0] * 3)
    project = Project.create(tmp_path / "p")
    project.train(ten_photos, Settings("pca", effort=0.1))
    project.export_to(tmp_path / "p.zip")
    copy = Project.import_from(tmp_path / "p.zip", tmp_path / "copy")
    assert next(copy.inspect(ten_photos[0])).score > 0


def test_a_photo_that_exhausts_the_memory_gets_a_row_and_the_rest_are_judged(
    project, drawn, monkeypatch
):
    def fail_once(work, error):
        errors = [error]

        def failing(*arguments):
            if errors:
                raise errors.pop()
            return work(*arguments)

        return failing

    monkeypatch.setattr(jpeg, "decode", fail_once(jpeg.decode, MemoryError()))
    no_room = cv2.error("(-4:Insufficient memory) Failed to allocate 510000000 bytes")
    monkeypatch.setattr(Detector, "examine", fail_once(Detector.examine, no_room))
    list(project.inspect([drawn / "new/02-good.jpg"] * 3))
    rows = [(row["verdict"], "memory" in (row["reason"] or "")) for row in project.history()]
    assert rows == [("error", True), ("error", True), ("pass", False)]


def test_a_bmp_whose_last_rows_were_never_written_gets_no_verdict(project, drawn, tmp_path):
    photo = photos.read(drawn / "new/02-good.jpg")
    photo[:30] = 0
    photos.write(tmp_path / "a.bmp", photo)
    (result,) = project.inspect(tmp_path / "a.bmp")
    assert (result.verdict, "not written to its end" in result.reason) == ("error", True)
    with pytest.raises(InspectorError, match="not written to its end"):
        project.reopen(result.id)


def test_a_black_border_that_training_showed_is_no_unwritten_end(ten_photos, tmp_path):
    for file in ten_photos:
        bordered = cv2.copyMakeBorder(photos.read(file), 30, 0, 0, 0, cv2.BORDER_CONSTANT)
        photos.write(tmp_path / "in" / f"{file.stem}.bmp", bordered)
    (project := Project.create(tmp_path / "p")).train(tmp_path / "in", Settings("pca", effort=0.1))
    assert "error" not in {result.verdict for result in project.inspect(tmp_path / "in")}


def test_a_disk_that_takes_no_more_loses_nothing(command, project, drawn):
    resource = pytest.importorskip("resource")
    room = (project.folder / "project.sqlite").stat().st_size + 8192

    def run(*words):
        return command(
            *words, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))
        )

    done = run("inspect", project.folder, *[drawn / "new"] * 9)
    assert done.returncode == 1
    assert 0 < len(done.stdout.splitlines()) == len(list(project.history())) < 126
    assert run("train", project.folder, drawn / "new/02-good.jpg").returncode == 1
    assert (len(project.versions()), len(project.training_photos())) == (1, 30)
    assert next(Project(project.folder).inspect(drawn / "new/02-good.jpg")).verdict == "pass"


def test_a_read_only_project_can_be_read_and_says_why_it_cannot_judge(project, drawn, monkeypatch):
    connect = sqlite3.connect

    def read_only(file, *rest, **options):  # permissions would not stop an administrator
        return connect(f"{file.as_uri()}?mode=ro", *rest, uri=True, **options)

    monkeypatch.setattr(sqlite3, "connect", read_only)
    assert Project(project.folder).version().number == 1
    with pytest.raises(InspectorError, match="read-only"):
        next(project.inspect(drawn / "new"))


def test_a_missing_model_file_is_named(two_versions, tmp_path):
    project = Project(shutil.copytree(two_versions.folder, tmp_path / "copy"))
    (project.folder / "versions/2/scene.onnx").unlink()
    with pytest.raises(InspectorError, match=r"scene\.onnx is missing or damaged"):
        project.activate(2)
    assert project.version().number == 1


def test_two_programs_inspect_at_once(command, project, drawn):
    with ThreadPoolExecutor() as pool:
        other = pool.submit(command, "inspect", project.folder, *[drawn / "new"] * 3)
        own = 0
        while not other.done():
            own += len(list(project.inspect(drawn / "new/09-stain.jpg")))
            project.set_threshold(1.3)
    assert (other.result().returncode, len(list(project.history()))) == (0, own + 42)


def test_an_exported_project_is_whole_without_its_source_photos(labelled, drawn, tmp_path):
    source = shutil.copytree(drawn / "new", tmp_path / "源 photos")
    scores = [result.score for result in labelled.inspect(source)]
    shutil.rmtree(source)
    labelled.export_to(tmp_path / "one file.zip")
    copy = Project.import_from(tmp_path / "one file.zip", tmp_path / "other PC" / "flange")
    assert (copy.versions(), copy.report()) == (labelled.versions(), labelled.report())
    assert list(copy.history()) == list(labelled.history())
    assert copy.reopen(1)[1].score == scores[0]
    assert (
        copy.parts.history.photo_reference(2) is None
    )  # a passed photo's path belongs to the other PC
    assert [result.score for result in copy.inspect(drawn / "new")] == scores
    with pytest.raises(InspectorError, match="holds other files"):
        Project.import_from(tmp_path / "one file.zip", copy.folder)


@pytest.fixture
def archive(project, tmp_path):
    (tmp_path / "packed").mkdir()
    project.export_to(file := tmp_path / "packed" / "p.zip")
    return file


def refused(archive, message):
    with pytest.raises(InspectorError, match=message):
        Project.import_from(archive, archive.parent / "in" / "project")
    assert [path.name for path in archive.parent.rglob("*") if path.name != "in"] == ["p.zip"]


@pytest.mark.parametrize(
    "name",
    ["../out.txt", "photos/../../out.png", "photos\\..\\..\\out.png", "run.py", "versions/1/x.pkl"],
)
def test_an_import_takes_nothing_but_a_projects_own_files(archive, name):
    with zipfile.ZipFile(archive, "a") as file:
        file.writestr(name, "text")
    refused(archive, "no part of a project")


def test_a_link_in_an_archive_stays_a_plain_file(archive):
    with zipfile.ZipFile(archive, "a") as file:
        (link := zipfile.ZipInfo("kept/7.png")).external_attr = (stat.S_IFLNK | 0o777) << 16
        file.writestr(link, "../../p.zip")
    folder = Project.import_from(archive, archive.parent / "project").folder
    assert not (folder / "kept/7.png").is_symlink()


def test_a_cut_off_archive_is_refused(archive):
    os.truncate(archive, 100_000)
    refused(archive, "damaged")


def test_records_with_a_trigger_are_refused(project, archive):
    with closing(sqlite3.connect(project.folder / "project.sqlite")) as sql:
        sql.execute("CREATE TRIGGER t AFTER INSERT ON history BEGIN DELETE FROM reviews; END")
    project.export_to(archive)
    refused(archive, "hold code")


def test_an_unexpected_error_goes_to_a_rotating_log(project, log_file, monkeypatch, capsys):
    monkeypatch.setattr(versions, "every", lambda _: 1 / 0)
    assert main(["versions", str(project.folder)]) == 1
    assert str(log_file) in capsys.readouterr().err
    assert "ZeroDivisionError" in log_file.read_text()
    monkeypatch.setattr(error_log, "LOG_BYTES", 100)
    for _ in range(9):
        message = error_log.explain(RuntimeError("DefaultCPUAllocator: can't allocate memory"))
    assert "ran out of memory" in message
    assert len(list(log_file.parent.iterdir())) == 1 + error_log.OLD_LOGS
