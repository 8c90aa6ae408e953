import pytest
from PySide6.QtCore import QMimeData, QPoint, QPointF, QSettings, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QKeySequence
from PySide6.QtWidgets import QApplication

from inspector.gui.jobs import Job
from inspector.gui.tabs import KINDS
from inspector.gui.widgets import dialogs
from inspector.gui.window import Window

LEFT, NO_KEYS = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
LONG = 300_000  # ms


class User:
    """Works the window with mouse and keys."""

    def __init__(self, qtbot):
        self.qtbot = qtbot
        self.start_window()

    def start_window(self):
        self.window = Window()
        self.window.resize(1320, 860)
        self.qtbot.addWidget(self.window)
        with self.qtbot.waitActive(self.window):
            self.window.show()

    def open(self, project, page, to_inspect=()):
        self.window.open(project, to_inspect)
        return self.turn_to(page)

    def turn_to(self, name):
        page = self.window.pages.turn_to(KINDS[name.capitalize()])
        self.rest()
        return page

    def rest(self):
        """Wait until no job runs."""
        while True:
            self.qtbot.wait(40)
            self.qtbot.waitUntil(lambda: not self.window.keys.is_waiting)
            jobs = self.window.findChildren(Job)
            if not any(job.running for job in jobs):
                return
            self.qtbot.waitUntil(
                lambda jobs=jobs: not any(job.running for job in jobs), timeout=LONG
            )

    def click(self, widget, at=None, rest=True):
        assert widget.isVisible()
        assert widget.isEnabled()
        self.qtbot.mouseClick(widget, LEFT, pos=at or widget.rect().center())
        if rest:
            self.rest()

    def press(self, *keys):
        for key in keys:
            self.qtbot.keySequence(QApplication.focusWidget() or self.window, QKeySequence(key))
            self.rest()

    def type(self, widget, text):
        widget.setFocus()
        widget.selectAll()
        self.qtbot.keyClicks(widget, text)
        self.press("Return")

    def drop(self, page, *paths):
        data, copy = QMimeData(), Qt.DropAction.CopyAction
        data.setUrls([QUrl.fromLocalFile(path) for path in paths])
        QApplication.sendEvent(page, QDragEnterEvent(QPoint(9, 9), copy, data, LEFT, NO_KEYS))
        QApplication.sendEvent(page, QDropEvent(QPointF(9, 9), copy, data, LEFT, NO_KEYS))
        self.rest()

    def drag(self, canvas, box, start, end):
        """Between two points of a plot, in its own units."""
        start, end = (canvas.mapFromScene(box.mapViewToScene(QPointF(*p))) for p in (start, end))
        self.qtbot.mouseMove(canvas.viewport(), start)
        self.qtbot.mousePress(canvas.viewport(), LEFT, pos=start)
        for point in ((start + end) / 2, end):
            self.qtbot.wait(30)
            self.qtbot.mouseMove(canvas.viewport(), point)
        self.qtbot.mouseRelease(canvas.viewport(), LEFT, pos=end)
        self.rest()

    def click_dot(self, plot, x, y):
        at = plot.mapFromScene(plot.getViewBox().mapViewToScene(QPointF(x, y)))
        self.qtbot.mouseMove(plot.viewport(), at)
        self.click(plot.viewport(), at)


@pytest.fixture
def user(qtbot, tmp_path, monkeypatch):
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(tmp_path))
    monkeypatch.setattr(dialogs, "confirm", lambda *_: True)
    return User(qtbot)
