import shutil
import subprocess
import sys

import pytest

from inspector import InspectorError, Project
from inspector.cli import main


@pytest.mark.parametrize(
    "words",
    [
        ["inspect", "PHOTO", "--csv"],
        ["inspect", "PHOTO", "--report"],
        ["history", "--csv"],
        ["report"],
        ["export"],
    ],
    ids=" ".join,
)
def test_an_output_replaces_only_its_own_kind(labelled, drawn, tmp_path, contents, capsys, words):
    def run(file):
        given = [drawn / "new/02-good.jpg" if word == "PHOTO" else word for word in words[1:]]
        return main(list(map(str, [words[0], labelled.folder, *given, file])))

    shutil.copy(drawn / "new/09-stain.jpg", tmp_path / "photo.jpg")
    for name in ("labels.csv", "page.html", "other.zip"):
        (tmp_path / name).write_text("file,label\n")
    (tmp_path / "link.csv").symlink_to(labelled.folder / "project.sqlite")
    owned = (
        "project.sqlite",
        "project.sqlite-journal",
        "versions/1/calibration.json",
        "kept/1.jpg",
    )
    others = [file for file in tmp_path.iterdir() if file.is_file()]
    before = contents(tmp_path)
    for file in (*others, *(labelled.folder / name for name in owned)):
        assert run(file) == 1
        assert "; choose another" in capsys.readouterr().err
    assert contents(tmp_path) == before
    assert [run(labelled.folder / "output") for _ in range(2)] == [0, 0]


def test_pictures_do_not_go_among_a_projects_own_or_over_a_photo(project, drawn, tmp_path):
    (result,) = project.inspect(drawn / "new/09-stain.jpg")
    with pytest.raises(InspectorError, match="belongs to the project"):
        project.parts.exports.save_heatmap(result, project.folder / "photos")
    photo = project.parts.exports.save_heatmap(result, tmp_path)
    before = photo.read_bytes()
    assert main(["lengths", str(project.folder), "1", "--examples", str(photo)]) == 1
    assert photo.read_bytes() == before


KILLED_EXPORT = """
import os, sys
from inspector import Project
Project(sys.argv[1]).export_to(sys.argv[2], lambda progress: progress.fraction and os._exit(9))
"""


def test_what_a_killed_export_leaves_goes_when_the_project_is_opened(
    project, tmp_path, contents, monkeypatch
):
    (tmp_path / "temporary").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "temporary"))
    before = contents(tmp_path)
    words = [sys.executable, "-c", KILLED_EXPORT, project.folder, tmp_path / "p.zip"]
    assert subprocess.run(words).returncode == 9
    assert (tmp_path / ".p.zip.part").exists()
    Project(project.folder)
    assert contents(tmp_path) == before
