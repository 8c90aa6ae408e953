"""The loss curves of a training, and the score histograms of a holdout."""

import numpy as np
import pyqtgraph
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from inspector.evaluation.holdout import GOOD, Holdout
from inspector.gui import theme
from inspector.gui.widgets.basics import column, still_plot
from inspector.progress import Progress

BINS = 48


class LossCurves(QWidget):
    """One curve for each network, and dots for the photos that are kept aside."""

    def __init__(self) -> None:
        super().__init__()
        self.curves: dict[str, pyqtgraph.PlotDataItem] = {}
        self._plot = still_plot()
        self._plot.setLogMode(y=True)
        self._plot.setLabels(bottom="Training done (%)", left="Loss")
        self._plot.getAxis("left").setStyle(showValues=False)
        self._plot.getAxis("left").enableAutoSIPrefix(False)
        self._plot.setXRange(0, 100)
        self._plot.addLegend(offset=(-6, 2), verSpacing=-6)
        self.setLayout(column(self._plot))

    def clear(self) -> None:
        self._plot.clear()
        self.curves.clear()

    def add(self, progress: Progress) -> None:
        for name, loss in (
            (progress.stage, progress.loss),
            ("Photos kept aside", progress.kept_aside_loss),
        ):
            if loss is not None:
                if name not in self.curves:
                    pen = pyqtgraph.mkPen(
                        (theme.BLUE, theme.GOOD, theme.WARNING)[len(self.curves) % 3], width=2
                    )
                    self.curves[name] = self._plot.plot(name=name, pen=pen)
                x, y = self.curves[name].getOriginalDataset()
                if x is None:
                    x = y = []
                self.curves[name].setData([*x, 100 * progress.fraction], [*y, loss])


class Histograms(QWidget):
    """Good photos above the axis, defective ones below, and the threshold as a line to drag."""

    dragged = Signal(float)

    def __init__(self) -> None:
        super().__init__()
        self.plot = still_plot()
        self.plot.setAcceptDrops(False)  # drops belong to the page
        self.plot.setLabels(bottom="Score (a typical good part scores 1)", left="Photos")
        self.plot.getAxis("left").tickStrings = lambda values, *_: [
            f"{abs(value):.0f}" if value == round(value) else "" for value in values
        ]
        self._bars = [
            pyqtgraph.BarGraphItem(x=[], height=[], width=0, brush=colour, pen=theme.PANEL)
            for colour in (theme.GOOD, theme.BAD)
        ]
        legend = self.plot.addLegend(offset=(-10, 6))
        for bars, name in zip(self._bars, ("Good (up)", "Defective (down)"), strict=True):
            self.plot.addItem(bars)
            legend.addItem(bars, name)
        self.line = pyqtgraph.InfiniteLine(
            movable=True,
            pen=pyqtgraph.mkPen("white", width=3),
            hoverPen=pyqtgraph.mkPen(theme.BLUE, width=7),
            label="◀ pass    reject ▶",
            labelOpts={"position": 0.96, "color": theme.TEXT, "anchors": [(0.47, 0.5)] * 2},
        )
        self.line.sigDragged.connect(lambda line: self.dragged.emit(line.value()))
        self.plot.addItem(self.line)
        self.setLayout(column(self.plot))

    def show_holdout(self, holdout: Holdout, threshold: float) -> None:
        judged = [photo for photo in holdout.photos if photo.judgeable]
        scores = np.array([photo.score for photo in judged])
        good = np.array([photo.label == GOOD for photo in judged], bool)
        # A few huge scores would squeeze the rest together, so they gather in the last bar.
        high = min(scores.max(initial=threshold), 4 * np.median([*scores, threshold]))
        low, high = 0.9 * scores.min(initial=threshold), 1.05 * max(high, threshold, 1)
        edges, tallest = np.linspace(low, high, BINS + 1), 1
        for bars, side, sign in zip(self._bars, (good, ~good), (1, -1), strict=True):
            counts = np.histogram(scores[side].clip(low, high), edges)[0]
            bars.setOpts(x=(edges[1:] + edges[:-1]) / 2, height=sign * counts, width=edges[1] - low)
            tallest = max(tallest, counts.max())
        self.plot.setRange(xRange=(low, high), yRange=(-1.1 * tallest, 1.25 * tallest))
        self.line.setBounds((low, high))
