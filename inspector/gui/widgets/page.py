"""What the pages of an open project have in common."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QFileDialog, QStackedWidget, QWidget

from inspector import photos
from inspector.gui.jobs import Job
from inspector.gui.widgets import dialogs
from inspector.gui.widgets.basics import column, hint
from inspector.gui.widgets.job_bar import JobBar
from inspector.project import Project
from inspector.storage.versions import Version
from inspector.support.errors import InspectorError, UnclearLabels, UnclearLabelSource
from inspector.support.progress import OnProgress

UNTRAINED = {
    False: "Nothing is trained yet.\n\nGo to the Train page, and add photos of good parts.",
    True: "This project is not trained yet.\n\nAsk an engineer to train it.",
}


class Page(QWidget):
    changed = Signal()  # the page has changed the project
    leads_to = Signal(str)  # the name of the page that the work goes on in

    for_operators = False
    needs_version = True

    def __init__(self, project: Project, meter: bool = True) -> None:
        super().__init__()
        self.project = project
        self.operator = False
        self.active: Version | None = None
        self.job = Job(self)
        self.bar = JobBar(self.job, meter)
        self._untrained = hint("")
        self._body = QStackedWidget()
        self._labelled_work: Callable[..., Any] | None = None
        self.job.done.connect(self._ask_if_unclear)
        self.job.running_changed.connect(self._keep_focus)

    def lay_out(self, body: QWidget) -> None:
        self._body.addWidget(body)
        self._body.addWidget(self._untrained)
        self.setLayout(layout := column(self._body, self.bar, grow=self._body))
        layout.setContentsMargins(14, 12, 14, 4)

    def show_project(self, active: Version | None, operator: bool) -> None:
        self.active, self.operator = active, operator
        self._untrained.setText(UNTRAINED[self.operator])
        self._body.setCurrentIndex(waiting := self.needs_version and active is None)
        if not waiting:
            self.refresh()

    def refresh(self) -> None:
        """Show the project as it is now."""
        raise NotImplementedError

    def receive(self, paths: list[str]) -> None:
        """Take files and folders that were chosen or dropped."""
        raise NotImplementedError

    def change(self, call: Callable[[], object]) -> None:
        """Make a change that takes no time."""
        try:
            call()
            self.bar.say("")
        except InspectorError as error:
            self.bar.complain(str(error))
        self.changed.emit()

    def start_labelled(self, work: Callable[..., Any]) -> None:
        """Start work on labelled photos, and ask about whatever turns out to be unclear.

        `work` takes `on_progress`, and the answers as `good` and `labels_in`.
        """

        def attempt(report: OnProgress) -> Any:
            try:
                return work(on_progress=report)
            except (UnclearLabels, UnclearLabelSource) as unclear:
                return unclear

        self._labelled_work = work
        self.job.start(attempt)

    def choose_photos(self) -> None:
        patterns = " ".join(f"*{suffix} *{suffix.upper()}" for suffix in photos.SUFFIXES)
        paths, _ = QFileDialog.getOpenFileNames(self, "Choose photos", "", f"Photos ({patterns})")
        if paths:
            self.receive(paths)

    def choose_folder(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self, "Choose a folder of photos"):
            self.receive([folder])

    def confirm(self, question: str) -> bool:
        return dialogs.confirm(self, question)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        ready = not self.job.running and self._body.currentIndex() == 0
        if ready and any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self.receive([url.toLocalFile() for url in event.mimeData().urls() if url.isLocalFile()])

    def _keep_focus(self, running: bool) -> None:
        """A button that is switched off would hand the keys to whatever comes next."""
        if running and self.isVisible():
            self.setFocus()

    def _ask_if_unclear(self, unclear: object) -> None:
        answer: dict[str, Any] = {}
        if isinstance(unclear, UnclearLabels):
            answer = {"good": dialogs.ask_good(self, unclear)}
        elif isinstance(unclear, UnclearLabelSource):
            answer = {"labels_in": dialogs.ask_label_source(self, unclear)}
        if answer and None not in answer.values() and self._labelled_work:
            self.start_labelled(partial(self._labelled_work, **answer))
