"""A holdout's scores: every photo as a dot in its bar, and a threshold that can be dragged."""

from typing import Any

import numpy as np
import pyqtgraph
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QWidget

from inspector.evaluation.histogram import Histogram
from inspector.evaluation.holdout import Holdout, Scored
from inspector.gui import theme
from inspector.gui.widgets.basics import column, keep_drawn, still_plot

KEY_STEPS = 200  # across the plot
ARROWS = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}


class Histograms(QWidget):
    """Plots the scores of good photos above the axis, and defective ones below."""

    moved = Signal(float)
    review_moved = Signal(float)
    clicked = Signal(object)  # a scored photo

    def __init__(self) -> None:
        super().__init__(focusPolicy=Qt.FocusPolicy.StrongFocus)
        self._holdout, self._range = Holdout([]), (0.0, 0.0)
        self.places = np.zeros((0, 2))  # of each photo's dot
        self.plot = still_plot()
        self.plot.setFocusProxy(self)
        self.plot.setLabels(bottom="Score (a typical good part scores 1)", left="Photos")
        self.plot.getAxis("left").tickStrings = lambda values, *_: [
            f"{abs(value):.0f}" if value == round(value) else "" for value in values
        ]
        legend = self.plot.addLegend(offset=(-10, 6))
        self._bars, self.dots = list[Any](), list[Any]()
        for name, colour, symbol in (("Good", theme.GOOD, "o"), ("Defective", theme.BAD, "d")):
            bars = pyqtgraph.BarGraphItem(x=[], height=[], width=0, brush=f"{colour}45", pen=None)
            dots = pyqtgraph.ScatterPlotItem(brush=colour, pen=None, symbol=symbol, size=9)
            dots.sigClicked.connect(self._click)
            for item, kept in ((bars, self._bars), (dots, self.dots)):
                self.plot.addItem(keep_drawn(item))
                kept.append(item)
            legend.addItem(dots, name)
        legend.setAcceptedMouseButtons(Qt.MouseButton.NoButton)
        self._ring = pyqtgraph.ScatterPlotItem(
            size=17, brush=None, pen=pyqtgraph.mkPen(theme.BLUE, width=2)
        )
        self.plot.addItem(self._ring)
        self.line = self._add_line(theme.BLUE, "◀ pass    reject ▶", 0.95, self.moved)
        self.review_line = self._add_line(
            theme.VIOLET, "◀ review    defect ▶", 0.05, self.review_moved
        )
        self.setLayout(column(self.plot))

    def show_holdout(self, holdout: Holdout, *lines: float) -> None:
        self._holdout, bins = holdout, Histogram.of(holdout.ranks, *lines)
        low, high = self._range = float(bins.edges[0]), float(bins.edges[-1])
        width = bins.edges[1] - low
        scores = np.array([p.score if p.judgeable else high for p in holdout.photos])
        scores = scores.clip(max=high - width / 2)
        good = np.array([photo.is_good for photo in holdout.photos], bool)
        self.places = np.c_[scores, scores]
        sides = zip(self._bars, self.dots, (bins.good, bins.defective), (1, -1), strict=True)
        for bars, dots, counts, sign in sides:
            bars.setOpts(x=bins.edges[1:] - width / 2, height=sign * counts, width=0.94 * width)
            members = np.flatnonzero(good == (sign > 0))
            members = members[scores[members].argsort(kind="stable")]
            below = np.repeat(counts.cumsum() - counts, counts)
            self.places[members, 1] = sign * (np.arange(len(members)) - below + 0.5)
            size = 9 if bins.tallest < 25 else 5
            dots.setData(*self.places[members].T, data=members, size=size)
        self.plot.setRange(xRange=(low, high), yRange=(-1.25 * bins.tallest, 1.3 * bins.tallest))
        for line in (self.line, self.review_line):
            line.setBounds((low, high))

    def show_lines(self, threshold: float, review: float | None) -> None:
        lines = [threshold] if review is None else [threshold, review]
        if min(lines) < self._range[0] or max(lines) > self._range[1]:
            self.show_holdout(self._holdout, *lines)
        self.line.setValue(threshold)
        self.review_line.setVisible(review is not None)
        self.review_line.setValue(review or threshold)

    def mark(self, scored: Scored | None) -> None:
        places = [n for n, other in enumerate(self._holdout.photos) if other is scored]
        self._ring.setData(*self.places[places].T)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if direction := ARROWS.get(Qt.Key(event.key())):
            fast = 8 if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else 1
            step = fast * max(0.001, (self._range[1] - self._range[0]) / KEY_STEPS)
            self.moved.emit(max(0, self.line.value() + direction * step))
        else:
            super().keyPressEvent(event)

    def _add_line(self, colour: str, text: str, height: float, signal: Any) -> Any:
        line = pyqtgraph.InfiniteLine(
            movable=True,
            pen=pyqtgraph.mkPen(colour, width=3),
            hoverPen=pyqtgraph.mkPen(colour, width=7),
            label=text,
            labelOpts={"position": height, "color": colour, "anchors": [(0.48, 0.5)] * 2},
        )
        line.setCursor(Qt.CursorShape.SizeHorCursor)
        line.sigDragged.connect(lambda: signal.emit(line.value()))
        self.plot.addItem(line)
        return line

    def _click(self, _: object, points: Any) -> None:
        self.clicked.emit(self._holdout.photos[points[0].data()])
