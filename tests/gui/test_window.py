import multiprocessing
import shutil

import cv2
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QApplication, QFileDialog, QLabel, QMenu, QSplitter

from inspector import Project, photos
from inspector.gui import theme
from inspector.gui.tabs import KINDS


def test_train_then_inspect_then_set_the_threshold(user, ten_photos, drawn, tmp_path, monkeypatch):
    monkeypatch.setattr(
        QFileDialog, "getSaveFileName", lambda *_, **__: (str(tmp_path / "new"), "")
    )
    user.click(user.window.start.new)
    inspect = user.turn_to("inspect")
    assert not inspect.open.isVisible()
    assert any(
        "Go to the Train page" in text.text()
        for text in inspect.findChildren(QLabel)
        if text.isVisible()
    )

    train = user.turn_to("train")
    assert not train.train.isEnabled()
    user.drop(train, *ten_photos)
    assert len(train.grid.source.icons) == 10
    user.click(train.train, rest=False)
    assert multiprocessing.active_children()
    user.rest()
    assert "Version 1 is trained" in train.bar.message.text()
    assert len(train.losses.curves["Learning the part"].getData()[0]) > 10
    assert train.view.part.polygons

    user.drop(user.turn_to("inspect"), drawn / "new/01-scratch-dim.jpg", drawn / "new/02-good.jpg")
    assert "DEFECT" in inspect.banner.word.text()
    assert inspect.viewer.view.defects.polygons
    assert min(inspect.comparison.part.share, inspect.comparison.background.share) > 1
    assert "darker" in inspect.comparison.shift.text()
    user.press("Down")
    assert "PASS" in inspect.banner.word.text()
    assert not inspect.viewer.view.defects.polygons

    user.drop(threshold := user.turn_to("threshold"), drawn / "holdout")
    tiles, plot = threshold.tiles, threshold.histograms.plot
    assert (tiles.escapes.text(), tiles.false_rejects.text()) == ("0 of 10", "0 of 12")
    before = threshold.project.version().threshold
    user.drag(plot, plot.getViewBox(), (before, -4), (0.5, -4))
    assert tiles.false_rejects.text() == "12 of 12"
    assert threshold.project.version().threshold == before
    user.click(threshold.controls.apply)
    assert Project(tmp_path / "new").report().false_rejects == 12
    assert user.turn_to("inspect").list.model.counts == {"defect": 2}
    assert "DEFECT" in inspect.banner.word.text()


@pytest.mark.parametrize(("ending", "message"), [("cancel", "Cancelled"), ("kill", "stopped")])
def test_a_training_that_ends_early_leaves_a_working_project(qtbot, user, project, ending, message):
    train = user.open(project, "train")
    with qtbot.waitSignal(train.job.progress, timeout=100_000):
        user.click(train.train, rest=False)
    if ending == "cancel":
        user.click(train.bar.cancel)
    else:
        for child in multiprocessing.active_children():
            child.kill()
    user.rest()
    assert message in train.bar.message.text()
    assert train.train.isEnabled()
    assert len(project.versions()) == 1


def test_bad_input_never_leaves_a_pass_on_the_banner(user, project, drawn, tmp_path):
    page = user.open(project, "inspect", [drawn / "new" / "02-good.jpg"])
    assert "PASS" in page.banner.word.text()
    (tmp_path / "empty").mkdir()
    user.drop(page, tmp_path / "empty")
    assert "no photos" in page.bar.message.text()
    assert page.banner.word.text() == ""

    (tmp_path / "broken.png").touch()
    user.drop(page, tmp_path / "broken.png")
    assert "ERROR" in page.banner.word.text()
    assert page.banner.reason.text() == "The file is empty."
    for kind in KINDS:
        user.turn_to(kind)
    # pyqtgraph's hidden menu has labels of its own, which never hold a user's text.
    ours = [text for text in user.window.findChildren(QLabel) if type(text.window()) is not QMenu]
    assert {text.textFormat() for text in ours} == {Qt.TextFormat.PlainText}


def test_a_large_photo_is_drawn_and_zoomed(user, project, drawn, tmp_path):
    large = cv2.resize(photos.read(drawn / "new" / "09-stain.jpg"), (4000, 3000))
    photos.write(tmp_path / "large.jpg", large)
    view = user.open(project, "inspect", [tmp_path / "large.jpg"]).viewer.view
    assert not view.grab().isNull()
    canvas, whole = view.canvas.viewport(), view.box.viewRect().width()
    at, turn = QPointF(canvas.rect().center()), QPoint(0, 480)
    keys, phase = Qt.KeyboardModifier.NoModifier, Qt.ScrollPhase.NoScrollPhase
    event = QWheelEvent(
        at, canvas.mapToGlobal(at), turn, turn, Qt.MouseButton.NoButton, keys, phase, False
    )
    QApplication.sendEvent(canvas, event)
    assert view.box.viewRect().width() < 0.7 * whole
    view.box.scaleBy((0.1, 0.1))
    view.grab()
    assert view.photo.image.shape[:2] == (3000, 4000)
    user.press("F")
    view.grab()
    assert view.box.viewRect().width() == pytest.approx(whole, rel=0.02)
    on_screen = 4000 * canvas.width() / whole
    assert on_screen <= view.photo.image.shape[1] <= 2 * on_screen
    assert view.photo.mapRectToParent(view.photo.boundingRect()).width() == pytest.approx(4000)


def test_recent_projects_reopen_or_say_that_they_are_gone(user, project):
    def click_recent():
        user.press("Ctrl+W")
        recent = user.window.start.recent
        user.click(recent.viewport(), recent.visualItemRect(recent.item(0)).center())

    user.open(project, "inspect")
    click_recent()
    assert user.window.pages.project.folder == project.folder
    user.press("Ctrl+W")
    shutil.rmtree(project.folder)
    click_recent()
    assert "no project at" in user.window.start.bar.message.text()


def test_theme_and_layout_are_remembered_and_fit_a_small_screen(user, labelled):
    def splitter():
        return user.open(labelled, "inspect").findChild(QSplitter)

    (first := splitter()).setSizes([3000, 2000])
    share = first.sizes()[0] / sum(first.sizes())
    user.press("Ctrl+T")
    assert user.window.grab().toImage().pixelColor(5, 200).lightness() > 200
    user.close_window()
    user.start_window()
    assert theme.now is theme.LIGHT
    again = splitter().sizes()
    assert again[0] / sum(again) == pytest.approx(share, abs=0.01)
    for name in KINDS:
        user.turn_to(name)
    assert user.window.minimumSizeHint().height() < 690
