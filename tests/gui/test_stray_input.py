import shutil

import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QApplication

from inspector import Project


def scan(user, code, delay=5):
    for character in code:
        user.qtbot.keyClicks(QApplication.focusWidget(), character, delay=delay)
    user.rest()


@pytest.mark.parametrize(
    ("code", "delay"), [("4711-gx\r", 5), ("g4711\r", 0), ("qqd\r", 0), ("4711-gx\r", 100)]
)
def test_a_scanned_code_reviews_nothing(user, project, drawn, code, delay):
    page = user.open(project, "inspect", [drawn / "new"])
    user.press("Q", "Q")
    user.qtbot.wait(100)
    scan(user, code, delay)
    assert (next(project.history())["label"], len(project.training_photos())) == (None, 30)
    assert "code was ignored" in page.bar.message.text()
    user.press("G")
    assert (next(project.history())["label"], len(project.training_photos())) == ("good", 31)


def test_a_key_speaks_for_the_photo_that_was_in_view(user, project, drawn):
    user.open(project, "inspect", [drawn / "new"])
    for key in (Qt.Key.Key_D, Qt.Key.Key_Down):
        user.qtbot.keyClick(QApplication.focusWidget(), key)
    user.rest()
    assert [row["label"] for row in project.history()][:3] == ["defective", None, None]


def test_a_stray_key_is_no_part_of_the_next_lot(user, project):
    page = user.open(project, "line")
    user.press("G")
    user.qtbot.wait(300)
    scan(user, "LOT-A101\r", delay=0)
    assert page.lot_now.text() == "Lot LOT-A101"
    scan(user, "B-7\r", delay=250)
    assert page.lot_now.text() == "Lot B-7"


def test_the_wheel_changes_no_choice(user, project, labelled):
    user.open(labelled, "inspect")
    page, pages = user.open(project, "inspect"), user.window.pages
    for control in (pages.product, page.reviewer.queue):
        at, down = QPointF(control.rect().center()), QPoint(0, -120)
        rest = Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier, Qt.ScrollPhase.NoScrollPhase
        QApplication.sendEvent(control, QWheelEvent(at, at, down, down, *rest, False))
    user.rest()
    assert (user.window.pages is pages, page.reviewer.queue.currentIndex()) == (True, 0)


def test_results_of_another_version_say_so(user, two_versions, drawn, tmp_path):
    project = Project(shutil.copytree(two_versions.folder, tmp_path / "p"))
    page = user.open(project, "inspect", [drawn / "new/02-good.jpg"])
    assert page.list.table.isColumnHidden(6)
    user.click(user.turn_to("versions").activate)
    user.turn_to("inspect")
    assert "Judged by version 1; version 2 is in use" in page.banner.reason.text()
    assert not page.list.table.isColumnHidden(6)
