"""Colours and the look of the widgets."""

import pyqtgraph
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication

WINDOW, PANEL, RAISED, LINE = "#14171c", "#1c2027", "#2a303a", "#39414e"
TEXT, QUIET, ACCENT = "#e8ebf0", "#9aa4b2", "#2f74e0"
GOOD, BAD, WARNING, BLUE = "#4cc38a", "#ff7078", "#f5b83d", "#6db3ff"

# A sign and a word go with each colour, so that no verdict rests on colour alone.
VERDICTS = {
    "pass": ("✓ Pass", GOOD, "#17743f"),
    "defect": ("✕ Defect", BAD, "#b82430"),
    "recapture": ("↻ Recapture", WARNING, "#8f5d00"),
    "error": ("! Error", QUIET, "#4c5462"),
}

STYLE = f"""
QLabel[role="title"] {{ font-size: 30px; font-weight: 700; }}
QLabel[role="heading"] {{ font-size: 15px; font-weight: 600; }}
QLabel[role="figure"] {{ font-size: 26px; font-weight: 700; }}
QLabel[role="quiet"] {{ color: {QUIET}; }}
QLabel[role="hint"] {{ color: {QUIET}; font-size: 15px; padding: 24px; }}
QFrame[role="panel"] {{ background: {PANEL}; border-radius: 8px; }}
QAbstractItemView {{ background: {PANEL}; border: none; border-radius: 8px; outline: none; }}
QHeaderView::section {{ background: {PANEL}; color: {QUIET}; border: none; padding: 6px; }}
QListWidget::item {{ padding: 6px; }}
QPushButton {{ background: {RAISED}; border: 1px solid {LINE}; border-radius: 6px;
    padding: 7px 14px; outline: none; }}
QPushButton:hover, QPushButton:focus {{ border-color: {BLUE}; }}
QPushButton[role="main"] {{ background: {ACCENT}; color: white; font-weight: 600; }}
QPushButton:disabled {{ background: {PANEL}; color: #667080; }}
QComboBox, QDoubleSpinBox {{ min-height: 28px; }}
QProgressBar {{ background: {RAISED}; border: none; border-radius: 4px; max-height: 8px; }}
QProgressBar::chunk {{ background: {ACCENT}; border-radius: 4px; }}
QTabWidget::pane {{ border: none; border-top: 1px solid {LINE}; }}
QTabBar::tab {{ padding: 10px 26px; font-size: 15px; color: {QUIET};
    border-bottom: 3px solid transparent; }}
QTabBar::tab:selected {{ color: {TEXT}; border-bottom-color: {ACCENT}; }}
QTabBar::tab:disabled {{ color: #4a5260; }}
QSplitter::handle {{ background: transparent; }}
"""


def apply() -> None:
    QApplication.setStyle("Fusion")
    palette, role = QPalette(QColor(RAISED), QColor(WINDOW)), QPalette.ColorRole
    for name in (role.WindowText, role.Text, role.ButtonText, role.HighlightedText):
        palette.setColor(name, TEXT)
        palette.setColor(QPalette.ColorGroup.Disabled, name, "#667080")
    palette.setColor(role.Base, RAISED)
    palette.setColor(role.Highlight, "#27436e")
    QApplication.setPalette(palette)
    pyqtgraph.setConfigOptions(
        imageAxisOrder="row-major", background=PANEL, foreground=QUIET, antialias=True
    )
