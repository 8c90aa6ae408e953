import gc
import sqlite3
import sys
import threading
import traceback

import PySide6
import pytest
from PySide6.QtCore import QEvent, QMimeData, QPoint, QPointF, QSettings, Qt, QUrl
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
        self.answers, self.unexpected = [], []
        self.start_window()

    def will_answer(self, words, answer):
        """Expect one confirmation that holds these words."""
        self.answers.append((words, answer))

    def be_asked(self, _, question):
        if self.answers and self.answers[0][0] in question:
            return self.answers.pop(0)[1]
        self.unexpected.append(question)
        return False

    def close_window(self):
        assert self.window.close()
        self.window.deleteLater()
        del self.window
        for _ in range(2):  # what Python frees may delete more widgets
            QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
            gc.collect()

    def start_window(self):
        self.window = Window()
        self.window.resize(1320, 860)
        with self.qtbot.waitActive(self.window):
            self.window.show()

    def open(self, project, page, to_inspect=()):
        before = self.window.pages
        self.window.open(project, to_inspect)
        self.qtbot.waitUntil(lambda: self.window.pages not in (None, before), timeout=LONG)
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
        at = QPointF(9, 9) if PySide6.__version_info__ >= (6, 12) else QPoint(9, 9)
        data.setUrls([QUrl.fromLocalFile(path) for path in paths])
        QApplication.sendEvent(page, QDragEnterEvent(at, copy, data, LEFT, NO_KEYS))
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
def no_sql_on_the_windows_thread(monkeypatch):
    """A test may use a project itself, but the window's own code must leave that to a job."""

    def connect(*arguments, **options):
        if threading.current_thread() is threading.main_thread():
            frames = (frame for frame, _ in traceback.walk_stack(sys._getframe()))
            found.extend(
                f"{frame.f_code.co_filename}:{frame.f_lineno}"
                for frame in frames
                if frame.f_globals.get("__name__", "").startswith("inspector.gui")
            )
        return real(*arguments, **options)

    real, found = sqlite3.connect, []
    monkeypatch.setattr(sqlite3, "connect", connect)
    yield
    assert not found, "SQL ran on the window's thread"


@pytest.fixture
def user(qtbot, tmp_path, monkeypatch, no_sql_on_the_windows_thread):
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(tmp_path))
    made = User(qtbot)
    monkeypatch.setattr(dialogs, "confirm", made.be_asked)
    yield made
    monkeypatch.setattr(dialogs, "confirm", lambda *_: True)  # a failed test may leave work running
    made.close_window()
    assert not made.unexpected, "the test gave no answer to these questions"
    assert not made.answers, "these questions were never asked"
    left = [type(widget).__name__ for widget in QApplication.topLevelWidgets()]
    assert not left, "these widgets have outlived the window"
