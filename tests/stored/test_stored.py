"""Every stored format must keep opening, whole, and must judge as it did."""

import json
import lzma
import runpy
import shutil
import sqlite3
import subprocess
import sys
import zipfile
from contextlib import closing
from itertools import count
from pathlib import Path

import pytest

from inspector import InspectorError, Project
from inspector.storage.schema import FORMAT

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
    assert f"format-{FORMAT}" in NAMES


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


@pytest.fixture(scope="module")
def _unpacked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stored")
    with zipfile.ZipFile(exported("format-3-standard", folder)) as archive:
        archive.extractall(folder / "project")
    return folder / "project"


@pytest.fixture
def old(_unpacked, tmp_path):
    """The folder of a format 3 project that no later release has opened."""
    return shutil.copytree(_unpacked, tmp_path / "old")


def query(folder, text):
    with closing(sqlite3.connect(folder / "project.sqlite")) as sql:
        return sql.execute(text).fetchall()


def test_an_upgraded_project_has_the_tables_of_a_new_one_and_the_same_files(
    old, tmp_path, contents
):
    before = contents(old)
    project, new = Project(old), Project.create(tmp_path / "new")
    columns = "SELECT m.type, m.name, c.* FROM sqlite_master AS m LEFT JOIN "
    columns += "pragma_table_info(m.name) AS c WHERE m.name NOT LIKE 'sqlite%' ORDER BY 1, 2, 3"
    assert query(old, columns) == query(new.folder, columns)
    assert query(old, "PRAGMA user_version") == [(FORMAT,)]
    assert query(old, "PRAGMA foreign_key_check") == []
    assert [file.name for file, data in contents(old).items() if data != before[file]] == [
        "project.sqlite"
    ]
    recipes = {entry.recipe.number: entry.recipe for entry in project.recipe_log()}
    for row in project.history():
        recipe = recipes[row["recipe"]]
        assert (recipe.version, recipe.rule.threshold) == (row["version"], row["threshold"])
    assert [row["reason_code"] for row in project.history()] == [
        *("local_defect", None, None, "cannot_open", "local_defect", None, None)
    ]


def test_an_upgrade_forgets_the_scores_that_the_smallest_area_has_changed(old):
    with closing(sqlite3.connect(old / "project.sqlite")) as sql, sql:
        sql.execute("UPDATE photos SET width = 140, height = 105 WHERE label = 'stain'")
    Project(old)
    labels = "SELECT DISTINCT label FROM holdout_scores JOIN photos ON id = photo ORDER BY 1"
    assert query(old, labels) == [("chip",), ("good",)]


KILLED_UPGRADE = """
import os, sqlite3, sys
from itertools import count
from inspector import Project
statements, connect = count(1), sqlite3.connect
def traced(*arguments, **options):
    sql = connect(*arguments, **options)
    sql.execute("PRAGMA cache_size = 1")  # so that changes reach the file before the commit
    sql.set_trace_callback(lambda _: next(statements) == int(sys.argv[2]) and os._exit(9))
    return sql
sqlite3.connect = traced
Project(sys.argv[1])
"""


def test_an_upgrade_that_is_killed_changes_nothing(old):
    def dump():
        with closing(sqlite3.connect(old / "project.sqlite")) as sql:
            return list(sql.iterdump()), sql.execute("PRAGMA user_version").fetchone()

    before, kills = dump(), 0
    for statement in count(6, 5):
        done = subprocess.run([sys.executable, "-c", KILLED_UPGRADE, old, str(statement)])
        if dump()[1] == (FORMAT,):
            break
        assert (done.returncode, dump()) == (9, before)
        kills += 1
    assert kills >= 5
    assert len(list(Project(old).history())) == 7


def test_an_old_project_on_a_read_only_disk_can_be_looked_at(old, contents, monkeypatch):
    def read_only(file, *rest, **options):  # permissions would not stop an administrator
        if Path(file).parent != old:
            return connect(file, *rest, **options)
        return connect(f"{file.as_uri()}?mode=ro", *rest, uri=True, **options)

    before, connect = contents(old), sqlite3.connect
    monkeypatch.setattr(sqlite3, "connect", read_only)
    project = Project(old)
    assert (project.version().number, len(project.zones()), project.report(1).good) == (2, 2, 5)
    assert project.reopen(1)[1].verdict == "defect"
    with pytest.raises(InspectorError, match="read-only"):
        project.review(1, "good")
    assert contents(old) == before
