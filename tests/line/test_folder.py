import json
import os
import shutil
import signal
import subprocess
import sys
import time

import cv2
import pytest
from rig import until

from inspector import InspectorError, Project, photos
from inspector.line import LineSettings, backlog

QUIET = 0.8  # seconds, more than one scan, in which nothing further may happen


def names(running):
    time.sleep(QUIET)
    return [os.path.basename(result.path) for result in running.results]


def as_bmp(data):
    return cv2.imencode(".bmp", photos.decode(data))[1].tobytes()


def test_slow_writers_and_renames_give_one_row_each(start, inbox, good, stained, any_disk):
    running, bmp = start(folder=str(inbox)), as_bmp(good)
    with open(inbox / "slow.jpg", "wb", 0) as slow, open(inbox / "sized.bmp", "wb", 0) as sized:
        sized.truncate(len(bmp))
        for file, data in ((slow, good), (sized, bmp)):
            file.write(data[: len(data) * 9 // 10])
        assert names(running) == []
        for file, data in ((slow, good), (sized, bmp)):
            file.write(data[len(data) * 9 // 10 :])
    assert running.wait_for(2) == ["pass", "pass"]
    (inbox / "day").mkdir()
    (inbox / "day/late.part").write_bytes(stained)
    (inbox / "day/late.part").rename(inbox / "day/late.JPG")
    (inbox / "slow.jpg").rename(inbox / "day/moved.jpg")
    (inbox / "sized.bmp").touch()
    (inbox / "Thumbs.db").write_bytes(good)
    assert running.wait_for(3)[2] == "defect"
    assert sorted(names(running)) == ["late.JPG", "sized.bmp", "slow.jpg"]


def test_a_camera_that_overwrites_one_name(start, inbox, good, stained, any_disk):
    running, file = start(folder=str(inbox)), inbox / "last.bmp"
    for count, data in enumerate([good, stained, good], 1):
        with open(file, "r+b" if file.exists() else "wb") as stream:
            stream.write(as_bmp(data)[:-1] + bytes([count]))
        os.utime(file, (1e9, 1e9))  # as on a disk whose clock is too coarse to tell them apart
        running.wait_for(count)
    assert (len(names(running)), running.wait_for(3)) == (3, ["pass", "defect", "pass"])


@pytest.mark.parametrize("suffix", [".jpg", ".bmp"])
def test_a_half_overwritten_photo_gets_no_verdict_on_the_old_part(
    start, inbox, good, stained, suffix
):
    file = inbox / f"last{suffix}"
    old, new = (good, stained) if suffix == ".jpg" else map(as_bmp, (good, stained))
    file.write_bytes(old)
    (running := start(folder=str(inbox))).wait_for(1)
    running.stop()
    running = start(folder=str(inbox), deadline=1)
    with open(file, "r+b") as stream:
        stream.write(old[:15] + b"\2" if suffix == ".jpg" else new[:600])
    assert running.wait_for(1) == ["error"]
    assert "photo that had this name before" in running.results[0].reason
    with open(file, "r+b") as stream:
        stream.write(new)
    assert running.wait_for(2) == ["error", "defect"]


def test_a_linked_folder_is_watched_but_not_the_project(start, project, inbox, stained, tmp_path):
    (tmp_path / "camera").mkdir()
    (inbox / "camera").symlink_to(tmp_path / "camera")
    (inbox / "project").symlink_to(project.folder)
    running = start(folder=str(inbox))
    (tmp_path / "camera/a.jpg").write_bytes(stained)
    assert (running.wait_for(1), names(running)) == (["defect"], ["a.jpg"])


def test_a_deleted_photo_is_an_error_though_its_inode_is_used_again(
    start, inbox, good, stained, tmp_path, any_disk
):
    def reuse(old, new, data):
        """As if `old` were deleted, and the disk gave its inode to `new`."""
        os.link(inbox / old, held := tmp_path / "held")
        (inbox / old).unlink()
        held.write_bytes(data)
        held.rename(inbox / new)

    running = start(folder=str(inbox), deadline=1)
    (inbox / "first.jpg").write_bytes(good)
    running.wait_for(1)
    reuse("first.jpg", "lost.jpg", stained[:5000])
    until(lambda: running.station.next_is_arriving)
    time.sleep(0.1)
    reuse("lost.jpg", "third.jpg", good + b"3")
    assert running.wait_for(3) == ["pass", "pass", "error"]
    assert names(running) == ["first.jpg", "third.jpg", "lost.jpg"]


def test_a_file_that_is_renamed_while_it_is_written_gets_one_row(start, inbox, good, any_disk):
    running = start(folder=str(inbox), deadline=0.5)
    with open(inbox / "draft.jpg", "wb", 0) as file:
        file.write(good[:5000])
        until(lambda: running.station.next_is_arriving)
        (inbox / "draft.jpg").rename(inbox / "final.jpg")
        file.write(good[5000:])
    assert (running.wait_for(1), names(running)) == (["pass"], ["final.jpg"])
    assert not running.station.next_is_arriving


def test_a_burst_a_restart_and_a_folder_that_goes_and_returns(start, project, inbox, good):
    running = start(folder=str(inbox))
    for number in range(60):
        (inbox / f"{number:02}.jpg").write_bytes(good)
    running.wait_for(20)
    running.stop()
    assert any(status.behind and not status.ready for status in running.statuses)
    (inbox / "while stopped.jpg").write_bytes(good)

    running = start(folder=str(inbox))
    until(lambda: sum(project.counts().values()) == 61)
    inbox.rename(away := inbox.with_name("away"))
    until(lambda: "cannot be read" in (running.station.status.fault or ""))
    (away / "meanwhile.jpg").write_bytes(good)
    shutil.copytree(
        away, inbox, copy_function=shutil.copyfile
    )  # new inodes and times, as after a remount
    until(lambda: sum(project.counts().values()) >= 62 and running.station.status.ready)
    time.sleep(QUIET)
    assert sorted(os.path.basename(row["path"]) for row in project.history()) == sorted(
        os.listdir(inbox)
    )


def test_a_file_that_never_completes_or_is_taken_away_is_an_error(start, inbox, good):
    running = start(folder=str(inbox), deadline=0.5)
    for name in ("cut.jpg", "gone.jpg"):
        (inbox / name).write_bytes(good[:5000])
    (inbox / "whole.jpg").write_bytes(good)
    running.wait_for(1)
    (inbox / "gone.jpg").unlink()
    assert running.wait_for(3) == ["pass", "error", "error"]
    reasons = sorted(result.reason for result in running.results[1:])
    assert ("never became" in reasons[0], "taken away" in reasons[1], len(names(running))) == (
        True,
        True,
        3,
    )


def test_the_lot_is_typed_or_taken_from_the_name(start, project, inbox, good):
    running = start(folder=str(inbox), lot="A", lot_pattern=r"^SN(\d+)", station="press 2")
    for count, name in enumerate(["a.jpg", "SN0042_top.jpg", "b.jpg"], 1):
        (inbox / name).write_bytes(good)
        running.wait_for(count)
        running.station.set_lot("B\n")
    assert [(row["lot"], row["station"]) for row in project.history()] == [
        (lot, "press 2") for lot in ("A", "0042", "B")
    ]


def test_a_photo_keeps_the_lot_under_which_it_was_saved(start, project, inbox, good, any_disk):
    running = start(folder=str(inbox), lot="A")
    (inbox / "a.jpg").write_bytes(good)
    running.station.set_lot("B")
    (inbox / "b.jpg").write_bytes(good)
    running.wait_for(2)
    assert sorted((row["path"][-5:], row["lot"]) for row in project.history()) == [
        ("a.jpg", "A"),
        ("b.jpg", "B"),
    ]


def test_the_backlog_stays_with_its_product(start, project, labelled, inbox, good):
    for number in range(40):
        (inbox / f"{number:02}.jpg").write_bytes(good)
    start(folder=str(inbox), lot="old").stop()
    judged = project.counts()["pass"]
    assert judged < 40
    (inbox / "new.jpg").write_bytes(good)
    second = start(on=labelled, folder=str(inbox), lot="new", after=str(project.folder))
    until(lambda: second.results and second.station.handed_back == 40 - judged)
    second.stop()
    assert [row["lot"] for row in project.history()] == ["old"] * 40
    assert [(row["path"][-7:], row["lot"]) for row in labelled.history()] == [("new.jpg", "new")]
    assert names(start(folder=str(inbox), after=str(labelled.folder))) == []


def test_a_project_that_is_moved_judges_its_own_backlog(start, project, inbox, good, tmp_path):
    (inbox / "a.jpg").write_bytes(good)
    backlog.note(backlog.records_of(project), str(inbox), lambda _: "old")
    moved = Project(shutil.move(project.folder, tmp_path / "moved"))
    assert start(on=moved, folder=str(inbox), lot="new").wait_for(1) == ["pass"]
    assert next(moved.history())["lot"] == "old"


def test_after_a_kill_every_waiting_photo_stays_with_the_old_product(
    start, project, labelled, inbox, good
):
    words = [sys.executable, "-m", "inspector", "watch", project.folder, inbox]
    with subprocess.Popen(words, text=True, stderr=subprocess.PIPE) as watch:
        assert watch.stderr.readline() == "Ready.\n"
        watch.kill()
    (inbox / "a.jpg").write_bytes(good)
    second = start(on=labelled, folder=str(inbox), after=str(project.folder))
    until(lambda: second.station.handed_back)
    assert (project.counts(), labelled.counts()) == ({"pass": 1}, {})


def test_another_product_takes_over_without_the_old_photos(start, project, labelled, inbox, good):
    (inbox / "old.jpg").write_bytes(good)
    (first := start(folder=str(inbox))).wait_for(1)
    with pytest.raises(InspectorError, match="watched already"):
        start(on=Project(project.folder), folder=str(inbox)).stop()
    first.stop()
    (inbox / "new.jpg").write_bytes(good)
    (second := start(on=labelled, folder=str(inbox), after=str(project.folder))).wait_for(1)
    assert names(second) == ["new.jpg"]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"station": "a/b"}, "name"),
        ({"lot_pattern": "("}, "pattern"),
        ({"lot_pattern": "'^(.+?)_'"}, "double quotes"),
        ({"modbus": "x"}, "PORT"),
        ({"deadline": 0}, "deadline"),
    ],
)
def test_wrong_settings_are_named(settings, message):
    with pytest.raises(InspectorError, match=message):
        LineSettings(folder="inbox", **settings)


def test_the_projects_own_copies_are_never_watched(start, project):
    with pytest.raises(InspectorError, match="holds the project"):
        start(folder=str(project.folder.parent))


@pytest.mark.skipif(os.name == "nt", reason="needs signals")
def test_the_command_reads_a_scanner_and_ends_cleanly(project, inbox, stained):
    words = [sys.executable, "-m", "inspector", "watch", project.folder, inbox, "--json", "--keys"]
    with subprocess.Popen(
        words, text=True, **dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    ) as watch:
        assert watch.stderr.readline() == "Ready.\n"
        print("L-77", file=watch.stdin, flush=True)
        assert watch.stderr.readline() == "Lot L-77\n"
        (inbox / "a.jpg").write_bytes(stained)
        row = json.loads(watch.stdout.readline())
        watch.send_signal(signal.SIGINT)
        assert (watch.wait(), watch.stderr.read()) == (0, "")
    assert (row["path"], row["verdict"]) == (str(inbox / "a.jpg"), "defect")
    assert next(project.history())["lot"] == "L-77"
