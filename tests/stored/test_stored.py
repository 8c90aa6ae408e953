"""Every stored format must keep opening, whole, and must judge as it did."""

import json
import lzma
import runpy
import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path

import pytest

from inspector import Project, Settings
from inspector.storage.database import FORMAT

HERE = Path(__file__).parent
NAMES = sorted(file.stem for file in HERE.glob("*.json"))
MARGIN = {"pca": 0.02, "standard": 0.04}  # 8-bit layers round differently on other processors


def exported(name, tmp_path):
    if (file := HERE / f"{name}.zip").is_file():
        return file
    file = tmp_path / file.name
    file.write_bytes(lzma.decompress((HERE / f"{name}.zip.xz").read_bytes()))
    return file


def test_the_current_format_is_among_them():
    assert f"format-{FORMAT}-standard" in NAMES


@pytest.mark.parametrize("name", NAMES)
def test_a_stored_project_opens_whole_and_scores_as_it_did(name, tmp_path):
    with zipfile.ZipFile(file := exported(name, tmp_path)) as archive:
        archive.extractall(tmp_path / "folder")
    facts_of = runpy.run_path(str(HERE / "make.py"))["facts_of"]
    stored = json.loads((HERE / f"{name}.json").read_text(encoding="utf-8"))
    for project in (Project(tmp_path / "folder"), Project.import_from(file, tmp_path / "imported")):
        assert facts_of(project).items() >= stored.items()
    margin = MARGIN[project.settings().model]
    for scored in project.holdout().photos:
        assert project.examine(scored.photo.file).score == pytest.approx(scored.score, rel=margin)
    for row in (row for row in project.history() if row["kept"]):
        _, again = project.reopen(row["id"])
        assert again.verdict == row["verdict"]
        assert again.score == pytest.approx(row["score"], rel=margin)
    project.enter_pin("2468")
    assert project.undo_threshold().review_threshold is None


def test_a_stored_standard_version_is_built_on_and_gone_back_from(tmp_path):
    project = Project.import_from(exported("format-3-standard", tmp_path), tmp_path / "imported")
    project.enter_pin("2468")
    project.remove_zone(2)
    project.include_batch("Tuesday")
    assert project.train().version.based_on == 2
    before = project.version(1).threshold
    project.roll_back()
    assert (project.version().number, project.version().threshold) == (1, before)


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
