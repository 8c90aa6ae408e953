"""A photo with its heatmap and outlines, to zoom and pan."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyqtgraph
from PySide6.QtCore import QRectF
from PySide6.QtGui import QMouseEvent, QPainter
from PySide6.QtWidgets import QStackedWidget

from inspector import overlay, photos
from inspector.detection.verdict import Result
from inspector.gui import theme
from inspector.gui.widgets.basics import boxed, column, label
from inspector.photos import Array, PathLike, Size

HEAT_SIDE = 900  # pixels; the residual has no finer detail to show


@dataclass(frozen=True)
class Picture:
    """Ready to draw. Making one is slow enough to belong in a job."""

    pixels: Array  # RGB bytes
    size: Size  # of the photo itself, in which the outlines are given
    part: Sequence[Array] = ()
    heat: Array | None = None  # RGBA bytes
    defects: Sequence[Array] = ()

    @classmethod
    def of(cls, path: PathLike, result: Result | None = None) -> "Picture":
        photo = photos.read(path)
        pixels, size = photos.for_display(photo)[..., ::-1].copy(), photos.size_of(photo)
        # The map of a photo that cannot be judged would mislead.
        if result is None or result.finding is None or result.verdict == "recapture":
            return cls(pixels, size)
        scale = min(1, HEAT_SIDE / max(size))
        residual_map = result.finding.heat.render((round(size[0] * scale), round(size[1] * scale)))
        defects = []
        if result.verdict == "defect":
            defects = [p / scale for p in overlay.defect_outlines(residual_map, result.threshold)]
        heat = overlay.colours(residual_map, result.threshold)
        return cls(pixels, size, result.finding.outline, heat, defects)


class PhotoView(QStackedWidget):
    def __init__(self, hint: str) -> None:
        super().__init__()
        self.picture: Picture | None = None
        self._hint = label(hint, "hint")
        self.box = pyqtgraph.ViewBox(lockAspect=True, invertY=True, enableMenu=False)
        canvas = pyqtgraph.GraphicsView()
        canvas.setCentralItem(self.box)
        canvas.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        canvas.setAcceptDrops(False)  # drops belong to the page
        self._photo = pyqtgraph.ImageItem(autoDownsample=True)
        self._heat = pyqtgraph.ImageItem()
        self._part = pyqtgraph.PlotCurveItem(pen=pyqtgraph.mkPen(theme.BLUE, width=1.5))
        self._defects = pyqtgraph.PlotCurveItem(pen=pyqtgraph.mkPen("white", width=2))
        for item in (self._photo, self._heat, self._part, self._defects):
            self.box.addItem(item)
        self.addWidget(boxed(column(self._hint), panel=True))
        self.addWidget(canvas)
        canvas.mouseDoubleClickEvent = self.mouseDoubleClickEvent

    def show_hint(self, text: str) -> None:
        self.picture = None
        self._hint.setText(text)
        self.setCurrentIndex(0)

    def show_picture(self, picture: Picture) -> None:
        """The zoom stays, so that one place can be compared across photos of one size."""
        same_size = self.picture is not None and self.picture.size == picture.size
        self.picture = picture
        self.setCurrentIndex(1)
        for item, pixels in ((self._photo, picture.pixels), (self._heat, picture.heat)):
            item.clear()
            if pixels is not None:
                item.setImage(pixels, levels=(0, 255), rect=QRectF(0, 0, *picture.size))
        for curve, polygons in ((self._part, picture.part), (self._defects, picture.defects)):
            gap = np.full((1, 2), np.nan)
            points = np.vstack([gap[:0], *(np.vstack([p, p[:1], gap]) for p in polygons)]) + 0.5
            curve.setData(*points.T, connect="finite")
        if not same_size:
            self.fit()

    def fit(self) -> None:
        if self.picture:
            self.box.setRange(QRectF(0, 0, *self.picture.size), padding=0.01)

    def show_heat(self, shown: bool) -> None:
        self._heat.setVisible(shown)
        self._defects.setVisible(shown)

    def show_part(self, shown: bool) -> None:
        self._part.setVisible(shown)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.fit()
