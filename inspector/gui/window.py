"""The window: the start page, or the pages of one open project."""

from collections.abc import Sequence
from functools import cache
from os import fspath

from pyqtgraph.util.garbage_collector import GarbageCollector
from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QMainWindow, QStackedWidget, QTabWidget

from inspector.errors import InspectorError
from inspector.gui import preferences, theme
from inspector.gui.jobs import Job
from inspector.gui.pages.inspect import InspectPage
from inspector.gui.pages.start import StartPage
from inspector.gui.pages.threshold import ThresholdPage
from inspector.gui.pages.train import TrainPage
from inspector.gui.widgets.basics import boxed, button, label, row
from inspector.photos import PathLike
from inspector.project import Project

TITLE = "Anomaly Inspector"


class Pages(QTabWidget):
    """The pages of one project, in the order of the work."""

    def __init__(self, project: Project) -> None:
        super().__init__()
        self.project = project
        self.train, self.inspect = TrainPage(project), InspectPage(project)
        self.threshold = ThresholdPage(project)
        self._pages = (self.train, self.inspect, self.threshold)
        for page, name in zip(
            self._pages, ("&1  Train", "&2  Inspect", "&3  Threshold"), strict=True
        ):
            self.addTab(page, name)
            page.changed.connect(self.refresh)
        self.status = label(role="quiet")

    def refresh(self) -> None:
        try:
            active = [version for version in self.project.versions() if version.active]
            for page in self._pages:
                page.refresh()
        except InspectorError as error:
            self._pages[self.currentIndex()].bar.complain(str(error))
            return
        for page in (self.inspect, self.threshold):
            self.setTabEnabled(self.indexOf(page), bool(active))
        state = f"version {active[0].number}" if active else "not trained yet"
        self.status.setText(f"{self.project.folder.name}  ·  {state}")

    def may_close(self) -> bool:
        return not self.train.job.running or self.train.confirm("Stop the work on the Train page?")


class Window(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        _collect_garbage_here()
        theme.apply()
        self.setStyleSheet(theme.STYLE)
        self.resize(1280, 820)
        self.pages: Pages | None = None
        self.start = StartPage()
        self.start.opened.connect(self.open)
        self._stack = QStackedWidget()
        self._stack.addWidget(self.start)
        self.setCentralWidget(self._stack)
        self.setWindowTitle(TITLE)

    def open(self, project: Project, to_inspect: Sequence[PathLike] = ()) -> None:
        if not self.close_project():
            return
        preferences.remember_project(project.folder)
        self.pages = pages = Pages(project)
        corner = row(pages.status, button("Close project", self.close_project))
        corner.setContentsMargins(0, 4, 14, 4)
        corner.setSpacing(14)
        pages.setCornerWidget(boxed(corner), Qt.Corner.TopRightCorner)
        self._stack.setCurrentIndex(self._stack.addWidget(pages))
        self.setWindowTitle(f"{project.folder.name} - {TITLE}")
        pages.refresh()
        if pages.isTabEnabled(pages.indexOf(pages.inspect)):
            pages.setCurrentWidget(pages.inspect)
        if to_inspect:
            pages.inspect.receive([fspath(path) for path in to_inspect])

    def close_project(self) -> bool:
        if self.pages:
            if not self.pages.may_close():
                return False
            _stop_jobs(self.pages)
            self._stack.removeWidget(self.pages)
            self.pages.deleteLater()
            self.pages = None
            self.start.refresh()
            self.setWindowTitle(TITLE)
        return True

    def closeEvent(self, event: QCloseEvent) -> None:
        event.setAccepted(self.close_project())
        if event.isAccepted():
            _stop_jobs(self)


def _stop_jobs(owner: QObject) -> None:
    for job in owner.findChildren(Job):
        job.abandon()


@cache
def _collect_garbage_here() -> object:
    """Left to itself, Python may destroy Qt objects on a job's thread, which crashes."""
    return GarbageCollector()
