"""The window: its menus, and the start page or the pages of one open project."""

from collections.abc import Callable, Sequence
from functools import partial
from os import fspath

from PySide6.QtCore import QByteArray, QObject, QSize
from PySide6.QtGui import QAction, QCloseEvent, QKeySequence
from PySide6.QtWidgets import QApplication, QMainWindow, QMenu, QMessageBox, QStackedWidget

from inspector.gui import preferences, theme
from inspector.gui.jobs import InTurn, Job, Latest, collect_garbage_here
from inspector.gui.pages.inspect import InspectPage
from inspector.gui.pages.line import LinePage, note_backlog
from inspector.gui.pages.start import StartPage
from inspector.gui.pages.versions import VersionsPage
from inspector.gui.state import ProjectState, Snapshot
from inspector.gui.tabs import Pages
from inspector.gui.widgets import dialogs
from inspector.gui.widgets.scanner import KeyGuard
from inspector.photos import PathLike
from inspector.project import Project
from inspector.support import error_log

TITLE = "Anomaly Inspector"


class Window(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        collect_garbage_here()
        QApplication.setStyle("Fusion")
        theme.apply(self, preferences.recall("light", False))
        self.resize(QSize(1320, 860).boundedTo(self.screen().availableSize() - QSize(10, 40)))
        self.restoreGeometry(preferences.recall("geometry", QByteArray()))
        self.pages: Pages | None = None
        self.keys = KeyGuard(self)
        self.keys.ignored.connect(self._say_code_was_ignored)
        self._opener, self._pins = Latest(self), InTurn(self)
        self._opener.failed.connect(self._complain)
        self._pins.failed.connect(self._complain)
        self.start = StartPage()
        self.start.opened.connect(self.open)
        self._stack = QStackedWidget()
        self._stack.addWidget(self.start)
        self.setCentralWidget(self._stack)

        menu = self.menuBar().addMenu("&Project")
        self._close = _action(menu, "&Close project", "Ctrl+W", self.close_project)
        self.export = _action(menu, "&Export as one file…", "", self._export)
        self.lock = _action(menu, "", "Ctrl+L", self._toggle_lock)
        _action(menu, "&Quit", "Ctrl+Q", self.close)
        menu = self.menuBar().addMenu("&View")
        self.operator = _action(menu, "&Operator mode", "Ctrl+E", self._switch_mode, False)
        self.light = _action(
            menu, "&Light theme", "Ctrl+T", self._switch_theme, theme.now is theme.LIGHT
        )
        _action(menu, "&Full screen", "F11", self._switch_screen)
        _action(self.menuBar().addMenu("&Help"), "&Keys", "F1", lambda: dialogs.show_keys(self))
        self._show_mode(preferences.recall("operator", False))

    def open(self, project: Project, to_inspect: Sequence[PathLike] = ()) -> None:
        """Show the project's pages, once a job has read it."""

        def inspect(pages: Pages) -> None:
            if to_inspect:
                pages.turn_to(InspectPage).receive([fspath(path) for path in to_inspect])

        self._open(lambda: project, inspect)

    def _open(self, get_project: Callable[[], Project], then: Callable[[Pages], None]) -> None:
        def read() -> tuple[Project, Snapshot]:
            return (project := get_project()), Snapshot.read(project)

        def show(answer: tuple[Project, Snapshot]) -> None:
            if not self.close_project(for_another=True):
                return
            state = ProjectState(*answer)
            preferences.remember_project(state.project.folder)
            self.pages = pages = Pages(state, self.operator.isChecked())
            pages.product_chosen.connect(self._change_product)
            state.changed.connect(self._name_lock)
            self._stack.setCurrentIndex(self._stack.addWidget(pages))
            self._show_mode(self.operator.isChecked() or self._locked())
            then(pages)

        self._opener.ask(read, show)

    def close_project(self, for_another: bool = False) -> bool:
        if self.pages:
            if not self.pages.may_close(for_another):
                return False
            preferences.remember_layout(self.pages)
            if not self.pages.is_busy(LinePage):  # a running station does that when it stops
                note_backlog(self.pages.project)
            _stop_jobs(self.pages)
            self._stack.removeWidget(self.pages)
            self.pages.deleteLater()
            self.pages = None
            self.start.refresh()
            self._show_mode(preferences.recall("operator", False))
        return True

    def closeEvent(self, event: QCloseEvent) -> None:
        event.setAccepted(self.close_project())
        if event.isAccepted():
            preferences.remember("geometry", self.saveGeometry())
            _stop_jobs(self)

    def show_fault(self, error: BaseException) -> None:
        """Show an unexpected error. Only one box opens, because an error in drawing repeats."""
        text = error_log.explain(error)
        if not any(box.isVisible() for box in self.findChildren(QMessageBox)):
            dialogs.complain(self, text)

    def _say_code_was_ignored(self) -> None:
        if self.pages:
            text = "A scanned or typed code was ignored. Enter lot numbers on the Line page."
            self.pages.current.bar.say(text, "warning")

    def _change_product(self, folder: str) -> None:
        """Open another project. A running station continues with the new product."""
        assert self.pages
        running, place = self.pages.is_busy(LinePage), self.pages.currentIndex()

        def carry_on(pages: Pages) -> None:
            if pages.isTabVisible(place):
                pages.setCurrentIndex(place)
                if running:
                    pages.page(LinePage).begin()

        self._open(partial(Project, folder), carry_on)

    def _complain(self, message: str) -> None:
        (self.pages.current if self.pages else self.start).bar.complain(message)

    def _name_lock(self) -> None:
        self.lock.setText("Remove the &PIN" if self._locked() else "Lock with a &PIN…")

    def _export(self) -> None:
        assert self.pages
        project = self.pages.project
        if file := dialogs.ask_file(self, "Export the project", f"{project.folder.name}.zip"):
            self.pages.turn_to(VersionsPage).export_project(file)

    def _locked(self) -> bool:
        return self.pages is not None and self.pages.state.now.locked

    def _show_mode(self, operator: bool) -> None:
        self.operator.setChecked(operator)
        self.start.show_mode(operator)
        self._close.setEnabled(self.pages is not None)
        self.export.setVisible(self.pages is not None and not operator)
        self.lock.setVisible(self.pages is not None and not operator)
        self._name_lock()
        self.setWindowTitle(f"{self.pages.project.folder.name} - {TITLE}" if self.pages else TITLE)
        if self.pages:
            self.pages.show_mode(operator)

    def _switch_mode(self) -> None:
        def switch(operator: bool) -> None:
            preferences.remember("operator", operator)
            self._show_mode(operator)

        if self.pages and self.operator.isChecked():
            self.pages.project.enter_pin(None)
        elif self.pages and self._locked():
            self.operator.setChecked(True)  # until the PIN is known to be right
            if (pin := dialogs.ask_pin(self, "The engineer's PIN:")) is not None:
                self.pages.current.bar.say("")
                self._pins.add(partial(self.pages.project.enter_pin, pin), lambda _: switch(False))
            return
        switch(self.operator.isChecked())

    def _toggle_lock(self) -> None:
        if self._locked():
            self._set_pin(None, "The PIN is removed.")
        elif pin := dialogs.ask_pin(self, "A PIN for the recipe and the engineer's pages:"):
            if dialogs.ask_pin(self, "The same PIN again:") == pin:
                self._set_pin(pin, "From now on, leaving operator mode (Ctrl+E) needs the PIN.")
            else:
                self._complain("The two PINs differ, so nothing is locked.")

    def _set_pin(self, pin: str | None, success: str) -> None:
        assert self.pages
        project = self.pages.project

        def work() -> None:
            project.set_pin(pin)
            project.enter_pin(pin)

        def done(_: None) -> None:
            if self.pages:
                self.pages.current.bar.say(success)
                self.pages.state.reload()

        self._pins.add(work, done)

    def _switch_theme(self) -> None:
        preferences.remember("light", self.light.isChecked())
        theme.apply(self, self.light.isChecked())

    def _switch_screen(self) -> None:
        self.showNormal() if self.isFullScreen() else self.showFullScreen()


def _action(
    menu: QMenu, text: str, keys: str, slot: Callable[[], object], checked: bool | None = None
) -> QAction:
    action = menu.addAction(text)
    action.setShortcut(QKeySequence(keys))
    action.setCheckable(checked is not None)
    action.setChecked(bool(checked))
    action.triggered.connect(lambda: slot())
    return action


def _stop_jobs(owner: QObject) -> None:
    for job in owner.findChildren(Job):
        job.abandon()
