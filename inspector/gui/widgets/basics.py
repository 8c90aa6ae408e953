"""Short ways to make labels, buttons and layouts."""

from collections.abc import Callable
from typing import Any

import pyqtgraph
from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QPushButton,
    QSplitter,
    QVBoxLayout,
    QWidget,
)

Part = QWidget | QLayout | None  # None is a gap that stretches


def label(text: str = "", role: str = "", wrap: bool = False) -> QLabel:
    """Always plain text, because names and messages come from users."""
    made = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap or role == "hint")
    made.setProperty("role", role)
    if role == "hint":
        made.setAlignment(Qt.AlignmentFlag.AlignCenter)
    return made


def button(text: str, on_click: Callable[[], object], main: bool = False) -> QPushButton:
    made = QPushButton(text)
    made.setProperty("role", "main" if main else "")
    made.clicked.connect(lambda: on_click())
    return made


def row(*parts: Part, grow: Part = None) -> QBoxLayout:
    return _fill(QHBoxLayout(), parts, grow)


def column(*parts: Part, grow: Part = None) -> QBoxLayout:
    return _fill(QVBoxLayout(), parts, grow)


def _fill(layout: QBoxLayout, parts: tuple[Part, ...], grow: Part) -> QBoxLayout:
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(8)
    for part in parts:
        if part is None:
            layout.addStretch(1)
        elif isinstance(part, QWidget):
            layout.addWidget(part, int(part is grow))
        else:
            layout.addLayout(part, int(part is grow))
    return layout


def boxed(layout: QLayout, panel: bool = False) -> QFrame:
    frame = QFrame()
    if panel:
        frame.setProperty("role", "panel")
        layout.setContentsMargins(14, 10, 14, 12)
    frame.setLayout(layout)
    return frame


def side_by_side(left: QLayout, right: QLayout, left_share: float) -> QSplitter:
    splitter = QSplitter(childrenCollapsible=False, handleWidth=12)
    splitter.addWidget(boxed(left))
    splitter.addWidget(boxed(right))
    splitter.setSizes([round(10_000 * share) for share in (left_share, 1 - left_share)])
    return splitter


def still_plot() -> Any:
    """A plot that the mouse neither moves nor zooms."""
    plot = pyqtgraph.PlotWidget(enableMenu=False)
    plot.setMouseEnabled(False, False)
    plot.hideButtons()
    return plot
