"""The four-set experiment: does a change of conditions reject good parts, or hide defects?"""

from functools import partial
from typing import Any

import numpy as np
import pyqtgraph
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QStackedWidget

from inspector import wording
from inspector.evaluation.experiment import NEW, OLD, Experiment, Trial
from inspector.gui import theme
from inspector.gui.state import ProjectState
from inspector.gui.widgets.basics import (
    TextTable,
    boxed,
    button,
    column,
    hint,
    label,
    row,
    side_by_side,
    still_plot,
)
from inspector.gui.widgets.page import Page
from inspector.inspection.recipe import Recipe

EMPTY = (
    "Will a new lamp, belt or camera position cause mistakes?\n\nSimulate changes on the "
    "holdout, or choose labelled photos that you took under the new conditions.\nGood parts should "
    "still pass, and defective ones should still be rejected."
)
READING = (
    "On the diagonal, the light has changed. At the bottom, only the background has. On the "
    "left, the part has the wrong colour. Dashes mark the limits of training. Click a dot."
)
SETS = (
    (True, NEW, "Good, new", "o", theme.BLUE),
    (False, NEW, "Defective, new", "x", theme.WARNING),
    (True, OLD, "Good, old", "o", theme.GOOD),
    (False, OLD, "Defective, old", "x", theme.BAD),
)


class ConditionsPage(Page):
    def __init__(self, state: ProjectState) -> None:
        super().__init__(state)
        self.setAcceptDrops(True)
        self._measured: Recipe | None = None  # the recipe of the result that is shown
        self.simulate = button("&Simulate new conditions", self._simulate, main=True)
        self.own = button("Use my &own photos…", self.choose_folder, keys="Ctrl+Shift+O")
        self.table = TextTable()
        self.plot = still_plot()
        self.caption = label(READING, "quiet", True)
        self.plot.setLabels(bottom="Change on the background", left="Change on the part")
        legend, self.dots = self.plot.addLegend(offset=(10, 6)), []
        for *_, name, symbol, colour in SETS:
            dots = pyqtgraph.ScatterPlotItem(symbol=symbol, brush=f"{colour}c0", pen=None, size=9)
            dots.sigClicked.connect(self._describe)
            self.plot.addItem(dots)
            legend.addItem(dots, name)
            self.dots.append(dots)
        for angle in (0, 90):
            pen = pyqtgraph.mkPen(theme.INK, style=Qt.PenStyle.DashLine)
            self.plot.addItem(pyqtgraph.InfiniteLine((1, 1), angle, pen))
        self._result = QStackedWidget()
        self._result.addWidget(hint(EMPTY))
        plot = column(self.plot, self.caption, grow=self.plot)
        self._result.addWidget(side_by_side("conditions", column(self.table), plot, 0.52))
        top = row(self.simulate, self.own, None)
        self.lay_out(boxed(column(top, self._result, grow=self._result)))
        self.job.running_changed.connect(self._enable)

    def refresh(self) -> None:
        if self.state.now.recipe != self._measured:
            self._result.setCurrentIndex(0)

    def receive(self, paths: list[str]) -> None:
        self._measured = self.state.now.recipe
        self.run_labelled(partial(self.project.experiment, paths[0]), self._show)

    def _simulate(self) -> None:
        self._measured = self.state.now.recipe
        self.job.run(partial(self.project.experiment, None, None), self._show)

    def _enable(self, running: bool) -> None:
        self.simulate.setEnabled(not running)
        self.own.setEnabled(not running)

    def _show(self, experiment: Experiment) -> None:
        self._result.setCurrentIndex(1)
        self.table.show_rows(wording.four_sets(experiment))
        self.caption.setText(READING)
        for (good, condition, *_), dots in zip(SETS, self.dots, strict=True):
            trials = experiment.members(good, condition)
            dots.setData(*np.reshape(list(map(_place, trials)), (-1, 2)).T, data=trials)
        farthest = max(2, *np.max(list(map(_place, experiment.trials)), axis=0))
        self.plot.setRange(xRange=(0, farthest), yRange=(0, farthest))

    def _describe(self, _: object, points: Any) -> None:
        trial: Trial = points[0].data()
        self.caption.setText(
            f"{trial.name}: {'good' if trial.good else 'defective'}, under {trial.condition} "
            f"conditions. Judged {trial.verdict} at {trial.score:.2f}."
        )


def _place(trial: Trial) -> tuple[float, float]:
    return trial.background_residual or 0, trial.part_residual
