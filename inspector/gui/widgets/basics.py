"""Short ways to make labels, buttons, keys, tables and layouts."""

from collections.abc import Callable, Sequence
from typing import Any

import pyqtgraph
from PySide6.QtCore import QEvent, QModelIndex, QObject, QPersistentModelIndex, Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import (
    QAbstractSpinBox,
    QBoxLayout,
    QComboBox,
    QDoubleSpinBox,
    QFrame,
    QGraphicsItem,
    QHBoxLayout,
    QHeaderView,
    QLabel,
    QLayout,
    QPushButton,
    QSizePolicy,
    QSplitter,
    QTableWidget,
    QTableWidgetItem,
    QVBoxLayout,
    QWidget,
)

from inspector.gui.theme import Tone
from inspector.gui.widgets.scanner import KeyGuard

Part = QWidget | QLayout | None  # None is a gap that stretches
Index = QModelIndex | QPersistentModelIndex
ROOT = QModelIndex()


def label(text: str = "", role: str = "", wrap: bool = False) -> QLabel:
    """Make a label. It always shows plain text, because names and messages come from users."""
    made = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap or role == "hint")
    made.setProperty("role", role)
    if role == "hint":
        made.setAlignment(Qt.AlignmentFlag.AlignCenter)
    return made


def hint(text: str) -> QLabel:
    """Make a label that says what to do, for a place that has nothing to show yet."""
    return label(text, "hint")


def set_tone(text: QLabel, tone: Tone) -> None:
    if text.property("tone") != tone:
        text.setProperty("tone", tone)
        text.style().polish(text)


def set_quietly(box: QDoubleSpinBox, value: float) -> None:
    box.blockSignals(True)
    box.setValue(value)
    box.blockSignals(False)


def next_item(choices: QComboBox) -> None:
    choices.setCurrentIndex((choices.currentIndex() + 1) % choices.count())


def on_key(owner: QWidget, keys: str | Sequence[str], action: Callable[[], object]) -> None:
    """Bind keys to an action. They work wherever the focus is, while `owner` is shown."""
    shortcut, keys = QShortcut(owner), [keys] if isinstance(keys, str) else keys
    shortcut.setKeys(list(map(QKeySequence, keys)))
    if len(keys[0]) == 1:  # a scanner may type it too
        shortcut.setAutoRepeat(not keys[0].isalpha())
        shortcut.activated.connect(lambda: KeyGuard.when_alone(owner, action))
    else:
        shortcut.activated.connect(action)


class _NoWheel(QObject):
    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() != QEvent.Type.Wheel:
            return False
        event.ignore()
        return True


def ignore_wheel(inside: QWidget) -> None:
    """Stop the mouse wheel from changing the closed lists and number fields in a widget."""
    guard = _NoWheel(inside)
    for control in (*inside.findChildren(QComboBox), *inside.findChildren(QAbstractSpinBox)):
        control.installEventFilter(guard)


def button(
    text: str, on_click: Callable[[], object], main: bool = False, keys: str = ""
) -> QPushButton:
    made = QPushButton(text)
    if keys:
        on_key(made, keys, made.click)
        made.setToolTip(keys)
    made.setProperty("role", "main" if main else "")
    made.clicked.connect(lambda: on_click())
    return made


def row(*parts: Part, grow: Part = None, equal: bool = False) -> QBoxLayout:
    layout = _fill(QHBoxLayout(), parts, grow)
    for place, part in enumerate(parts if equal else ()):
        layout.setStretch(place, 1)
        if isinstance(part, QWidget):
            part.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
    return layout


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


def side_by_side(name: str, left: QLayout, right: QLayout, left_share: float) -> QSplitter:
    """Make a splitter with two sides. Its position is remembered under `name`."""
    splitter = QSplitter(childrenCollapsible=False, handleWidth=12)
    splitter.setObjectName(name)
    splitter.addWidget(boxed(left))
    splitter.addWidget(boxed(right))
    splitter.setSizes([round(10_000 * share) for share in (left_share, 1 - left_share)])
    return splitter


def new_plot() -> Any:
    """Make a plot without a menu."""
    plot = pyqtgraph.PlotWidget(enableMenu=False)
    # pyqtgraph builds the menu anyway. Without a parent, it would outlive the page.
    menu = plot.plotItem.ctrlMenu
    menu.setParent(plot, menu.windowFlags())
    return plot


def still_plot() -> Any:
    """Make a plot that the mouse neither moves nor zooms."""
    plot = new_plot()
    plot.setMouseEnabled(False, False)
    plot.hideButtons()
    plot.setAcceptDrops(False)  # drops belong to the page
    plot.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    plot.plotItem.setContentsMargins(4, 6, 8, 2)
    return plot


def keep_drawn(item: Any) -> Any:
    """Cache the drawing of an item that stays still while something moves over it."""
    item.setCacheMode(QGraphicsItem.CacheMode.DeviceCoordinateCache)
    return item


class TextTable(QTableWidget):
    """A table of plain text that cannot be edited."""

    def __init__(self) -> None:
        super().__init__()
        self.rows: list[tuple[str, ...]] = []
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.setSelectionMode(QTableWidget.SelectionMode.NoSelection)
        self.setTabKeyNavigation(False)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 9)
        header = self.horizontalHeader()
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        header.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        header.setStretchLastSection(True)
        header.setSectionsClickable(False)

    def show_rows(self, rows: Sequence[Sequence[str]]) -> None:
        """Show the rows. The first row holds the headings."""
        before, self.rows = self.rows, list(map(tuple, rows))
        if before[:1] != self.rows[:1]:
            self.setColumnCount(len(rows[0]))
            self.setHorizontalHeaderLabels(list(rows[0]))
        self.setRowCount(len(rows) - 1)
        for y, cells in enumerate(self.rows[1:]):
            if before[y + 1 : y + 2] != [cells]:
                for x, cell in enumerate(cells):
                    self.setItem(y, x, QTableWidgetItem(cell))
