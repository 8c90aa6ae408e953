"""Confirming or overruling verdicts: one photo by a key, or a shifted batch at once."""

from collections.abc import Mapping
from datetime import date
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QComboBox, QLineEdit, QWidget

from inspector import wording
from inspector.evaluation.labels import DEFECTIVE, GOOD
from inspector.evaluation.persistent_shift import PersistentShift
from inspector.gui.widgets.basics import button, column, label, next_item, on_key, row
from inspector.gui.widgets.dialogs import Dialog
from inspector.gui.widgets.photo_view import PhotoView, Picture
from inspector.gui.widgets.thumbnails import Thumbnails, Tile
from inspector.photos import FileReference
from inspector.project.reviews import Queue

QUEUES: dict[str, Queue | None] = {
    "Do not use it": None,
    "Add to the holdout": "holdout",
    "Add to training if good": "training",
}


class ReviewBar(QWidget):
    said = Signal(str, object)  # the label, and the queue

    def __init__(self, narrow: bool = False) -> None:
        super().__init__()
        self.good = button("G  Good", lambda: self._say(GOOD))
        self.defective = button(
            "D  Defective", lambda: self._say(self.kind.text().strip() or DEFECTIVE)
        )
        self.kind = QLineEdit(placeholderText="Kind of defect", maxLength=60)
        self.kind.setMaximumWidth(150)
        self.kind.returnPressed.connect(self.kind.clearFocus)
        on_key(self, "K", self.kind.setFocus)
        self.queue = QComboBox()
        self.queue.addItems(list(QUEUES))
        self.queue.setToolTip("Key Q")
        saying = row(label("This part is", "quiet"), self.good, self.defective, self.kind, None)
        then = row(label("Use the photo", "quiet"), self.queue, grow=self.queue)
        self.setLayout(column(saying, then) if narrow else row(saying, then, grow=saying))
        on_key(self, "G", self.good.click)
        on_key(self, "D", self.defective.click)
        on_key(self, "Q", lambda: next_item(self.queue))
        for control in (self.good, self.defective, self.queue):
            control.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.allow(False)

    def allow(self, allowed: bool) -> None:
        self.good.setEnabled(allowed)
        self.defective.setEnabled(allowed)

    def _say(self, word: str) -> None:
        queue = QUEUES[self.queue.currentText()]
        self.said.emit(word, None if queue == "training" and word != GOOD else queue)


class ShiftDialog(Dialog):
    """Asks which photos of a persistent shift show good parts.

    Nothing is ticked at first, so that only photos that a person has confirmed go into training.
    """

    def __init__(
        self, parent: QWidget, shift: PersistentShift, files: Mapping[int, FileReference | None]
    ) -> None:
        self.photos, view = Thumbnails(112, 2, ticks=True), PhotoView("Click a photo to see it.")
        self.name = QLineEdit(f"New {shift.cause} {date.today()}", maxLength=100)
        self.passed = button("Tick those that passed", self._tick_passed)
        self.passed.setAutoDefault(False)
        text = (
            f"{wording.about_persistent_shift(shift)} If something is broken, repair it. If the "
            "new conditions will stay, tick the parts that you know are good. The next training "
            "learns from them."
        )
        middle = row(self.photos, view, equal=True)
        bottom = row(self.passed, None, label("Batch"), self.name, grow=self.name)
        super().__init__(
            parent, "A persistent shift", label(text, wrap=True), middle, bottom, grow=middle
        )
        self.resize(1040, 640)
        self._passed = {row["id"] for row in shift.rows if row["verdict"] == "pass"}
        self.photos.show_tiles(
            [
                Tile(
                    r["id"],
                    f"{Path(r['path']).name}\n{r['verdict']}",
                    file.read,
                    subject=file,
                )
                for r in shift.rows
                if (file := files[r["id"]])
            ]
        )

        def show(file: FileReference) -> None:
            view.load(lambda: Picture.of(file.read()))

        self.photos.chosen.connect(show)
        self.photos.source.dataChanged.connect(self._count)
        self._count()

    @property
    def confirmed(self) -> list[int]:
        return [tile.key for tile in self.photos.tiles if tile.key in self.photos.source.ticked]  # type: ignore[misc]

    def _tick_passed(self) -> None:
        self.photos.source.ticked |= self._passed
        self.photos.viewport().update()
        self._count()

    def _count(self) -> None:
        self.ok.setText(f"Confirm {len(self.confirmed)} as good")
        self.ok.setEnabled(bool(self.confirmed))
