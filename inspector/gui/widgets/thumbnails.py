"""A grid of small photos, which are read only when they come into view."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from PySide6.QtCore import (
    QAbstractListModel,
    QSize,
    Qt,
    QTimer,
    Signal,
)
from PySide6.QtGui import QIcon, QImage, QPainter, QPaintEvent, QPixmap
from PySide6.QtWidgets import QListView

from inspector import photos
from inspector.gui import theme
from inspector.gui.jobs import Job
from inspector.gui.widgets.basics import ROOT, Index
from inspector.photos import Array
from inspector.support.errors import InspectorError
from inspector.support.progress import with_progress

MOST_WANTED = 120  # older requests have scrolled out of view
MOST_KEPT = 1000


@dataclass(frozen=True)
class Tile:
    key: Hashable
    caption: str
    read: Callable[[], Array] = field(compare=False)
    tone: theme.Tone = "quiet"
    subject: Any = field(default=None, compare=False)  # whatever the page wants back


class Thumbnails(QListView):
    chosen = Signal(object)  # the subject of the tile that has become the current one

    def __init__(self, side: int = 104, lines: int = 1, ticks: bool = False) -> None:
        """Make a grid whose captions have `lines` lines. With `ticks`, each tile has a tick box."""
        super().__init__(viewMode=QListView.ViewMode.IconMode, uniformItemSizes=True)
        self.setIconSize(QSize(side, side))
        self.setGridSize(
            QSize(side + 16 + 20 * ticks, side + 12 + lines * self.fontMetrics().height())
        )
        self.setMovement(QListView.Movement.Static)
        self.setResizeMode(QListView.ResizeMode.Adjust)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.source = _Tiles(self, ticks)
        self.setModel(self.source)
        self.selectionModel().currentChanged.connect(self._announce)

    @property
    def tiles(self) -> list[Tile]:
        return self.source.tiles

    @property
    def current(self) -> Any:
        index = self.currentIndex()
        return self.tiles[index.row()].subject if index.isValid() else None

    def selected(self) -> list[Any]:
        return [self.tiles[index.row()].subject for index in self.selectedIndexes()]

    def show_tiles(self, tiles: Sequence[Tile]) -> None:
        """Show these tiles. The current tile stays current if it is among them."""
        if list(tiles) == self.tiles:
            return
        index = self.currentIndex()
        key = self.tiles[index.row()].key if index.isValid() else None
        self.source.beginResetModel()
        self.source.tiles = list(tiles)
        self.source.endResetModel()
        self.blockSignals(True)
        self.choose(next((row for row, tile in enumerate(tiles) if tile.key == key), -1))
        self.blockSignals(False)

    def choose(self, row: int) -> None:
        self.setCurrentIndex(self.source.index(row))

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self.tiles:
            with QPainter(self.viewport()) as painter:
                painter.setPen(theme.now.quiet)
                painter.drawText(self.viewport().rect(), Qt.AlignmentFlag.AlignCenter, "No photos")

    def _announce(self) -> None:
        if self.currentIndex().isValid():
            self.chosen.emit(self.current)


class _Tiles(QAbstractListModel):
    def __init__(self, view: Thumbnails, ticks: bool) -> None:
        super().__init__(view)
        self.tiles: list[Tile] = []
        self.ticked: set[Hashable] = set()
        self.icons: dict[Hashable, QIcon] = {}
        self._wanted: dict[Hashable, Tile] = {}
        self._view, self._ticks = view, ticks
        blank = QPixmap(view.iconSize())
        blank.fill("#30808b9b")
        self._blank = QIcon(blank)
        self._job = Job(self)

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.tiles)

    def flags(self, index: Index) -> Qt.ItemFlag:
        flags = super().flags(index)
        return flags | Qt.ItemFlag.ItemIsUserCheckable if self._ticks else flags

    def data(self, index: Index, role: int = 0) -> Any:
        tile = self.tiles[index.row()]
        match role:
            case Qt.ItemDataRole.DisplayRole:
                return tile.caption
            case Qt.ItemDataRole.ForegroundRole:
                return theme.colour(tile.tone)
            case Qt.ItemDataRole.SizeHintRole:
                return self._view.gridSize() - QSize(4, 4)
            case Qt.ItemDataRole.CheckStateRole if self._ticks:
                return Qt.CheckState.Checked if tile.key in self.ticked else Qt.CheckState.Unchecked
            case Qt.ItemDataRole.DecorationRole:
                if tile.key not in self.icons:
                    if not self._wanted:
                        QTimer.singleShot(0, self, self._load)
                    self._wanted[tile.key] = tile
                return self.icons.get(tile.key, self._blank)
        return None

    def setData(self, index: Index, value: Any, role: int = 0) -> bool:
        self.ticked ^= {self.tiles[index.row()].key}
        self.dataChanged.emit(index, index)
        return True

    def _load(self) -> None:
        if self._wanted and not self._job.running:
            batch = [t for t in self._wanted.values() if t.key not in self.icons][-MOST_WANTED:]
            side = round(self._view.iconSize().width() * self._view.devicePixelRatio())
            self._wanted.clear()
            self._job.stream(
                lambda report: _read(with_progress(report, "", batch), side),
                self._arrive,
                lambda _: self._load(),
            )

    def _arrive(self, item: tuple[Hashable, Array | None]) -> None:
        key, pixels = item
        self.icons[key] = self._blank
        if pixels is not None:
            width, height = photos.size_of(pixels)
            image = QImage(pixels.data, width, height, 3 * width, QImage.Format.Format_BGR888)
            self.icons[key] = icon = QIcon(picture := QPixmap.fromImage(image))
            icon.addPixmap(picture, QIcon.Mode.Selected)  # a tint would change its colours
        if len(self.icons) > MOST_KEPT:
            del self.icons[next(iter(self.icons))]
        self._view.viewport().update()


def _read(batch: Iterator[Tile], side: int) -> Iterator[tuple[Hashable, Array | None]]:
    for tile in batch:
        try:
            yield tile.key, photos.for_display(tile.read(), side)
        except InspectorError:  # choosing the photo shows the cause
            yield tile.key, None
