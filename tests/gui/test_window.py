import multiprocessing
import shutil

import cv2
import pytest
from PySide6.QtCore import QMimeData, QPoint, QPointF, QSettings, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QWheelEvent
from PySide6.QtWidgets import QApplication, QFileDialog, QLabel

from inspector import Project, photos
from inspector.gui.window import Window

LEFT, NO_KEYS = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
LONG = 300_000  # ms


@pytest.fixture
def window(qtbot, tmp_path):
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(tmp_path))
    window = Window()
    qtbot.addWidget(window)
    window.show()
    return window


def drop(page, *paths):
    data, copy = QMimeData(), Qt.DropAction.CopyAction
    data.setUrls([QUrl.fromLocalFile(path) for path in paths])
    QApplication.sendEvent(page, QDragEnterEvent(QPointF(9, 9), copy, data, LEFT, NO_KEYS))
    QApplication.sendEvent(page, QDropEvent(QPointF(9, 9), copy, data, LEFT, NO_KEYS))


def finish(qtbot, page):
    assert page.job.running
    qtbot.waitUntil(lambda: not page.job.running, timeout=LONG)


def test_train_then_inspect_then_set_the_threshold(
    qtbot, window, ten_photos, drawn, tmp_path, monkeypatch
):
    monkeypatch.setattr(
        QFileDialog, "getSaveFileName", lambda *_, **__: (str(tmp_path / "new"), "")
    )
    qtbot.mouseClick(window.start.new, LEFT)
    pages = window.pages
    train, inspect, threshold = pages.train, pages.inspect, pages.threshold
    assert not train.train.isEnabled()
    assert not pages.isTabEnabled(pages.indexOf(inspect))

    drop(train, *ten_photos)
    finish(qtbot, train)
    qtbot.waitUntil(lambda: len(train.thumbnails.icons) == 10)
    qtbot.mouseClick(train.train, LEFT)
    assert multiprocessing.active_children()
    finish(qtbot, train)
    assert "Version 1 is trained" in train.bar.message.text()
    assert len(train.losses.curves["Learning the part"].getData()[0]) > 10
    qtbot.waitUntil(lambda: len(train.view.picture.part) > 0, timeout=LONG)

    pages.setCurrentWidget(inspect)
    drop(inspect, drawn / "new" / "01-scratch-dim.jpg", drawn / "new" / "02-good.jpg")
    finish(qtbot, inspect)
    qtbot.waitUntil(lambda: "DEFECT" in inspect.banner.word.text())
    assert inspect.view.picture.defects
    assert min(inspect.comparison.part.share, inspect.comparison.background.share) > 1
    assert "darker" in inspect.comparison.shift.text()
    qtbot.keyClick(inspect.table, Qt.Key.Key_Down)
    qtbot.waitUntil(lambda: "PASS" in inspect.banner.word.text())
    assert not inspect.view.picture.defects

    pages.setCurrentWidget(threshold)
    drop(threshold, drawn / "holdout")
    finish(qtbot, threshold)
    assert (threshold.escapes.text(), threshold.false_rejects.text()) == ("0 of 10", "0 of 12")
    before = pages.project.version().threshold
    drag_line(qtbot, threshold.histograms, before, 0.5)
    assert threshold.false_rejects.text() == "12 of 12"
    assert threshold.mistakes.count() == 12
    assert pages.project.version().threshold == before
    qtbot.mouseClick(threshold.apply, LEFT)
    finish(qtbot, threshold)
    assert Project(tmp_path / "new").report().false_rejects == 12
    assert inspect.model.counts == {"defect": 2}


def drag_line(qtbot, histograms, start, end):
    plot = histograms.plot
    qtbot.wait(100)
    start, end = (
        plot.mapFromScene(plot.getViewBox().mapViewToScene(QPointF(x, -1))) for x in (start, end)
    )
    qtbot.mouseMove(plot.viewport(), start)
    qtbot.mousePress(plot.viewport(), LEFT, pos=start)
    for point in ((start + end) / 2, end):
        qtbot.wait(30)
        qtbot.mouseMove(plot.viewport(), point)
    qtbot.mouseRelease(plot.viewport(), LEFT, pos=end)


@pytest.mark.parametrize(("ending", "message"), [("cancel", "Cancelled"), ("kill", "stopped")])
def test_a_training_that_ends_early_leaves_a_working_project(
    qtbot, window, project, ending, message
):
    window.open(project)
    train = window.pages.train
    window.pages.setCurrentWidget(train)
    with qtbot.waitSignal(train.job.progress, timeout=LONG):
        qtbot.mouseClick(train.train, LEFT)
    if ending == "cancel":
        qtbot.mouseClick(train.bar.cancel, LEFT)
    else:
        for child in multiprocessing.active_children():
            child.kill()
    finish(qtbot, train)
    assert message in train.bar.message.text()
    assert train.train.isEnabled()
    assert len(project.versions()) == 1


def test_bad_input_never_leaves_a_pass_on_the_banner(qtbot, window, project, drawn, tmp_path):
    window.open(project, [drawn / "new" / "02-good.jpg"])
    page = window.pages.inspect
    finish(qtbot, page)
    qtbot.waitUntil(lambda: "PASS" in page.banner.word.text())
    (tmp_path / "empty").mkdir()
    drop(page, tmp_path / "empty")
    finish(qtbot, page)
    assert "no photos" in page.bar.message.text()
    assert page.banner.word.text() == ""

    (tmp_path / "broken.png").touch()
    drop(page, tmp_path / "broken.png")
    qtbot.waitUntil(lambda: "ERROR" in page.banner.word.text())
    assert page.banner.reason.text() == "The file is empty."
    assert {label.textFormat() for label in window.findChildren(QLabel)} == {
        Qt.TextFormat.PlainText
    }


def test_a_large_photo_is_drawn_and_zoomed(qtbot, window, project, drawn, tmp_path):
    large = cv2.resize(photos.read(drawn / "new" / "09-stain.jpg"), (4000, 3000))
    photos.write(tmp_path / "large.jpg", large)
    window.open(project, [tmp_path / "large.jpg"])
    view = window.pages.inspect.view
    qtbot.waitUntil(lambda: view.picture is not None, timeout=LONG)
    qtbot.wait(100)
    assert not view.grab().isNull()
    canvas, whole = view.currentWidget().viewport(), view.box.viewRect().width()
    at, turn = QPointF(canvas.rect().center()), QPoint(0, 480)
    phase = Qt.ScrollPhase.NoScrollPhase
    event = QWheelEvent(
        at, canvas.mapToGlobal(at), turn, turn, Qt.MouseButton.NoButton, NO_KEYS, phase, False
    )
    QApplication.sendEvent(canvas, event)
    assert view.box.viewRect().width() < 0.7 * whole
    view.fit()
    assert view.box.viewRect().width() == pytest.approx(whole, rel=0.02)


def test_recent_projects_reopen_or_say_that_they_are_gone(qtbot, window, project):
    def click_recent():
        window.close_project()
        recent = window.start.recent
        qtbot.mouseClick(
            recent.viewport(), LEFT, pos=recent.visualItemRect(recent.item(0)).center()
        )

    window.open(project)
    click_recent()
    assert window.pages.project.folder == project.folder
    window.close_project()
    shutil.rmtree(project.folder)
    click_recent()
    assert "no project at" in window.start.bar.message.text()
