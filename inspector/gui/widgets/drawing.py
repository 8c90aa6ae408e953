"""Draws one polygon on a photo: drag to draw a box, then move its corners or add more."""

from typing import Any

import pyqtgraph
from PySide6.QtCore import QObject, QPointF, QRectF, Qt, Signal

from inspector.gui.widgets.photo_view import PhotoView


class Pencil(QObject):
    changed = Signal()

    def __init__(self, view: PhotoView) -> None:
        super().__init__(view)
        self._view, self._colour = view, ""  # the colour is set only while drawing
        self._shape: Any = None
        self._pan = view.box.mouseDragEvent
        view.box.mouseDragEvent = self._drag

    @property
    def points(self) -> list[tuple[float, float]]:
        """Return the corners in the photo's pixels. The list is empty until a box is drawn."""
        if self._shape is None:
            return []
        corners = (self._shape.mapToParent(p) for _, p in self._shape.getLocalHandlePositions())
        return [(corner.x() - 0.5, corner.y() - 0.5) for corner in corners]

    def begin(self, colour: str) -> None:
        self.end()
        self._colour = colour
        self._view.canvas.setCursor(Qt.CursorShape.CrossCursor)

    def end(self) -> None:
        self._remove()
        self._colour = ""
        self._view.canvas.unsetCursor()

    def _remove(self) -> None:
        if self._shape is not None:
            self._view.box.removeItem(self._shape)
            self._shape = None

    def _drag(self, event: Any, axis: int | None = None) -> None:
        if not self._colour or event.button() != Qt.MouseButton.LeftButton:
            return self._pan(event, axis)
        event.accept()
        ends: list[QPointF] = [
            self._view.box.mapToView(p) for p in (event.buttonDownPos(), event.pos())
        ]
        box = QRectF(*ends).normalized()
        self._remove()
        corners = [box.topLeft(), box.topRight(), box.bottomRight(), box.bottomLeft()]
        pen = pyqtgraph.mkPen(self._colour, width=2)
        self._shape = pyqtgraph.PolyLineROI(corners, closed=True, pen=pen, handlePen=pen)
        self._view.box.addItem(self._shape, ignoreBounds=True)
        return self.changed.emit()
