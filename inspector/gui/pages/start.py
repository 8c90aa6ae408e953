"""The first page: make a project, open one, or try the demo."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFileDialog, QListWidget, QListWidgetItem, QWidget

from inspector import demo
from inspector.gui import preferences, worker
from inspector.gui.jobs import Job
from inspector.gui.widgets.basics import boxed, button, column, label, row
from inspector.gui.widgets.job_bar import JobBar
from inspector.project import Project

STEPS = (
    ("1  Train", "Add photos of good parts. Thirty or more work best."),
    ("2  Inspect", "Get a verdict and a heatmap for each new photo."),
    ("3  Threshold", "Use labelled photos to set how strict the app is."),
)


class StartPage(QWidget):
    opened = Signal(object, list)  # the project, and photos to inspect at once

    def __init__(self) -> None:
        super().__init__()
        self.job = Job(self)
        self.bar = JobBar(self.job)
        self.new = button("&New project…", self.choose_new, main=True)
        self.open = button("&Open project…", self.choose_existing)
        self.unpack = button("&Import…", self._import)
        self.demo = button("Try the &demo", self._build_demo)
        self.recent = QListWidget()
        self.recent.setFixedHeight(200)
        self.recent.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.recent.itemClicked.connect(self._open_recent)
        self.recent.itemActivated.connect(self._open_recent)
        self._recent_box = boxed(column(label("Recent projects", "heading"), self.recent))
        self._choices = boxed(
            layout := column(
                row(self.new, self.open, self.unpack, self.demo, None), self._recent_box
            )
        )
        layout.setSpacing(20)

        self.job.running_changed.connect(self._choices.setDisabled)

        steps = [
            boxed(column(label(name, "heading"), label(text, "quiet", wrap=True), None), panel=True)
            for name, text in STEPS
        ]
        motto = (
            "Learns what a good part looks like, and knows that a change of light is not a defect."
        )
        heading = column(label("Anomaly Inspector", "title"), label(motto, "quiet"))
        middle = boxed(layout := column(None, heading, row(*steps), self._choices, self.bar, None))
        layout.setSpacing(20)
        middle.setFixedWidth(700)
        self.setLayout(row(None, middle, None))
        self.refresh()

    def refresh(self) -> None:
        self.recent.clear()
        for folder in preferences.recent_projects():
            item = QListWidgetItem(f"{Path(folder).name}    ({Path(folder).parent})", self.recent)
            item.setData(Qt.ItemDataRole.UserRole, folder)
        self._recent_box.setVisible(self.recent.count() > 0)

    def show_mode(self, operator: bool) -> None:
        self.new.setVisible(not operator)
        self.unpack.setVisible(not operator)
        self.demo.setVisible(not operator)

    def choose_new(self) -> None:
        if folder := self._ask_new_folder("My product"):
            self._open(Project.create, folder)

    def _ask_new_folder(self, name: str) -> str:
        title, options = "Name a folder for the project", QFileDialog.Option.DontConfirmOverwrite
        return QFileDialog.getSaveFileName(self, title, str(Path.home() / name), options=options)[0]

    def choose_existing(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self, "Choose a project's folder"):
            self._open(Project, folder)

    def _open_recent(self, item: QListWidgetItem) -> None:
        if self.isVisible():  # some desktops report one click as both a click and an activation
            self._open(Project, item.data(Qt.ItemDataRole.UserRole))

    def _open(self, opener: Callable[[str], Project], folder: str) -> None:
        if not self.job.running:
            self.job.run(lambda _: opener(folder), self._pass_on)

    def _pass_on(self, project: Project) -> None:
        self.opened.emit(project, [])

    def _build_demo(self) -> None:
        work = partial(worker.build_demo, demo.usual_folder(), preferences.backbone_folder())
        self.job.run(work, self._open_demo, own_process=True)

    def _open_demo(self, folder: Path) -> None:
        self.job.run(lambda _: Project(folder), lambda p: self.opened.emit(p, [demo.samples(p)]))

    def _import(self) -> None:
        file = QFileDialog.getOpenFileName(self, "Choose an exported project", "", "ZIP (*.zip)")[0]
        if file and (folder := self._ask_new_folder(Path(file).stem)):
            self.job.run(partial(Project.import_from, file, folder), self._pass_on)
