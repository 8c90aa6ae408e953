"""A photo with its heatmap and outlines, to zoom and pan."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

import cv2
import numpy as np
import pyqtgraph
from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter
from PySide6.QtWidgets import QStackedWidget

from inspector import photos
from inspector.detection.detector import Finding
from inspector.detection.geometry import apply, fill, rescale
from inspector.gui import theme
from inspector.gui.jobs import Latest
from inspector.gui.widgets.basics import hint, on_key
from inspector.photos import Array, Size
from inspector.reports import overlay

HEAT_SIDE = 512  # pixels; the residual has no finer detail to show
SMALLEST_COPY = 256  # pixels
ZOOM_STEP, PAN_STEP = 1.4, 0.15
ARROWS = {"Left": (-1, 0), "Right": (1, 0), "Up": (0, -1), "Down": (0, 1)}

Mode = Literal["overlay", "photo", "residual", "mask", "outline"]


@dataclass(frozen=True)
class Picture:
    """A photo and its heatmap, ready to draw. It is slow to make, so make it in a job."""

    copies: list[Array]  # RGB bytes, each half the size of the one before
    size: Size  # of the photo itself, in which the outlines are given
    finding: Finding | None = None
    residual: Array | None = None

    @classmethod
    def of(cls, photo: Array, finding: Finding | None = None) -> "Picture":
        size = photos.size_of(photo)
        copies = [cv2.cvtColor(photos.for_display(photo), cv2.COLOR_BGR2RGB)]
        while (side := max(copies[-1].shape) // 2) >= SMALLEST_COPY:
            copies.append(photos.for_display(copies[-1], side))
        if finding is None or finding.recapture_reason:  # the map of such a photo would mislead
            return cls(copies, size, finding)
        return cls(copies, size, finding, finding.heatmap.render(photos.limited(size, HEAT_SIDE)))

    def at_width(self, width: float) -> Array:
        """Return the smallest copy that is at least `width` screen pixels wide, or the largest."""
        return next((c for c in self.copies[::-1] if c.shape[1] >= width), self.copies[0])


class Polygons(pyqtgraph.PlotCurveItem):  # type: ignore[misc]
    def __init__(self, colour: str, width: float, dashed: bool = False) -> None:
        style = Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine
        super().__init__(pen=pyqtgraph.mkPen(colour, width=width, style=style))
        self.polygons: Sequence[Array] = ()

    def show_polygons(self, polygons: Sequence[Array]) -> None:
        self.polygons, gap = polygons, np.full((1, 2), np.nan)
        points = np.vstack([gap[:0], *(np.vstack([p, p[:1], gap]) for p in polygons)]) + 0.5
        self.setData(*points.T, connect="finite")


class PhotoView(QStackedWidget):
    shown = Signal()

    def __init__(self, text: str, mode: Mode = "overlay") -> None:
        super().__init__()
        self.picture: Picture | None = None
        self.mode, self._threshold = mode, 1.0
        self.hint = hint(text)
        self.box = pyqtgraph.ViewBox(lockAspect=True, invertY=True, enableMenu=False)
        self.canvas = canvas = pyqtgraph.GraphicsView()
        canvas.setCentralItem(self.box)
        canvas.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        canvas.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        canvas.setAcceptDrops(False)  # drops belong to the page
        canvas.mouseDoubleClickEvent = self.mouseDoubleClickEvent
        # pyqtgraph's own downsampling freezes the window for half a second on a large photo.
        self.photo, self.layer = pyqtgraph.ImageItem(), pyqtgraph.ImageItem()
        self.box.sigTransformChanged.connect(self._draw_photo)
        self.part, self.defects = Polygons(theme.BLUE, 2), Polygons("white", 2)
        self.ignored = Polygons(theme.VIOLET, 2, dashed=True)
        for item in (self.photo, self.layer, self.part, self.ignored, self.defects):
            self.box.addItem(item)
        self.addWidget(self.hint)
        self.addWidget(canvas)
        self._loader = Latest(self)
        self._loader.failed.connect(self._arrive)

    def load(self, make: Callable[[], Picture | str]) -> None:
        """Show what a job makes: a picture, or a sentence in its place."""
        self._loader.ask(make, self._arrive)

    def show_hint(self, text: str) -> None:
        self._loader.forget()
        self.picture = None
        self.hint.setText(text)
        self.setCurrentIndex(0)

    def show_picture(self, picture: Picture) -> None:
        """Show a picture. The zoom stays for photos of one size, so one place can be compared."""
        same_size = self.picture is not None and self.picture.size == picture.size
        self.picture = picture
        self.setCurrentIndex(1)
        self._draw_photo()
        self._draw()
        if not same_size:
            self.fit()
        self.shown.emit()

    def show_threshold(self, threshold: float) -> None:
        self._threshold = threshold
        self._draw()

    def show_mode(self, mode: Mode) -> None:
        self.mode = mode
        self._draw()

    def fit(self) -> None:
        if self.picture:
            self.box.setRange(QRectF(0, 0, *self.picture.size), padding=0.01)

    def follow(self, other: "PhotoView") -> None:
        """Zoom and pan together with another view, both ways."""
        busy: list[Any] = []

        def copy(source: Any, target: Any) -> None:
            if not busy and self.picture and other.picture and self.isVisible():
                busy.append(source)
                target.setRange(source.targetRect(), padding=0)
                busy.clear()

        other.box.sigRangeChanged.connect(lambda: copy(other.box, self.box))
        self.shown.connect(lambda: copy(other.box, self.box))
        self.box.sigRangeChangedManually.connect(lambda: copy(self.box, other.box))

    def take_keys(self) -> None:
        """Bind the zoom and pan keys to this view. Only one view on a page may do this."""
        on_key(self, ("+", "="), lambda: self.box.scaleBy((1 / ZOOM_STEP,) * 2))
        on_key(self, "-", lambda: self.box.scaleBy((ZOOM_STEP,) * 2))
        on_key(self, "F", self.fit)
        for key, (x, y) in ARROWS.items():
            on_key(self, f"Ctrl+{key}", partial(self._pan, x, y))

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.fit()

    def _pan(self, x: int, y: int) -> None:
        step = PAN_STEP * self.box.viewRect().height()
        self.box.translateBy((x * step, y * step))

    def _arrive(self, answer: Picture | str) -> None:
        self.show_hint(answer) if isinstance(answer, str) else self.show_picture(answer)

    def _draw_photo(self) -> None:
        if picture := self.picture:
            zoom = self.box.width() * self.devicePixelRatio() / self.box.viewRect().width()
            rect = QRectF(0, 0, *picture.size)
            self.photo.setImage(picture.at_width(zoom * rect.width()), autoLevels=False, rect=rect)

    def _draw(self) -> None:
        if (picture := self.picture) is None:
            return
        finding, layer, defects = picture.finding, None, []
        if finding and self.mode == "mask":
            layer = _veil(finding.outline, picture.size)
        elif finding and picture.residual is not None and self.mode in ("overlay", "residual"):
            layer = overlay.colours(picture.residual, self._threshold)
            if self.mode == "residual":
                layer[..., 3] = 255
            if finding.score > self._threshold:
                to_photo = rescale(photos.size_of(layer), picture.size)
                outlines = overlay.defect_outlines(picture.residual, self._threshold)
                defects = [apply(to_photo, polygon) for polygon in outlines]
        self.layer.setVisible(layer is not None)
        if layer is not None:
            self.layer.setImage(layer, levels=None, autoLevels=False)
            self.layer.setRect(QRectF(0, 0, *picture.size))
        self.defects.show_polygons(defects)
        self.part.show_polygons(
            finding.outline if finding and self.mode in ("mask", "outline") else ()
        )
        self.ignored.show_polygons(finding.ignored if finding and self.mode != "photo" else ())


def _veil(outline: Sequence[Array], size: Size) -> Array:
    """Return RGBA bytes that tint everything except the part."""
    small = photos.limited(size, HEAT_SIDE)
    inside = np.zeros(small[::-1], np.uint8)
    for polygon in outline:  # a polygon within another is a hole
        inside ^= fill(np.zeros_like(inside), [apply(rescale(size, small), polygon)], 1)
    return cv2.merge(
        [np.full_like(inside, level) for level in (30, 50, 100)] + [200 * (1 - inside)]
    )
