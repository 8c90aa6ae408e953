"""Every stored format must keep opening, whole, and must judge as it did."""

import json
import runpy
import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path

import pytest

from inspector import Project, Settings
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


def test_an_older_project_gets_the_new_format_only_with_a_new_version(tmp_path):
    def number():
        with closing(sqlite3.connect(project.folder / "project.sqlite")) as sql:
            return sql.execute("PRAGMA user_version").fetchone()[0]

    project = Project.import_from(HERE / "format-2.zip", tmp_path / "imported")
    photo = project.holdout_photos()[0].file
    (before,) = project.inspect(photo)
    assert number() == 2
    project.train(settings=Settings("pca", effort=0.5, options={"code": 2}))
    assert number() == FORMAT
    assert Project(project.folder).examine(photo, 1).score == before.score
