import shutil

import pytest

from inspector import InspectorError, Project, UnclearLabels, wording


@pytest.fixture
def sort(drawn, tmp_path):
    """Makes a new folder with one photo under each of the given names."""
    unused = iter(sorted((drawn / "train").iterdir()))

    def make(*names):
        folder = tmp_path / f"sorted {len(list(tmp_path.glob('sorted*')))}"
        for name in names:
            (folder / name).mkdir(parents=True)
            shutil.copy(next(unused), folder / name)
        return folder

    return make


def labels_of(summary):
    return [photo.label for photo in summary.added]


def test_an_answer_is_remembered_until_a_person_gives_another(sort, tmp_path):
    project = Project.create(tmp_path / "p")
    summary = project.add_holdout(sort("i.O.", "n.i.O."), ["i.O."])
    assert wording.about_import(summary) == (
        "Added 2 photos (1 good, 1 n.i.o.). The labels come from the folder names; "
        'good means "i.o.".'
    )
    project = Project(project.folder)
    assert labels_of(project.add_holdout(sort("iO"))) == ["good"]
    assert labels_of(project.add_holdout(sort("n.i.O."))) == ["n.i.o."]
    assert labels_of(project.label_photos(sort("any"), "i.O.")) == ["good"]
    assert labels_of(project.add_holdout(sort("i.O."), [])) == ["i.o."]
    with pytest.raises(UnclearLabels):
        project.add_holdout(sort("i.O."))


def test_a_number_is_asked_about_every_time(sort, tmp_path):
    project = Project.create(tmp_path / "p")
    assert labels_of(project.add_holdout(sort("0", "1"), ["0"])) == ["good", "1"]
    for names in (["0", "1"], ["1"]):
        with pytest.raises(UnclearLabels):
            project.add_holdout(sort(*names))


def test_a_typed_word_that_may_mean_good_is_no_kind_of_defect(sort, tmp_path):
    with pytest.raises(InspectorError, match="could mean a good part"):
        Project.create(tmp_path / "p").label_photos(sort("any"), "gut")


def test_the_command_line_refuses_with_both_readings_and_says_what_it_understood(
    command, sort, tmp_path
):
    folder, project = sort("normal", "anomaly"), tmp_path / "p"
    for words in (("train", project, folder), ("batches", project, "--add", folder)):
        done = command(*words)
        assert (done.returncode, "anomaly, normal" in done.stderr) == (1, True)
    done = command("batches", project, "--add", folder, "--good", "normal")
    assert (done.returncode, "Left out 1 photo" in done.stderr) == (0, True)
    assert [photo.name for photo in Project(project).training_photos()] == ["part-01.jpg"]

    table = sort("a", "b") / "labels.csv"
    table.write_text("file,exposure,result\npart-03.jpg,normal,0\npart-04.jpg,normal,1\n")
    assert "exposure (normal) or result (0, 1)" in command("holdout", project, table).stderr
    done = command("holdout", project, table, "--labels-in", "result", "--good", "0")
    assert '(1 good, 1 "1"). The labels come from column "result"' in done.stderr
