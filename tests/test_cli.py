import csv
import json
import shutil

import numpy as np
import pytest

from inspector import Project


def rows(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_from_ten_photos_to_verdicts(command, ten_photos, drawn, tmp_path):
    project = tmp_path / "new"
    assert command("train", project, *ten_photos, OMP_NUM_THREADS=2).returncode == 0
    done = command("inspect", project, drawn / "new", "--json", "--maps", tmp_path / "maps")
    assert done.returncode == 0
    for row in rows(done):
        assert row["verdict"] == ("pass" if "-good" in row["path"] else "defect")
        assert np.load(row["map"]).shape == (420, 560)
    assert set(row) >= {"reason", "score", "threshold", "shift", "regions", "version", "ms"}
    assert set(row["regions"][0]) == {"x", "y", "width", "height", "area", "peak"}
    history = rows(command("history", project, "--json"))
    assert [row["score"] for row in history] == [row["score"] for row in rows(done)]


def test_holdout_and_threshold(command, project, drawn):
    def report(*words):
        return json.loads(command("threshold", project.folder, *words, "--json").stdout)

    assert report()["auroc"] is None
    assert command("threshold", project.folder, "--max-escapes", 0).returncode == 1
    report("--set", 0.5)
    done = command("holdout", project.folder, drawn / "holdout")
    assert (done.returncode, "in place of 0.500" in done.stdout) == (0, True)
    assert report("--balanced", "--dry-run")["threshold_in_use"] == 0.5
    expected = {
        "threshold": 40,
        "good": 12,
        "defective": 10,
        "false_rejects": 0,
        "escapes": 10,
        "precision": None,
        "recall": 0,
        "auroc": 1,
    }
    assert report("--set", 40).items() >= expected.items()
    assert report("--max-false-rejects", 0.02)["escapes"] == 0
    assert report("--max-escapes", 0)["false_rejects"] == 0


def test_goals_log_undo_and_lock(command, labelled):
    def run(*words):
        return command("threshold", labelled.folder, *words)

    assert "is not applied" in run("--least-cost", 50, "--dry-run").stdout
    assert (
        "Cross-validation gives"
        in run("--best-f1", "--review", 9, "--name", "QA", "--note", "audit").stdout
    )
    assert [row["verdict"] for row in rows(run("--photos", "--json"))] == ["pass"] * 12 + [
        "review"
    ] * 10
    assert run("--lock", "2468").returncode == 0
    assert "locked" in run("--undo").stderr
    assert run("--undo", "--pin", "2468").returncode == 0
    log = rows(run("--log", "--json"))
    assert [(row["new_review"], row["note"]) for row in log[1:]] == [(9, "audit"), (None, "Undo")]
    assert log[1]["who"] == "QA"


def test_from_a_persistent_shift_to_a_new_version(command, labelled, dim_photos, tmp_path):
    def run(name, *words):
        done = command(name, labelled.folder, *words)
        assert done.returncode == 0, done.stderr
        return done

    done = run("inspect", dim_photos, "--report", tmp_path / "a.html", "--heatmaps", tmp_path / "h")
    assert "persistent lighting shift" in done.stderr
    assert len(list((tmp_path / "h").iterdir())) == 16
    ids = [row["id"] for row in rows(run("shift", "--json"))]
    run("review", "good", *ids[:5], "--queue", "training", "--batch", "Dim")
    run("photos", "--remove", "15.jpg")
    assert [row["photos"] for row in rows(run("batches", "--json"))] == [30, 4]
    run("zones", "--on", "part-01.jpg", "--ignore", "245,288", "315,288", "315,322")
    assert "starting from version 1" in run("train").stdout
    assert rows(run("versions", "--compare", 2, "--json"))[0]["after"]["escapes"] == 0
    run("versions", "--activate", 2)
    assert "Version 1 (active)" in run("versions", "--roll-back").stdout
    run("report", tmp_path / "b.html", "--version", 2)
    assert "Zones ignored: 1" in (tmp_path / "b.html").read_text(encoding="utf-8")
    assert len(rows(run("experiment", "--json"))[0]["table"]) == 16


def test_unreadable_photos_get_error_rows_and_the_rest_are_inspected(
    command, project, drawn, tmp_path
):
    good = drawn / "new" / "02-good.jpg"
    (tmp_path / "cut.jpg").write_bytes(good.read_bytes()[:9000])
    (tmp_path / "text.png").write_text("not a photo")
    files = [tmp_path / "cut.jpg", tmp_path / "text.png", tmp_path / "gone.png", good]
    done = command("inspect", project.folder, "--json", *files)
    assert done.returncode == 1
    assert [row["verdict"] for row in rows(done)] == ["error", "error", "error", "pass"]
    for row, cause in zip(rows(done), ["cut off", "not a PNG", "cannot be opened"], strict=False):
        assert cause in row["reason"]
        assert row["score"] is None


def test_names_stay_text_in_a_table(command, project, drawn, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(drawn / "new" / "09-stain.jpg", "=1+1,é.jpg")
    command("inspect", project.folder, "=1+1,é.jpg", "--csv", "out.csv")
    with open("out.csv", encoding="utf-8-sig", newline="") as file:
        (row,) = csv.DictReader(file)
    assert (row["path"], row["verdict"]) == ("'=1+1,é.jpg", "defect")


def test_each_mistake_gets_one_sentence(command, project, drawn, tmp_path):
    (empty := tmp_path / "empty").mkdir()
    untrained = Project.create(tmp_path / "untrained").folder
    for words, message in [
        (("inspect", tmp_path / "nowhere", drawn), "no project at"),
        (("inspect", untrained, drawn), "not trained yet"),
        (("threshold", untrained), "not trained yet"),
        (("inspect", project.folder, empty), "no photos"),
        (("train", tmp_path / "new", empty), "no photos"),
        (("holdout", project.folder, empty), "no photos"),
        (("inspect", project.folder, drawn, "--csv", empty), "cannot be written"),
        (("demo", project.folder), "holds another project"),
    ]:
        done = command(*words)
        assert (done.returncode, done.stdout) == (1, "")
        assert [message in line for line in done.stderr.splitlines()] == [True]
    assert not (tmp_path / "new").exists()


@pytest.mark.parametrize(
    "words",
    [
        ["inspect", "p"],
        ["threshold", "p", "--max-escapes", "2"],
        ["threshold", "p", "--set", "nan"],
        ["threshold", "p", "--set", "1", "--max-escapes", "0"],
        ["train", "p", "--model", "unknown"],
        ["inspct", "p", "photo.png"],
    ],
)
def test_wrong_usage_exits_with_2(command, words):
    assert command(*words).returncode == 2


def test_with_no_display_the_demo_prints_verdicts_and_saves_heatmaps(command, tmp_path):
    done = command("demo", tmp_path / "demo")
    assert done.returncode == 0
    lines = done.stdout.splitlines()
    assert [line.split()[0] for line in lines] == [
        "pass" if "-good" in line else "defect" for line in lines
    ]
    assert len(list((tmp_path / "demo" / "demo-heatmaps").glob("*.png"))) == len(lines) == 14
