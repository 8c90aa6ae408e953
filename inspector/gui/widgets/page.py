"""What the pages of an open project have in common."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QFileDialog, QStackedWidget, QWidget

from inspector import photos
from inspector.gui.jobs import InTurn, Job, OnDone, T
from inspector.gui.state import ProjectState
from inspector.gui.widgets import dialogs
from inspector.gui.widgets.basics import column, hint
from inspector.gui.widgets.job_bar import JobBar
from inspector.storage.versions import Version
from inspector.support.errors import UnclearLabels, UnclearLabelSource
from inspector.support.progress import OnProgress

UNTRAINED = {
    False: "Nothing is trained yet.\n\nGo to the Train page, and add photos of good parts.",
    True: "This project is not trained yet.\n\nAsk an engineer to train it.",
}


class Page(QWidget):
    leads_to = Signal(str)  # the name of the page to show next

    for_operators = False
    needs_version = True

    def __init__(self, state: ProjectState, meter: bool = True) -> None:
        super().__init__()
        self.state, self.project = state, state.project
        self.operator = False
        self.job, self._changes = Job(self), InTurn(self)
        self.bar = JobBar(self.job, meter)
        self._untrained = hint("")
        self._body = QStackedWidget()
        self.job.running_changed.connect(self._keep_focus)
        self._changes.failed.connect(self.bar.complain)
        self._changes.failed.connect(state.reload)

    @property
    def active(self) -> Version | None:
        return self.state.now.active

    def lay_out(self, body: QWidget) -> None:
        self._body.addWidget(body)
        self._body.addWidget(self._untrained)
        self.setLayout(layout := column(self._body, self.bar, grow=self._body))
        layout.setContentsMargins(14, 12, 14, 4)

    def show_project(self, operator: bool) -> None:
        self.operator = operator
        self._untrained.setText(UNTRAINED[self.operator])
        self._body.setCurrentIndex(waiting := self.needs_version and self.active is None)
        if not waiting:
            self.refresh()

    def refresh(self) -> None:
        """Show the project as it is now."""
        raise NotImplementedError

    def receive(self, paths: list[str]) -> None:
        """Take files and folders that were chosen or dropped."""
        raise NotImplementedError

    def change(self, call: Callable[[], object]) -> None:
        """Make a change that is too quick for a progress bar."""
        self.bar.say("")
        self._changes.add(call, self.reload)

    def reload(self, _: object = None) -> None:
        """Show the project as it is after a change. It also serves as a job's `on_done`."""
        self.state.reload()

    def run_labelled(self, work: Callable[..., T], on_done: OnDone[T]) -> None:
        """Run work on labelled photos, and ask about any labels that are unclear.

        `work` takes `on_progress`, and the answers as `good` and `labels_in`.
        """

        def attempt(report: OnProgress) -> Callable[[], object]:
            """Return what the window does next."""
            try:
                return partial(on_done, work(on_progress=report))
            except UnclearLabels as unclear:
                return partial(ask, "good", partial(dialogs.ask_good, self, unclear))
            except UnclearLabelSource as unclear:
                return partial(ask, "labels_in", partial(dialogs.ask_label_source, self, unclear))

        def ask(name: str, question: Callable[[], object]) -> None:
            if (answer := question()) is not None:
                self.run_labelled(partial(work, **{name: answer}), on_done)

        self.job.run(attempt, lambda step: step())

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
        """Take the focus when a job starts. A disabled button would pass it to the next control."""
        if running and self.isVisible():
            self.setFocus()
