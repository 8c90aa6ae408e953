"""One inspected photo in any of its views, beside the nearest good photo or its reconstruction."""

from functools import partial

from PySide6.QtWidgets import QButtonGroup, QPushButton, QWidget

from inspector import photos
from inspector.detection.geometry import sample
from inspector.gui.state import ProjectState
from inspector.gui.widgets.basics import boxed, button, column, label, on_key, row
from inspector.gui.widgets.photo_view import Mode, PhotoView, Picture
from inspector.gui.widgets.verdict import Legend
from inspector.inspection.result import Result
from inspector.settings.models import STANDARD, rebuilds_pixels

MODES: tuple[Mode, ...] = ("overlay", "photo", "residual", "mask")


class Viewer(QWidget):
    def __init__(self, state: ProjectState, text: str) -> None:
        super().__init__()
        self._state = state
        self._result: Result | None = None
        self.view, self.beside = PhotoView(text), PhotoView("", "photo")
        self.view.take_keys()
        self.beside.follow(self.view)
        self.name, self.beside_name = label(role="quiet"), label(role="quiet")
        for caption in (self.name, self.beside_name):
            caption.setMinimumWidth(1)
        self._caption = ""
        self.beside.shown.connect(lambda: self.beside_name.setText(self._caption))
        self._right = boxed(column(self.beside_name, self.beside, grow=self.beside))
        self._right.hide()

        self.modes, group = {}, QButtonGroup(self)
        for mode in MODES:
            self.modes[mode] = made = button(mode.capitalize(), partial(self.view.show_mode, mode))
            made.setCheckable(True)
            made.setToolTip(f"Key {mode[0].upper()}")
            group.addButton(made)
            on_key(self, mode[0], made.click)
        self.modes["overlay"].setChecked(True)
        self.nearest = button("Nearest good", lambda: self._choose_beside(self.nearest))
        self.nearest.setCheckable(True)
        self.nearest.setToolTip("Key N. The most similar training photo, turned to match.")
        on_key(self, "N", self.nearest.click)

        self.rebuilt = button("Rebuilt", lambda: self._choose_beside(self.rebuilt), keys="B")
        self.rebuilt.setCheckable(True)
        self.rebuilt.setChecked(True)
        self.rebuilt.hide()

        left = boxed(column(self.name, self.view, grow=self.view))
        views = row(left, self._right, equal=True)
        tools = row(*self.modes.values(), self.nearest, self.rebuilt, None, Legend())
        tools.setSpacing(4)
        self.setLayout(column(views, tools, grow=views))

    def show_result(self, name: str, result: Result | None, picture: Picture | str) -> None:
        self._result = result if isinstance(picture, Picture) else None
        self.name.setText(name)
        if result and isinstance(picture, Picture):
            self.view.show_threshold(result.threshold)
            self.view.show_picture(picture)
        else:
            self.view.show_hint(str(picture))
        self._load_beside()

    def _choose_beside(self, chosen: QPushButton) -> None:
        for other in (self.nearest, self.rebuilt):
            other.setChecked(other is chosen and other.isChecked())
        self._load_beside()

    def _load_beside(self) -> None:
        result, project = self._result, self._state.project
        models = {version.number: version.settings.model for version in self._state.now.versions}
        on_pixels = result is not None and rebuilds_pixels(models.get(result.version, STANDARD))
        self.rebuilt.setVisible(on_pixels)
        nearest, rebuilt = self.nearest.isChecked(), on_pixels and self.rebuilt.isChecked()
        self._right.setVisible(nearest or rebuilt)
        if result is None or not (nearest or rebuilt):
            self.beside.show_hint("")
            self.beside_name.clear()
            return

        def make() -> Picture:
            photo, self._caption = result.photo(), "Reconstruction"
            if (
                not nearest
                and (picture := project.parts.models.reconstruction(photo, result.version))
                is not None
            ):
                return Picture.of(picture)
            found = project.nearest_good(photo, result.version)
            self._caption = f"Nearest good: {found.photo.name}"
            return Picture.of(
                sample(found.photo.read(), found.from_given, photos.size_of(photo), True)
            )

        self.beside.load(make)
