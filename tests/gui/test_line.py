import csv
import shutil

from PySide6.QtWidgets import QFileDialog, QMessageBox

from inspector import Project
from inspector.gui import preferences
from inspector.gui.pages.inspect import InspectPage
from inspector.gui.widgets import dialogs, wiring


def set_up(user, page, monkeypatch, camera=False, **texts):
    def fill(dialog):
        dialog.kind.setCurrentIndex(camera)
        for name, text in texts.items():
            dialog.texts[name].setText(str(text))
        dialog.accept()

    monkeypatch.setattr(wiring.WiringDialog, "exec", fill)
    user.click(page.set_up)


def test_a_watched_folder_a_scanned_lot_and_another_product(
    qtbot, user, project, labelled, drawn, tmp_path, monkeypatch
):
    (inbox := tmp_path / "inbox").mkdir()
    user.open(labelled, "line")
    page = user.open(project, "line")
    set_up(user, page, monkeypatch, source=inbox, station="press", password="s3cr3t")
    assert preferences.recall("line/password", "") == ""
    user.click(page.start, rest=False)
    qtbot.waitUntil(lambda: "Ready" in page.readiness.text(), timeout=30_000)
    qtbot.keyClicks(user.window.focusWidget(), "GD-100\r")
    shutil.copy(drawn / "new/09-stain.jpg", inbox)
    qtbot.waitUntil(
        lambda: "DEFECT" in page.banner.word.text() and bool(page.view.defects.polygons),
        timeout=30_000,
    )
    assert [(row["lot"], row["station"]) for row in project.history()] == [("GD-100", "press")]
    assert user.window.pages.page(InspectPage).list.model.counts == {"defect": 1}

    user.window.pages.product.activated.emit(1)
    qtbot.waitUntil(lambda: user.window.pages.project.folder == labelled.folder, timeout=30_000)
    shutil.copy(drawn / "new/02-good.jpg", inbox)
    page = user.window.pages.current
    qtbot.waitUntil(lambda: "PASS" in page.banner.word.text(), timeout=30_000)
    user.click(page.start)
    assert (labelled.counts(), project.counts()) == ({"pass": 1}, {"defect": 1})
    assert (page.readiness.text(), page.banner.word.text()) == ("■ Stopped", "")


def test_the_live_view_and_a_capture_for_training(qtbot, user, noisy_video, tmp_path, monkeypatch):
    page = user.open(project := Project.create(tmp_path / "new"), "line")
    set_up(user, page, monkeypatch, camera=True, source=noisy_video)
    user.click(page.start)
    assert "not trained yet" in page.bar.message.text()
    page.collect.setChecked(True)
    user.click(page.start, rest=False)
    qtbot.waitUntil(lambda: page.live.picture is not None, timeout=30_000)
    user.click(page.capture, rest=False)
    qtbot.waitUntil(lambda: "1 photo kept" in page.view.hint.text(), timeout=30_000)
    user.click(page.start)
    assert (len(project.training_photos()), page.collect.isChecked()) == (1, False)


def test_the_banner_shows_only_what_holds_now(qtbot, user, project, drawn, tmp_path, monkeypatch):
    def until_it_says(word, reason):
        qtbot.waitUntil(
            lambda: word == page.banner.word.text()[2:] and reason in page.banner.reason.text(),
            timeout=30_000,
        )

    (inbox := tmp_path / "inbox").mkdir()
    set_up(user, page := user.open(project, "line"), monkeypatch, source=inbox)
    user.click(page.start, rest=False)
    shutil.copy(drawn / "new/02-good.jpg", inbox)
    until_it_says("PASS", "02-good")
    (inbox / "b.jpg").write_bytes((stained := (drawn / "new/09-stain.jpg").read_bytes())[:5000])
    until_it_says("", "is arriving")
    (inbox / "b.jpg").write_bytes(stained)
    until_it_says("DEFECT", "b.jpg")
    inbox.rename(away := tmp_path / "away")
    until_it_says("", "cannot be read")
    away.rename(inbox)
    until_it_says("", "No verdict")
    user.click(page.start)


def test_photos_that_came_before_a_product_change_stay_with_their_product(
    qtbot, user, project, labelled, drawn, tmp_path, monkeypatch
):
    (inbox := tmp_path / "inbox").mkdir()
    set_up(user, page := user.open(project, "line"), monkeypatch, source=inbox)
    user.click(page.start, rest=False)
    qtbot.waitUntil(lambda: "Ready" in page.readiness.text(), timeout=30_000)
    user.click(page.start)
    shutil.copy(drawn / "new/09-stain.jpg", inbox)
    page = user.open(labelled, "line")
    user.click(page.start, rest=False)
    qtbot.waitUntil(lambda: "earlier product" in page.messages.text(), timeout=30_000)
    user.click(page.start)
    assert (project.counts(), labelled.counts()) == ({"defect": 1}, {})


def test_the_history_is_searched_reopened_exported_and_charted(
    user, two_versions, drawn, tmp_path, monkeypatch
):
    project = Project(shutil.copytree(two_versions.folder, tmp_path / "p"))
    list(project.inspect([drawn / "new"] * 3, lot="<b>1"))
    project.set_threshold(40)
    list(project.inspect(drawn / "new/09-stain.jpg", lot="2"))
    page = user.open(project, "history")
    assert page.totals.text() == "43 photos, yield 44.2%"
    user.click(page.again)
    assert (page.model.rows[0]["id"], page.model.rows[0]["change"]) == (43, "now defect")

    user.type(page.search.fields["lot"], "<b>*")
    page.search.verdict.setCurrentText("Defect")
    user.rest()
    assert len(page.model.rows) == 24
    assert page.view.defects.polygons
    page.table.setFocus()
    user.press("G")
    assert "Labelled good" in page.about.text()
    monkeypatch.setattr(dialogs, "ask_file", lambda _, __, name: str(tmp_path / name))
    user.click(page.export)
    with open(tmp_path / "history.csv", encoding="utf-8-sig", newline="") as file:
        assert [row["overruled"] for row in csv.DictReader(file)] == ["False"] * 23 + ["True"]

    page.search.verdict.setCurrentIndex(0)
    page.tabs.setCurrentWidget(page.trends)
    user.rest()
    assert len(page.trends.passing.curve.getData()[0]) == 2
    assert "of 24 defects" in page.trends.about_places.text()
    user.type(page.search.fields["since"], "yesterday")
    assert "not a time" in page.bar.message.text()


def test_a_project_is_exported_and_imported(user, project, tmp_path, monkeypatch):
    monkeypatch.setattr(dialogs, "ask_file", lambda *_: str(tmp_path / "p.zip"))
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(tmp_path / "p.zip"), ""))
    monkeypatch.setattr(
        QFileDialog, "getSaveFileName", lambda *_, **__: (str(tmp_path / "copy"), "")
    )
    user.open(project, "inspect")
    user.window.export.trigger()
    user.rest()
    user.press("Ctrl+W")
    user.click(user.window.start.unpack)
    assert user.window.pages.project.folder == tmp_path / "copy"


def test_an_unexpected_error_says_where_the_log_is(user, log_file):
    for _ in range(2):
        user.window.show_fault(KeyError("<b>"))
    (box,) = user.window.findChildren(QMessageBox)
    assert str(log_file) in box.text()
    assert log_file.read_text().count("KeyError") == 2
