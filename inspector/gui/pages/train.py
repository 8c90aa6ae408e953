"""Add photos of good parts, train on them, and see what was found."""

from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QCheckBox, QComboBox, QFileDialog, QStackedWidget

from inspector import wording
from inspector.gui import preferences, theme, worker
from inspector.gui.jobs import Latest
from inspector.gui.widgets.basics import boxed, button, column, label, row, side_by_side
from inspector.gui.widgets.charts import LossCurves
from inspector.gui.widgets.page import Page
from inspector.gui.widgets.photo_view import PhotoView, Picture
from inspector.gui.widgets.thumbnails import ThumbnailsModel, thumbnail_grid
from inspector.project import Project, Training
from inspector.settings import DETAILS, FEWEST_PHOTOS, Settings
from inspector.storage.album import Intake

DETAIL_NAMES = ("Usual detail", "Fine detail (slower)", "Finest detail (slowest)")
EMPTY = (
    "Drop photos of good parts here.\n\nAbout ten are enough to start; thirty or more work best."
)
NO_PREVIEW = "Once trained, the outline of the part that was found shows here."


class TrainPage(Page):
    def __init__(self, project: Project) -> None:
        super().__init__(project)
        self._trained = project.versions()
        self.grid = thumbnail_grid()
        self.thumbnails = ThumbnailsModel(self.grid)
        self.grid.setModel(self.thumbnails)
        self.grid.selectionModel().currentChanged.connect(self._preview)
        self._album = QStackedWidget()
        self._album.addWidget(boxed(column(label(EMPTY, "hint")), panel=True))
        self._album.addWidget(self.grid)
        self.count = label(role="heading")
        self.add = button("Add photos…", self.choose_photos)
        self.add_folder = button("Add folder…", self.choose_folder)
        self.remove = button("Remove", self._remove)

        self.view = PhotoView(NO_PREVIEW)
        self._previews = Latest(self)
        self._previews.done.connect(self._show_preview)
        self._previews.failed.connect(self.view.show_hint)
        self.losses = LossCurves()
        self.losses.setFixedHeight(170)
        self.losses.hide()

        self.train = button("Train", self._train, main=True)
        self.detail = QComboBox()
        self.detail.addItems(DETAIL_NAMES)
        self.whole_frame = QCheckBox("Whole frame")
        self.whole_frame.setToolTip(
            "Inspect everything in view, if the outline misses some of the part."
        )
        self.backbone = button("Offline weights…", self._choose_backbone)
        self.backbone.setToolTip(
            "On a PC without internet: the folder that holds model.safetensors."
        )
        self.versions = QComboBox(sizeAdjustPolicy=QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.versions.currentIndexChanged.connect(self._describe_version)
        self.activate = button("Use this version", self._activate)
        self.summary = label(wrap=True)
        self._version_box = boxed(
            column(row(self.versions, self.activate, None), self.summary), True
        )

        photos = column(row(self.count, None, self.add, self.add_folder, self.remove), self._album)
        controls = row(self.train, self.detail, self.whole_frame, None, self.backbone)
        right = column(controls, self.view, self.losses, self._version_box, grow=self.view)
        self.lay_out(side_by_side(photos, right, 0.5))
        self.job.progress.connect(self.losses.add)
        self.job.running_changed.connect(self._enable)
        self.job.done.connect(self._finish)
        if trained := self._trained:
            self.detail.setCurrentIndex(DETAILS.index(trained[-1].settings.detail))
            self.whole_frame.setChecked(trained[-1].settings.whole_frame)

    def refresh(self) -> None:
        self._trained, good = self.project.versions(), self.project.training_photos()
        self.thumbnails.show_photos(good, self._trained[-1].odd_photos if self._trained else ())
        self._album.setCurrentIndex(bool(good))
        self.count.setText(wording.count(len(good), "good photo"))
        self.versions.clear()
        self.versions.addItems(
            [f"Version {v.number}{' (in use)' * v.active}" for v in self._trained]
        )
        self.versions.setCurrentIndex(len(self._trained) - 1)
        self._version_box.setVisible(bool(self._trained))
        self.grid.setCurrentIndex(self.thumbnails.index(0))
        self._preview()
        self._enable()

    def receive(self, paths: list[str]) -> None:
        self.job.start(partial(self.project.add_photos, paths))

    def _enable(self) -> None:
        idle, count = not self.job.running, len(self.thumbnails.photos)
        for control in (self.add, self.add_folder, self.detail, self.whole_frame, self.backbone):
            control.setEnabled(idle)
        self.remove.setEnabled(idle and count > 0)
        self.train.setEnabled(idle and count >= FEWEST_PHOTOS)
        self.train.setText(
            "Train" if count >= FEWEST_PHOTOS else f"Train (needs {FEWEST_PHOTOS} photos)"
        )
        self._describe_version()

    def _describe_version(self) -> None:
        if self.versions.currentIndex() >= 0:
            version = self._trained[self.versions.currentIndex()]
            self.activate.setVisible(not version.active)
            self.activate.setEnabled(not self.job.running)
            lines = [wording.about_version(version), wording.about_threshold(version)]
            if odd := sum(photo.id in version.odd_photos for photo in self.thumbnails.photos):
                lines.append(
                    f"⚠ Unlike the rest: {wording.count(odd, 'photo')}. Check for defects."
                )
            self.summary.setText("\n".join(lines))

    def _preview(self) -> None:
        index, project, trained = self.grid.currentIndex(), self.project, bool(self._trained)
        file = self.thumbnails.photos[index.row()].file if index.isValid() else None

        def load() -> Picture | None:
            if file is None:
                return None
            return replace(Picture.of(file), part=project.examine(file).outline if trained else ())

        self._previews.ask(load)

    def _show_preview(self, picture: Picture | None) -> None:
        if picture:
            self.view.show_picture(picture)
        else:
            self.view.show_hint(NO_PREVIEW)

    def _train(self) -> None:
        detail = DETAILS[self.detail.currentIndex()]
        settings = Settings(detail=detail, whole_frame=self.whole_frame.isChecked())
        self.losses.clear()
        self.losses.show()
        work = partial(worker.train, self.project.folder, settings, preferences.backbone_folder())
        self.job.start(work, own_process=True)

    def _remove(self) -> None:
        ids = [self.thumbnails.photos[index.row()].id for index in self.grid.selectedIndexes()]
        if ids and self.confirm(
            f"Leave {wording.count(len(ids), 'photo')} out of future trainings?"
        ):
            self.job.start(lambda _: self.project.remove_photos(ids))

    def _activate(self) -> None:
        number = self._trained[self.versions.currentIndex()].number
        self.job.start(partial(self.project.activate, number))

    def _choose_backbone(self) -> None:
        folder = QFileDialog.getExistingDirectory(self, "Choose the folder with model.safetensors")
        preferences.remember_backbone_folder(folder)
        self.bar.say(
            f"The weights come from {folder}." if folder else "The weights are downloaded once."
        )

    def _finish(self, answer: Intake | Training | None) -> None:
        if isinstance(answer, Intake):
            self.bar.tell(answer)
        elif answer:
            then = "Go to Inspect" if answer.version.active else "Click “Use this version”"
            self.bar.say(
                f"Version {answer.version.number} is trained. {then} to judge photos with it.",
                theme.GOOD,
            )
        self.changed.emit()
