import json
import shutil

import pytest

from inspector import InspectorError, Project

OVER_THE_SEAL = [(190, 120), (370, 120), (370, 300), (190, 300)]


def test_every_change_needs_the_pin_and_is_logged(two_versions, tmp_path):
    project = Project(shutil.copytree(two_versions.folder, tmp_path / "p"))
    project.user, photo = "quality", project.training_photos()[0].id
    project.set_pin("2468")
    changes = [
        ("threshold", lambda: project.set_threshold(2)),
        ("threshold", project.undo_threshold),
        ("zones", lambda: project.add_zone("ignore", photo, OVER_THE_SEAL)),
        ("zones", lambda: project.remove_zone(1)),
        ("smallest_area", lambda: project.set_smallest_area(500)),
        ("activation", lambda: project.activate(2)),
        ("activation", project.roll_back),
    ]
    for name, change in changes:
        before = project.recipe_log()
        project.enter_pin(None)
        with pytest.raises(InspectorError, match="locked"):
            change()
        assert project.recipe_log() == before
        project.enter_pin("2468")
        change()
        *earlier, entry = project.recipe_log()
        assert (earlier, entry.change, entry.who) == (before, name, "quality")
        assert entry.recipe == project.recipe()
    assert (project.recipe().version, project.recipe().smallest_area) == (1, 500)
    project.enter_pin(None)
    with pytest.raises(InspectorError, match="locked"):
        project.train(activate=True)


def test_a_row_reopens_with_the_zones_and_threshold_of_its_time(project, drawn):
    def inspect():
        return next(project.inspect(drawn / "new/12-cut_seal.jpg"))

    project.set_keeping("all", 10)
    results = [inspect()]
    project.add_zone("ignore", project.training_photos()[0].id, OVER_THE_SEAL)
    results.append(inspect())
    project.remove_zone(1)
    project.set_threshold(50)
    results.append(inspect())
    assert [result.verdict for result in results] == ["defect", "pass", "pass"]
    assert len({row["recipe"] for row in project.history()}) == 3
    for result in results:
        _, again = Project(project.folder).reopen(result.id)
        assert again.row() | {"ms": result.ms} == result.row()


def test_the_command_line_takes_the_pin_and_lists_the_recipes(command, project):
    project.set_pin("2468")
    words = "zones", project.folder, "--smallest-area", 300
    assert "locked" in command(*words).stderr
    assert command(*words, "--pin", "2468", "--name", "QA").returncode == 0
    last = json.loads(command("recipes", project.folder, "--json").stdout.splitlines()[-1])
    assert (last["who"], last["recipe"]["smallest_area"]) == ("QA", 300)
    assert "smallest area" in command("recipes", project.folder).stdout
