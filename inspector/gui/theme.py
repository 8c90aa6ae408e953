"""Colours and the look of the widgets, dark or light."""

from dataclasses import dataclass
from typing import Literal

import pyqtgraph
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication, QWidget

Tone = Literal["text", "quiet", "good", "bad", "warning", "blue"]


@dataclass(frozen=True)
class Colours:
    window: str
    panel: str
    raised: str
    line: str
    selected: str
    disabled: str
    text: str
    quiet: str
    good: str
    bad: str
    warning: str
    blue: str


DARK = Colours(
    *("#14171c", "#1c2027", "#2a303a", "#39414e", "#27436e", "#667080"),
    *("#e8ebf0", "#9aa4b2", "#4cc38a", "#ff7078", "#f5b83d", "#6db3ff"),
)
LIGHT = Colours(
    *("#e9ecf1", "#ffffff", "#f3f5f8", "#c5ccd6", "#cfe0fb", "#9aa4b2"),
    *("#1b2027", "#566170", "#14753f", "#c0202d", "#8f5d00", "#1c5fc4"),
)
now = DARK

# These are visible on both backgrounds, so plots need no redrawing when the theme changes.
ACCENT, INK = "#2f74e0", "#808b9b"
GOOD, BAD, WARNING, BLUE, VIOLET = "#2fa36b", "#e5535d", "#d99a16", "#3d8bfd", "#a371f7"

# A sign and a word go with each colour, so that no verdict is shown by colour alone.
VERDICTS: dict[str, tuple[str, Tone, str]] = {
    "pass": ("✓ Pass", "good", "#17743f"),
    "review": ("? Review", "blue", "#1c5fc4"),
    "defect": ("✕ Defect", "bad", "#b82430"),
    "recapture": ("↻ Recapture", "warning", "#8f5d00"),
    "error": ("! Error", "quiet", "#4c5462"),
}

STYLE = """
QLabel[role="title"] {{ font-size: 30px; font-weight: 700; }}
QLabel[role="heading"] {{ font-size: 15px; font-weight: 600; }}
QLabel[role="figure"] {{ font-size: 24px; font-weight: 700; }}
QLabel[role="quiet"], QLabel[tone="quiet"] {{ color: {quiet}; }}
QLabel[role="hint"] {{ color: {quiet}; font-size: 15px; padding: 24px;
    background: {panel}; border-radius: 8px; }}
QLabel[tone="good"] {{ color: {good}; }}
QLabel[tone="bad"] {{ color: {bad}; }}
QLabel[tone="warning"] {{ color: {warning}; }}
QLabel[tone="blue"] {{ color: {blue}; }}
QFrame[role="panel"] {{ background: {panel}; border-radius: 8px; }}
QAbstractItemView {{ background: {panel}; border: none; border-radius: 8px; }}
QHeaderView::section {{ background: {panel}; color: {quiet}; border: none; padding: 5px; }}
QTableWidget::item {{ padding-right: 6px; padding-left: 2px; }}
QAbstractItemView::indicator:unchecked, QCheckBox::indicator:unchecked {{
    border: 1px solid {quiet}; border-radius: 2px; width: 11px; height: 11px; }}
QListWidget::item {{ padding: 5px; }}
QPushButton {{ background: {raised}; border: 1px solid {line}; border-radius: 6px;
    padding: 7px 12px; outline: none; }}
QPushButton:hover, QPushButton:focus {{ border-color: {blue}; }}
QPushButton:checked {{ background: {selected}; }}
QPushButton[role="main"] {{ background: {accent}; color: white; font-weight: 600; }}
QPushButton:disabled {{ background: {panel}; color: {disabled}; }}
QPushButton::menu-indicator {{ image: none; }}
QComboBox, QAbstractSpinBox, QLineEdit {{ min-height: 28px; }}
QProgressBar {{ background: {line}; border: none; border-radius: 4px; max-height: 8px; }}
QProgressBar::chunk {{ background: {accent}; border-radius: 4px; }}
QTabWidget::pane {{ border: none; }}
QTabBar {{ qproperty-drawBase: 0; }}
QTabBar::tab {{ padding: 6px 10px; color: {quiet}; border-bottom: 3px solid transparent; }}
QTabBar::tab:selected {{ color: {text}; border-bottom-color: {accent}; }}
#pages::pane {{ border-top: 1px solid {line}; }}
#pages > QTabBar::tab {{ padding: 9px 9px; font-size: 14px; }}
QSplitter::handle {{ background: transparent; }}
"""


def colour(tone: Tone) -> QColor:
    return QColor(getattr(now, tone))


def apply(window: QWidget, light: bool) -> None:
    global now
    now = LIGHT if light else DARK
    palette, role = QPalette(QColor(now.raised), QColor(now.window)), QPalette.ColorRole
    for name in (role.WindowText, role.Text, role.ButtonText, role.HighlightedText):
        palette.setColor(name, now.text)
        palette.setColor(QPalette.ColorGroup.Disabled, name, now.disabled)
    palette.setColor(role.Base, now.panel if light else now.raised)
    palette.setColor(role.PlaceholderText, now.quiet)
    palette.setColor(role.Highlight, now.selected)
    QApplication.setPalette(palette)
    pyqtgraph.setConfigOptions(
        imageAxisOrder="row-major", background=now.panel, foreground=INK, antialias=True
    )
    for plot in window.findChildren(pyqtgraph.GraphicsView):
        plot.setBackground(now.panel)
    window.setStyleSheet(STYLE.format(accent=ACCENT, **vars(now)))
