import shutil

from PySide6.QtCore import Qt

from inspector import Goal
from inspector.gui.widgets import dialogs


def test_every_view_follows_the_line(user, labelled):
    page = user.open(labelled, "threshold")
    place = min(
        range(22), key=lambda n: page.holdout.photos[n].score + 9 * page.holdout.photos[n].is_good
    )
    weakest = page.holdout.photos[place]
    user.click_dot(page.histograms.plot, *page.histograms.places[place])
    assert weakest.photo.name in page.caption.text()
    assert page.view.defects.polygons

    user.type(page.controls.value, f"{weakest.score + 0.001:.3f}")
    assert page.tiles.escapes.text() == "1 of 10"
    assert page.tiles.notes[0].text() == "10% (95% interval 0.3% to 44.5%)"
    assert page.tiles.rates.text() == "100% / 90%"
    assert page.curves.confusion.rows[1:] == [("Pass", "12", "1"), ("Reject", "0", "9")]
    assert (weakest.photo.label, "1 of 2") in page.curves.kinds.rows
    assert [values[0] for values in page.curves.roc.dot.getData()] == [0, 90]
    assert not page.view.defects.polygons
    page.galleries.tabs.setCurrentIndex(0)
    assert [tile.subject for tile in page.galleries.grid.tiles] == [weakest]

    page.histograms.setFocus()
    user.press("Left")
    assert (page.tiles.escapes.text(), page.galleries.grid.tiles) == ("0 of 10", [])
    assert page.view.defects.polygons
    user.type(page.controls.value, "50")
    assert page.histograms.line.value() == 50
    assert len(labelled.threshold_log()) == 1


def test_a_goal_and_a_review_zone_are_applied_logged_and_undone(user, labelled):
    page, before = user.open(labelled, "threshold"), labelled.version().threshold
    controls = page.controls
    controls.goal.setCurrentText("Escapes at most")
    user.type(controls.limit, "0")
    user.click(controls.suggest)
    user.click(controls.has_review)
    user.type(controls.note, "<b>audit")
    user.type(page.meaning.rate, "5")
    user.qtbot.waitUntil(lambda: "Cross-validation gives" in page.meaning.crossed.text())
    assert "with 5% defective" in page.meaning.line.text()
    assert "you need 149 defects" in page.meaning.proof.text()
    assert labelled.version().review_threshold is None

    user.click(controls.apply)
    version = labelled.version()
    assert version.chosen_for == Goal("escapes", 0)
    assert version.review_threshold > version.threshold
    assert page.log.rows[1][-1] == "<b>audit"
    assert not controls.apply.isEnabled()
    user.click(controls.undo)
    assert (labelled.version().threshold, controls.has_review.isChecked()) == (before, False)


def test_new_labelled_photos_propose_a_threshold_and_a_person_applies_it(user, project, drawn):
    project.set_threshold(0.5)
    user.drop(page := user.open(project, "threshold"), drawn / "holdout")
    proposed = page.proposal.threshold
    assert f"proposes {proposed:.3f} in place of 0.500" in page.bar.message.text()
    assert page.controls.state.text() == f"0.500 in use; {proposed:.3f} not applied yet."
    assert project.version().threshold == 0.5
    user.click(page.controls.apply)
    assert (project.version().threshold, project.report().false_rejects) == (proposed, 0)


def test_unclear_folders_are_asked_about_and_labels_corrected_by_key(
    user, project, drawn, tmp_path, monkeypatch
):
    def tick_first(dialog):
        dialog.findChild(dialogs.QListWidget).item(0).setCheckState(Qt.CheckState.Checked)
        return True

    monkeypatch.setattr(dialogs.Dialog, "exec", tick_first)
    for old, new in (("good", "Brauchbar"), ("chip", "Kerbe")):
        shutil.copytree(drawn / "holdout" / old, tmp_path / "labelled" / new)
    user.drop(page := user.open(project, "threshold"), tmp_path / "labelled")
    assert page.bar.message.text().splitlines()[0] == (
        "Added 14 photos (12 good, 2 kerbe). The labels come from the folder names; good means "
        '"brauchbar".'
    )
    assert page.in_view.is_good
    user.press("D")
    assert page.tiles.escapes.text() == "1 of 3"
    user.will_answer("out of the holdout?", False)
    user.press("Del")
    assert len(project.holdout_photos()) == 14
    user.will_answer("out of the holdout?", True)
    user.press("Del")
    assert len(project.holdout_photos()) == 13


def test_an_unclear_column_and_a_mixed_training_folder_are_asked_about(
    user, project, drawn, tmp_path, monkeypatch
):
    def answer(dialog):
        choices = dialog.findChild(dialogs.QListWidget)
        asked.append([choices.item(n).text() for n in range(choices.count())])
        if not dialog.ok.isEnabled():
            choices.setCurrentRow(1)
        elif asked[-1] == ["0", "1"]:
            choices.item(0).setCheckState(Qt.CheckState.Checked)
        return dialog.ok.isEnabled()

    asked = []
    monkeypatch.setattr(dialogs.Dialog, "exec", answer)
    for old, new in (("good", "normal"), ("chip", "anomaly")):
        shutil.copytree(drawn / "holdout" / old, tmp_path / "mixed" / new)
    table = tmp_path / "mixed/labels.csv"
    table.write_text("file,exposure,result\ngood-01.jpg,normal,0\nchip-1.jpg,normal,1\n")
    user.drop(user.open(project, "threshold"), table)
    assert [photo.label for photo in project.holdout_photos()] == ["good", "1"]
    user.drop(user.turn_to("train"), tmp_path / "mixed")
    assert len(project.training_photos()) == 30 + 11
    assert asked == [["exposure:   normal", "result:   0, 1"], ["0", "1"], ["anomaly", "normal"]]


def test_the_four_sets_as_a_table_and_a_plot(user, labelled):
    page = user.open(labelled, "conditions")
    user.click(page.simulate)
    assert [row[:2] for row in page.table.rows[1:5]] == [
        *(("Old", "good"), ("Old", "defective"), ("New", "good"), ("New", "defective"))
    ]
    assert [len(dots.points()) for dots in page.dots] == [72, 60, 12, 10]
    user.click_dot(page.plot, *(values[0] for values in page.dots[0].getData()))
    assert "dimmer lamp" in page.caption.text()
