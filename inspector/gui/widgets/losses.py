"""The loss curves of a training."""

import pyqtgraph
from PySide6.QtWidgets import QWidget

from inspector.gui import theme
from inspector.gui.widgets.basics import column, still_plot
from inspector.support.progress import Progress


class LossCurves(QWidget):
    """Plots one curve for each network, and one for the validation photos."""

    def __init__(self) -> None:
        super().__init__()
        self.curves: dict[str, pyqtgraph.PlotDataItem] = {}
        self._plot = still_plot()
        self._plot.setLogMode(y=True)
        self._plot.setLabels(bottom="Training done (%)", left="Loss")
        self._plot.getAxis("left").setStyle(showValues=False)
        self._plot.getAxis("left").enableAutoSIPrefix(False)
        self._plot.setXRange(0, 100)
        self._plot.addLegend(offset=(6, -2), verSpacing=-6)
        self.setLayout(column(self._plot))

    def clear(self) -> None:
        self._plot.clear()
        self.curves.clear()

    def add(self, progress: Progress) -> None:
        for name, loss in (
            (progress.stage, progress.loss),
            ("Validation photos", progress.validation_loss),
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
