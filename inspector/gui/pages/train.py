"""Add photos of good parts, train on them, and see what was found."""

from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QCheckBox, QComboBox, QFileDialog, QListView, QStackedWidget

from inspector import wording
from inspector.gui import preferences, worker
from inspector.gui.state import ProjectState
from inspector.gui.widgets.basics import boxed, button, column, hint, label, row, side_by_side
from inspector.gui.widgets.batch_list import BatchList
from inspector.gui.widgets.losses import LossCurves
from inspector.gui.widgets.page import Page
from inspector.gui.widgets.photo_view import PhotoView, Picture
from inspector.gui.widgets.thumbnails import Thumbnails, Tile
from inspector.project import Training
from inspector.settings import DETAILS, FEWEST_PHOTOS
from inspector.storage.dataset import ImportSummary, Photo

DETAIL_NAMES = ("Usual detail", "Fine detail (slower)", "Finest detail (slowest)")
EMPTY = (
    "Drop photos of good parts here.\n\nAbout ten are enough to start; thirty or more work best."
)
NO_PREVIEW = "After training, the outline of the part appears here."


class TrainPage(Page):
    needs_version = False

    def __init__(self, state: ProjectState) -> None:
        super().__init__(state)
        self.setAcceptDrops(True)
        self.grid, self.batches = Thumbnails(), BatchList()
        self.grid.setSelectionMode(QListView.SelectionMode.ExtendedSelection)
        self.grid.chosen.connect(self._preview)
        self.batches.included.connect(
            lambda *a: self.change(partial(self.project.include_batch, *a))
        )
        self.batches.renamed.connect(lambda *a: self.change(partial(self.project.rename_batch, *a)))
        self._photo_stack = QStackedWidget()
        self._photo_stack.addWidget(hint(EMPTY))
        self._photo_stack.addWidget(self.grid)
        self.count = label(role="heading")
        self.add = button("Add photos…", self.choose_photos, keys="Ctrl+O")
        self.add_folder = button("Add folder…", self.choose_folder, keys="Ctrl+Shift+O")
        self.remove = button("Remove", self._remove, keys="Del")

        self.view, self.losses = PhotoView(NO_PREVIEW, "outline"), LossCurves()
        self.view.take_keys()
        self.losses.setFixedHeight(170)
        self.losses.hide()
        self.train = button("Train", self._train, main=True, keys="Ctrl+Return")
        settings = self.state.now.settings
        self.detail = QComboBox()
        self.detail.addItems(DETAIL_NAMES)
        self.detail.setCurrentIndex(DETAILS.index(settings.detail))
        self.whole_frame = QCheckBox("Whole frame")
        self.whole_frame.setChecked(settings.whole_frame)
        self.whole_frame.setToolTip("Inspect everything in view, and look for no background.")
        self.from_scratch = QCheckBox("From scratch")
        self.from_scratch.setToolTip("Do not start from an earlier version. This takes longer.")
        self.backbone = button("Offline weights…", self._choose_backbone)
        self.backbone.setToolTip("On a PC without internet: the folder with model.safetensors.")
        self.latest, self.summary = label(role="heading"), label(wrap=True)
        self.compare = button("Compare and use…", lambda: self.leads_to.emit("Versions"))
        box = column(row(self.latest, None, self.compare), self.summary)
        self._version_box = boxed(box, panel=True)

        top = row(self.count, None, self.add, self.add_folder, self.remove)
        left = column(top, self.batches, self._photo_stack, grow=self._photo_stack)
        controls = row(
            self.train, self.detail, self.whole_frame, self.from_scratch, None, self.backbone
        )
        right = column(controls, self.view, self.losses, self._version_box, grow=self.view)
        self.lay_out(side_by_side("train", left, right, 0.5))
        self.setFocusProxy(self.grid)
        self.job.progress.connect(self.losses.add)
        self.job.running_changed.connect(self._enable)

    def refresh(self) -> None:
        latest, good = next(reversed(self.state.now.versions), None), self.state.now.training_photos
        odd = set(latest.odd_photos if latest else ()) & {photo.id for photo in good}
        self.grid.show_tiles(
            [Tile(p.id, f"⚠ {p.name}", p.read, "warning", p) for p in good if p.id in odd]
            + [Tile(p.id, p.name, p.read, "quiet", p) for p in good if p.id not in odd]
        )
        self.batches.show_batches(self.state.now.batches)
        self._photo_stack.setCurrentIndex(bool(good))
        self.count.setText(wording.count(len(good), "good photo"))
        self._version_box.setVisible(latest is not None)
        self.from_scratch.setVisible(latest is not None)
        if latest:
            self.latest.setText(
                f"Version {latest.number}, {'in use' if latest.active else 'not in use'}"
            )
            self.compare.setVisible(not latest.active)
            lines = [wording.about_version(latest), wording.about_threshold(latest)]
            if odd:
                lines.append(f"⚠ Unusual: {wording.count(len(odd), 'photo')}. Check for defects.")
            self.summary.setText("\n".join(lines))
        if self.grid.current is None and good:
            self.grid.choose(0)
        else:
            self._preview(self.grid.current)
        self._enable()

    def receive(self, paths: list[str]) -> None:
        self.run_labelled(partial(self.project.add_photos, paths), self._photos_added)

    def _enable(self) -> None:
        idle, count = not self.job.running, len(self.grid.tiles)
        for control in (self.add, self.add_folder, self.batches, self.backbone):
            control.setEnabled(idle)
        for setting in (self.detail, self.whole_frame, self.from_scratch):
            setting.setEnabled(idle)
        self.remove.setEnabled(idle and count > 0)
        self.train.setEnabled(idle and count >= FEWEST_PHOTOS)
        self.train.setText("Train" + f" (needs {FEWEST_PHOTOS} photos)" * (count < FEWEST_PHOTOS))

    def _preview(self, photo: Photo | None) -> None:
        if photo is None:
            return self.view.show_hint(NO_PREVIEW)
        project, latest = self.project, next(reversed(self.state.now.versions), None)

        def make() -> Picture:
            pixels = photo.read()
            return Picture.of(pixels, project.examine(pixels, latest.number) if latest else None)

        return self.view.load(make)

    def _train(self) -> None:
        detail, whole_frame = DETAILS[self.detail.currentIndex()], self.whole_frame.isChecked()
        settings = replace(self.state.now.settings, detail=detail, whole_frame=whole_frame)
        self.losses.clear()
        self.losses.show()
        choices = settings, self.from_scratch.isChecked(), preferences.backbone_folder()
        work = partial(worker.train, self.project.folder, self.project.user, *choices)
        self.job.run(work, self._trained, own_process=True)

    def _remove(self) -> None:
        ids = [photo.id for photo in self.grid.selected()]
        if ids and self.confirm(
            f"Leave {wording.count(len(ids), 'photo')} out of future trainings?"
        ):
            self.job.run(lambda _: self.project.remove_photos(ids), self.reload)

    def _choose_backbone(self) -> None:
        folder = QFileDialog.getExistingDirectory(self, "Choose the folder with model.safetensors")
        preferences.remember("backbone", folder)
        self.bar.say(
            f"The weights come from {folder}." if folder else "The weights are downloaded once."
        )

    def _photos_added(self, summary: ImportSummary) -> None:
        self.bar.tell(summary)
        self.reload()

    def _trained(self, training: Training) -> None:
        version = training.version
        then = "Go to Inspect to judge photos" if version.active else "Compare it before you use it"
        self.bar.say(f"Version {version.number} is trained. {then}.", "good")
        self.reload()
