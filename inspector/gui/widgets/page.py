"""What the pages of an open project have in common."""

from PySide6.QtCore import Signal
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from inspector import photos
from inspector.gui.jobs import Job
from inspector.gui.widgets.basics import column
from inspector.gui.widgets.job_bar import JobBar
from inspector.project import Project


class Page(QWidget):
    changed = Signal()  # the page has changed the project

    def __init__(self, project: Project) -> None:
        super().__init__(acceptDrops=True)
        self.project = project
        self.job = Job(self)
        self.bar = JobBar(self.job)

    def lay_out(self, body: QWidget) -> None:
        self.setLayout(layout := column(body, self.bar, grow=body))
        layout.setContentsMargins(14, 14, 14, 10)

    def refresh(self) -> None:
        """Show the project as it is now."""
        raise NotImplementedError

    def receive(self, paths: list[str]) -> None:
        """Take files and folders that were chosen or dropped."""
        raise NotImplementedError

    def choose_photos(self) -> None:
        patterns = " ".join(f"*{suffix} *{suffix.upper()}" for suffix in photos.SUFFIXES)
        if paths := QFileDialog.getOpenFileNames(self, "Choose photos", "", f"Photos ({patterns})")[
            0
        ]:
            self.receive(paths)

    def choose_folder(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self, "Choose a folder of photos"):
            self.receive([folder])

    def confirm(self, question: str) -> bool:
        return (
            QMessageBox.question(self, "Are you sure?", question) == QMessageBox.StandardButton.Yes
        )

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if not self.job.running and any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self.receive([url.toLocalFile() for url in event.mimeData().urls() if url.isLocalFile()])
