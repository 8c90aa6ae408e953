"""Error, kept variance and AUROC against the length of the code, with example reconstructions."""

from collections.abc import Sequence

import numpy as np
import pyqtgraph
from PySide6.QtWidgets import QWidget

from inspector.evaluation.codes import CodeLength, contact_sheet
from inspector.gui import theme
from inspector.gui.widgets.basics import column, label, row, still_plot
from inspector.gui.widgets.photo_view import PhotoView, Picture
from inspector.photos import Array

CAPTION = (
    "A good and a defective part, and their reconstructions at each length. A good code rebuilds "
    "the part, and not the defect."
)


class LengthCharts(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._plots, self.curves = [], []
        for name in ("Squared error × 1000", "Variance kept, %", "Holdout AUROC, %"):
            self._plots.append(plot := still_plot())
            plot.setLabels(left=name, bottom="Code length")
            plot.getAxis("left").enableAutoSIPrefix(False)
            pen = pyqtgraph.mkPen(theme.BLUE, width=2)
            self.curves.append(
                plot.plot(pen=pen, symbol="o", symbolSize=7, symbolBrush=theme.BLUE, symbolPen=None)
            )
        self.examples, plots = PhotoView("", "photo"), row(*self._plots, equal=True)
        self.setLayout(layout := column(plots, label(CAPTION, "quiet", wrap=True), self.examples))
        layout.setStretch(0, 1)
        layout.setStretch(2, 1)

    def show_points(self, examples: Sequence[Array], points: Sequence[CodeLength]) -> None:
        across = np.log2([point.length for point in points])
        figures = np.array([(p.error, p.kept_variance, p.auroc) for p in points], float)
        figures *= 1000, 100, 100
        for plot, curve, values in zip(self._plots, self.curves, figures.T, strict=True):
            plot.getAxis("bottom").setTicks(
                [[(x, str(p.length)) for x, p in zip(across, points, strict=True)]]
            )
            curve.setData(across[np.isfinite(values)], values[np.isfinite(values)])
        self.examples.show_picture(Picture.of(contact_sheet(examples, points)))
