"""What a threshold does to a holdout: the counts, the curves, and what they prove."""

import numpy as np
import pyqtgraph
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QDoubleSpinBox, QWidget

from inspector import wording
from inspector.evaluation.holdout import Holdout, Report
from inspector.gui import theme
from inspector.gui.widgets.basics import (
    TextTable,
    boxed,
    column,
    keep_drawn,
    label,
    row,
    still_plot,
)

MOST_POINTS = 400  # of a curve


class Tiles(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.escapes, self.false_rejects, self.rates = (label(role="figure") for _ in range(3))
        self.notes = [label(role="quiet") for _ in range(3)]
        names = (
            "Escapes: defects that pass",
            "False rejects: good parts rejected",
            "Precision / recall",
        )
        figures, tiles = (self.escapes, self.false_rejects, self.rates), []
        for name, figure, note in zip(names, figures, self.notes, strict=True):
            tiles.append(boxed(layout := column(label(name), figure, note), panel=True))
            layout.setSpacing(0)
            tiles[-1].setMinimumWidth(1)  # so that changing text never moves the plot
        self.setLayout(row(*tiles, equal=True))

    def show_report(self, report: Report) -> None:
        self.escapes.setText(wording.fraction(report.escape_rate))
        self.false_rejects.setText(wording.fraction(report.false_reject_rate))
        self.rates.setText(
            " / ".join(wording.percent(r) for r in (report.precision, report.recall))
        )
        self.notes[0].setText(wording.interval(report.escape_rate))
        self.notes[1].setText(wording.interval(report.false_reject_rate))
        accuracy, auroc = map(wording.percent, (report.accuracy, report.auroc))
        self.notes[2].setText(f"Accuracy {accuracy}, AUROC {auroc}")


class Curve(QWidget):
    """A curve with both axes in percent, and a dot at the threshold."""

    def __init__(self, across: str, up: str) -> None:
        super().__init__()
        plot = still_plot()
        plot.setLabels(bottom=across, left=up)
        plot.setRange(xRange=(0, 100), yRange=(0, 100), padding=0.1)
        for side in ("left", "bottom"):
            plot.getAxis(side).setTicks([[(value, f"{value}") for value in (0, 50, 100)]])
        self._curve = keep_drawn(pyqtgraph.PlotCurveItem(pen=pyqtgraph.mkPen(theme.INK, width=2)))
        self.dot = pyqtgraph.ScatterPlotItem(size=11, brush=theme.BLUE, pen=None)
        plot.addItem(self._curve)
        plot.addItem(self.dot)
        self.setLayout(column(plot))

    def show_curve(self, x: np.ndarray, y: np.ndarray) -> None:
        kept = np.linspace(0, len(x) - 1, min(len(x), MOST_POINTS)).round().astype(int)
        self._curve.setData(100 * x[kept], 100 * y[kept], connect="finite")

    def show_point(self, x: float | None, y: float | None) -> None:
        self.dot.setData(*(([], []) if x is None or y is None else ([100 * x], [100 * y])))


class Curves(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.roc = Curve("ROC: false rejects %", "Recall %")
        self.precision = Curve("Recall %", "Precision %")
        self.confusion, self.kinds = TextTable(), TextTable()
        self.setLayout(row(self.roc, self.precision, self.confusion, self.kinds, equal=True))

    def show_holdout(self, holdout: Holdout) -> None:
        false_rejects, recall, precision = holdout.ranks.curves()
        self.roc.show_curve(false_rejects, recall)
        self.precision.show_curve(recall, precision)

    def show_report(self, report: Report) -> None:
        self.roc.show_point(report.false_reject_rate.share, report.recall)
        self.precision.show_point(report.recall, report.precision)
        # The matrix is transposed, so that it stays narrow when it gets a review row.
        self.confusion.show_rows(list(zip(*wording.confusion(report), strict=True)))
        kinds = [(kind, wording.fraction(rate)) for kind, rate in report.caught_by_kind.items()]
        self.kinds.show_rows([("Kind", "Caught"), *kinds])


class Meaning(QWidget):
    rate_changed = Signal(float)

    def __init__(self) -> None:
        super().__init__()
        self.rate = QDoubleSpinBox(suffix="%", decimals=2, minimum=0.01, maximum=99, singleStep=0.1)
        self.rate.setKeyboardTracking(False)
        self.rate.valueChanged.connect(lambda percent: self.rate_changed.emit(percent / 100))
        self.line, self.proof, self.crossed = (label(wrap=True) for _ in range(3))
        for text in (self.line, self.proof, self.crossed):
            text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        asking = row(label("Defective parts on your line"), self.rate, None)
        body = boxed(column(asking, self.line, self.proof, self.crossed, None), panel=True)
        self.setLayout(column(body))

    def show_report(self, report: Report) -> None:
        self.line.setText(wording.about_line(report, self.rate.value() / 100))
        self.proof.setText(wording.about_proof(report))
