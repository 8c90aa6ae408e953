import csv

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog

from inspector.gui.widgets import dialogs
from inspector.gui.widgets.reviewing import ShiftDialog

OPERATORS = ["Inspect", "Threshold", "Line", "History"]


def names(page):
    return [entry.name[:2] for entry in page.list.model.shown]


def test_counters_filters_and_order_by_keys(user, project, drawn):
    page = user.open(project, "inspect", [drawn / "new"])
    figures = page.list.counters.figures
    assert [figures[name].text() for name in ("pass", "defect", "yield")] == ["6", "8", "42.9%"]
    user.press("V", "S")
    scores = [entry.result.score for entry in page.list.model.shown]
    assert (len(scores), scores) == (8, sorted(scores, reverse=True))
    assert page.viewer.name.text() == "01-scratch-dim.jpg"
    user.press("Ctrl+F", "C", "H", "I", "Return")
    assert sorted(names(page)) == ["10", "14"]
    assert page.viewer.name.text()[:2] == names(page)[0]
    user.click(page.clear)
    assert (page.banner.word.text(), figures["pass"].text()) == ("", "0")
    assert len(list(project.history())) == 14


def test_views_and_the_nearest_good_photo_with_linked_zoom(user, project, drawn):
    viewer = user.open(project, "inspect", [drawn / "new/13-stain-moved.jpg"]).viewer
    view, opacity = viewer.view, {}
    for key in "PRMO":
        user.press(key)
        opacity[key] = view.layer.image[..., 3].mean() if view.layer.isVisible() else None
    assert opacity["P"] is None
    assert 0 < opacity["O"] < 10 < opacity["M"] < opacity["R"] == 255

    user.press("N", "F", "+", "+", "Ctrl+Right")
    assert viewer.beside_name.text().startswith("Nearest good: part-")
    assert np.allclose(viewer.beside.box.viewRange(), view.box.viewRange(), atol=3)
    assert view.box.viewRect().width() < 400
    near, given = (side.picture.copies[0].astype(int) for side in (viewer.beside, view))
    assert np.abs(near - given).mean() < 10


def test_one_key_confirms_or_overrules_and_queues(user, project, drawn):
    page = user.open(project, "inspect", [drawn / "new"])
    user.press("Ctrl+N", "Ctrl+A", "B", "Return")
    user.press("G", "Q", "G", "D", "Q", "G", "D")
    assert [entry.said for entry in page.list.model.shown[:6]] == [
        *("overruled", "confirmed", "overruled", "confirmed", "overruled", "")
    ]
    assert [(p.name[:2], p.label) for p in project.holdout_photos()] == [
        ("02", "good"),
        ("03", "defective"),
    ]
    assert [photo.name[:2] for photo in project.training_photos()[30:]] == ["04"]
    first = next(project.history())
    assert (first["verdict"], first["label"], first["labelled_by"]) == ("defect", "good", "b")


def test_a_lasting_shift_is_offered_as_a_batch(user, project, dim_photos, monkeypatch):
    def confirm_all_but_one(dialog):
        dialog.show()
        assert not dialog.ok.isEnabled()
        user.click(dialog.passed)
        dialog.photos.choose(0)
        user.qtbot.keyClick(dialog.photos, Qt.Key.Key_Space)
        dialog.name.setText("Dim lamp")
        dialog.accept()
        return dialog.result()

    monkeypatch.setattr(ShiftDialog, "exec", confirm_all_but_one)
    page = user.open(project, "inspect", [dim_photos])
    assert "persistent lighting shift" in page.notice.text()
    user.click(page.offer)
    assert (project.batches()[-1].name, project.batches()[-1].photos) == ("Dim lamp", 15)


def test_what_the_filter_shows_is_exported(user, project, drawn, tmp_path, monkeypatch):
    monkeypatch.setattr(dialogs, "ask_file", lambda _, __, name: str(tmp_path / name))
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(tmp_path / "heat"))
    page = user.open(project, "inspect", [drawn / "new"])
    user.press("V")
    for action in page.export.menu().actions():
        action.trigger()
        user.rest()
    with open(tmp_path / "results.csv", encoding="utf-8-sig", newline="") as file:
        assert [row["verdict"] for row in csv.DictReader(file)] == ["defect"] * 8
    assert len(list((tmp_path / "heat").iterdir())) == 8
    assert (tmp_path / "inspection.html").read_text(encoding="utf-8").count("<img") == 8


def test_operators_set_the_threshold_until_an_engineer_locks_it(user, labelled, monkeypatch):
    def shown():
        return [pages.tabText(n).split()[1] for n in range(pages.count()) if pages.isTabVisible(n)]

    pins = iter(["2468", "2468", "1111", "2468"])
    monkeypatch.setattr(dialogs, "ask_pin", lambda *_: next(pins))
    page, pages = user.open(labelled, "threshold"), user.window.pages
    user.press("Ctrl+E", "Right", "Ctrl+Return")
    assert shown() == OPERATORS
    assert labelled.version().threshold_source == "person"

    user.press("Ctrl+E", "Ctrl+L")
    page, pages = user.open(labelled, "threshold"), user.window.pages
    before = labelled.version().threshold
    user.press("Right", "Ctrl+Return", "Ctrl+Z", "Ctrl+E")
    assert (labelled.version().threshold, shown()) == (before, OPERATORS)
    assert "wrong" in page.bar.message.text()
    user.press("Ctrl+E", "Ctrl+Return")
    assert len(shown()) == pages.count()
    assert labelled.version().threshold > before
