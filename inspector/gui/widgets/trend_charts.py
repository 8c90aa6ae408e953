"""Control charts of the history, and the places on the part where defects occur."""

import cv2
import numpy as np
import pyqtgraph
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from inspector import photos, wording
from inspector.evaluation.trends import Chart, Trends
from inspector.gui import theme
from inspector.gui.widgets.basics import column, label, row, set_tone, still_plot
from inspector.gui.widgets.photo_view import PhotoView, Picture
from inspector.photos import Array
from inspector.reports import overlay

SPREAD = 0.025  # of the part's long side, around each defect


def places_on(part: Array, trends: Trends) -> Picture:
    """Return the aligned part, coloured by the number of defects at each place."""
    (width, height), (x, y) = photos.size_of(part), np.reshape(trends.places, (-1, 2)).T
    counts = np.histogram2d(y, x, (height, width), ((0, 1), (0, 1)))[0].astype(np.float32)
    density = cv2.GaussianBlur(counts, (0, 0), SPREAD * max(width, height))
    shares = np.sqrt(density / (density.max() + 1e-12))
    on_scale = 0.9 * overlay.NO_COLOUR_BELOW + shares * (
        overlay.HOTTEST - 0.9 * overlay.NO_COLOUR_BELOW
    )
    return Picture.of(overlay.laid_over(part, on_scale, 1))


class ControlChart(QWidget):
    def __init__(self, name: str, scale: float) -> None:
        super().__init__()
        self._scale, self.plot = scale, still_plot()
        self.plot.setAxisItems({"bottom": pyqtgraph.DateAxisItem()})
        self.plot.setLabels(left=name)
        self.plot.getAxis("left").setWidth(56)
        self.plot.getAxis("left").enableAutoSIPrefix(False)
        self.curve = self.plot.plot(pen=theme.BLUE)  # a wider zigzag is slow to draw
        self.beyond = self.plot.plot(pen=None, symbol="x", symbolBrush=theme.BAD, symbolPen=None)
        styles = Qt.PenStyle.DotLine, Qt.PenStyle.DashLine, Qt.PenStyle.DashLine
        self._limits = [self.plot.plot(pen=pyqtgraph.mkPen(theme.INK, style=s)) for s in styles]
        self.setLayout(column(self.plot))

    def show_chart(self, chart: Chart | None) -> None:
        for item in (self.curve, self.beyond, *self._limits):
            item.setData([], [])
        if chart:
            times, values = np.array(chart.times), self._scale * np.array(chart.values)
            self.curve.setData(times, values)
            self.beyond.setData(times[chart.beyond], values[chart.beyond])
            for line, level in zip(
                self._limits, (chart.centre, chart.low, chart.high), strict=True
            ):
                line.setData(times[[0, -1]], [self._scale * level] * 2)


class TrendCharts(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.passing, self.score = ControlChart("Yield %", 100), ControlChart("Score of passes", 1)
        self.shifted, self.places = ControlChart("Shifted %", 100), PhotoView("", "photo")
        self.about, self.alarms = label(role="quiet", wrap=True), label(wrap=True)
        self.about_places = label(wrap=True)
        set_tone(self.alarms, "warning")
        charts = column(self.passing, self.score, self.shifted, self.about)
        side = column(
            self.alarms,
            label("Where defects occur", "heading"),
            self.about_places,
            self.places,
            grow=self.places,
        )
        self.setLayout(layout := row(charts, side))
        layout.setStretch(0, 2)
        layout.setStretch(1, 1)

    def show_trends(self, trends: Trends, alarms: list[str], places: Picture) -> None:
        for name in ("passing", "score", "shifted"):
            getattr(self, name).show_chart(getattr(trends, name))
        self.about.setText(wording.about_trends(trends))
        self.alarms.setText("\n".join(f"⚠ {alarm}" for alarm in alarms))
        self.alarms.setVisible(bool(alarms))
        self.about_places.setText(wording.about_places(trends))
        self.places.show_picture(places)
