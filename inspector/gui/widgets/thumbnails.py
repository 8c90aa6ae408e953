"""A grid of small photos, which are read only when they come into view."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

from PySide6.QtCore import QAbstractListModel, QModelIndex, QPersistentModelIndex, QSize, Qt, QTimer
from PySide6.QtGui import QColor, QIcon, QImage, QPixmap
from PySide6.QtWidgets import QListView

from inspector import photos
from inspector.errors import InspectorError
from inspector.gui import theme
from inspector.gui.jobs import Job
from inspector.photos import Array
from inspector.progress import counting
from inspector.storage.album import Photo

SIDE = 104  # pixels
MOST_WANTED = 120  # older requests have scrolled out of view
ROOT = QModelIndex()


class ThumbnailsModel(QAbstractListModel):
    def __init__(self, view: QListView) -> None:
        super().__init__(view)
        self.photos: list[Photo] = []
        self.icons: dict[str, QIcon] = {}
        self._odd: Collection[str] = ()
        self._wanted: dict[str, Photo] = {}
        self._view = view
        blank = QPixmap(SIDE, SIDE)
        blank.fill(theme.RAISED)
        self._blank = QIcon(blank)
        self._job = Job(self)
        self._job.item.connect(self._arrive)
        self._job.done.connect(self._load)

    def show_photos(self, shown: Sequence[Photo], odd: Collection[str]) -> None:
        """The `odd` ones come first."""
        self.beginResetModel()
        self.photos, self._odd = sorted(shown, key=lambda photo: photo.id not in odd), odd
        self.endResetModel()

    def rowCount(self, parent: QModelIndex | QPersistentModelIndex = ROOT) -> int:
        return 0 if parent.isValid() else len(self.photos)

    def data(self, index: QModelIndex | QPersistentModelIndex, role: int = 0) -> Any:
        photo = self.photos[index.row()]
        if role == Qt.ItemDataRole.DisplayRole:
            return f"⚠ {photo.name}" if photo.id in self._odd else photo.name
        if role == Qt.ItemDataRole.ForegroundRole:
            return QColor(theme.WARNING if photo.id in self._odd else theme.QUIET)
        if role == Qt.ItemDataRole.DecorationRole:
            if photo.id not in self.icons:
                self._wanted[photo.id] = photo
                QTimer.singleShot(0, self, self._load)
            return self.icons.get(photo.id, self._blank)
        return None

    def _load(self) -> None:
        if self._wanted and not self._job.running:
            batch = [p for p in self._wanted.values() if p.id not in self.icons][-MOST_WANTED:]
            self._wanted.clear()
            self._job.start(lambda report: _read(counting(report, "", batch)))

    def _arrive(self, item: tuple[str, Array | None]) -> None:
        key, pixels = item
        self.icons[key] = self._blank
        if pixels is not None:
            width, height = photos.size_of(pixels)
            image = QImage(pixels.data, width, height, 3 * width, QImage.Format.Format_BGR888)
            self.icons[key] = QIcon(QPixmap.fromImage(image))
        self._view.viewport().update()


def _read(batch: Iterator[Photo]) -> Iterator[tuple[str, Array | None]]:
    for photo in batch:
        try:
            yield photo.id, photos.for_display(photo.read(), SIDE)
        except InspectorError:  # selecting the photo shows the cause
            yield photo.id, None


def thumbnail_grid() -> QListView:
    grid = QListView(viewMode=QListView.ViewMode.IconMode, uniformItemSizes=True)
    grid.setIconSize(QSize(SIDE, SIDE))
    grid.setGridSize(QSize(SIDE + 14, SIDE + 28))
    grid.setMovement(QListView.Movement.Static)
    grid.setResizeMode(QListView.ResizeMode.Adjust)
    grid.setSelectionMode(QListView.SelectionMode.ExtendedSelection)
    grid.setTextElideMode(Qt.TextElideMode.ElideMiddle)
    return grid
