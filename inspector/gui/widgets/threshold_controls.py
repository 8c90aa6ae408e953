"""The numbers, the goal and the buttons of the Threshold page."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QDoubleSpinBox, QLineEdit, QWidget

from inspector.gui.widgets.basics import button, column, label, row, set_quietly
from inspector.settings import Goal, GoalKind

GOALS: dict[GoalKind, str] = {
    "balanced": "Balance both errors",
    "false_rejects": "False rejects at most",
    "escapes": "Escapes at most",
    "f1": "Best F1",
    "cost": "Least cost: an escape is",
}


class ThresholdControls(QWidget):
    typed = Signal(float)
    review_typed = Signal(object)  # a number, or None for no review threshold
    suggested = Signal()
    applied = Signal()
    undone = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.value, self.review = (
            QDoubleSpinBox(decimals=3, singleStep=0.01, maximum=999) for _ in range(2)
        )
        for box in (self.value, self.review):
            box.setKeyboardTracking(False)
        self.value.valueChanged.connect(self.typed)
        self.review.valueChanged.connect(self.review_typed.emit)
        self.has_review = QCheckBox("&Review up to")
        self.has_review.setToolTip("A person decides on parts between the two thresholds.")
        self.has_review.clicked.connect(
            lambda on: self.review_typed.emit(1.25 * self.value.value() if on else None)
        )
        self.goal = QComboBox()
        for kind, text in GOALS.items():
            self.goal.addItem(text, kind)
        self.limit = QDoubleSpinBox(suffix="%", decimals=1, maximum=100, value=2)
        self.cost = QDoubleSpinBox(suffix=" rejects", decimals=0, minimum=1, maximum=1e5, value=50)
        self.goal.currentIndexChanged.connect(self._show_goal_value)
        self.suggest = button("&Suggest", self.suggested.emit)
        self.note = QLineEdit(placeholderText="Why? A note for the log", maxLength=500)
        self.apply = button("Apply", self.applied.emit, main=True, keys="Ctrl+Return")
        self.undo = button("Undo", self.undone.emit, keys="Ctrl+Z")
        self.state = label(role="quiet")
        self.state.setMinimumWidth(1)
        goal = row(
            label("Goal"),
            self.goal,
            self.limit,
            self.cost,
            self.suggest,
            self.state,
            grow=self.state,
        )
        lines = label("Threshold"), self.value, self.has_review, self.review
        self.setLayout(column(goal, row(*lines, self.note, self.apply, self.undo, grow=self.note)))
        self._show_goal_value()

    def chosen_goal(self, defect_rate: float) -> Goal:
        kind = self.goal.currentData()
        if kind == "cost":
            return Goal(kind, self.cost.value(), defect_rate)
        return Goal(kind, round(self.limit.value() / 100, 6) if self.limit.isVisibleTo(self) else 0)

    def show_goal(self, goal: Goal) -> None:
        self.goal.setCurrentIndex(self.goal.findData(goal.kind))
        if goal.kind == "cost":
            self.cost.setValue(goal.value)
        elif goal.kind in ("false_rejects", "escapes"):
            self.limit.setValue(100 * goal.value)

    def show_lines(self, threshold: float, review: float | None) -> None:
        set_quietly(self.value, threshold)
        set_quietly(self.review, review or threshold)
        self.has_review.setChecked(review is not None)
        self.review.setEnabled(review is not None)

    def _show_goal_value(self) -> None:
        self.limit.setVisible(self.goal.currentData() in ("false_rejects", "escapes"))
        self.cost.setVisible(self.goal.currentData() == "cost")
