"""Every stored format must keep opening, whole, and must judge as it did."""

import json
import runpy
import zipfile
from pathlib import Path

import pytest

from inspector import Project
from inspector.storage.database import FORMAT

HERE = Path(__file__).parent


def test_the_current_format_is_among_them():
    assert (HERE / f"format-{FORMAT}.zip").is_file()


@pytest.mark.parametrize("file", sorted(HERE.glob("*.zip")), ids=lambda file: file.stem)
def test_a_stored_project_opens_whole_and_scores_as_it_did(file, tmp_path):
    with zipfile.ZipFile(file) as archive:
        archive.extractall(tmp_path / "folder")
    facts_of = runpy.run_path(str(HERE / "make.py"))["facts_of"]
    for project in (Project(tmp_path / "folder"), Project.import_from(file, tmp_path / "imported")):
        assert facts_of(project) == json.loads(
            file.with_suffix(".json").read_text(encoding="utf-8")
        )
    for scored in project.holdout().photos:
        assert project.examine(scored.photo.file).score == pytest.approx(scored.score, rel=0.02)
    assert project.reopen(1)[1].verdict == next(project.history())["verdict"]
    project.enter_pin("2468")
    assert project.undo_threshold().review_threshold is None
