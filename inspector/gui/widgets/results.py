"""The list of inspected photos."""

from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QHeaderView, QTableView

from inspector.detection.verdict import Result, verdict_of
from inspector.gui import theme

Index = QModelIndex | QPersistentModelIndex
HEADINGS = ("Verdict", "Photo", "Score", "Shift")
ROOT = QModelIndex()


class ResultsModel(QAbstractTableModel):
    def __init__(self) -> None:
        super().__init__()
        self.results: list[Result] = []
        self.counts = Counter[str]()

    def append(self, result: Result) -> None:
        self.beginInsertRows(ROOT, len(self.results), len(self.results))
        self.results.append(result)
        self.counts[result.verdict] += 1
        self.endInsertRows()

    def follow_threshold(self, version: int, threshold: float) -> None:
        """Give this version's photos the verdict that they would get now."""
        for place, result in enumerate(self.results):
            if result.version == version and (finding := result.finding):
                verdict = verdict_of(finding.score, finding.obstacle is None, threshold)
                self.results[place] = replace(result, verdict=verdict, threshold=threshold)
        self.counts = Counter(result.verdict for result in self.results)
        if self.results:
            self.dataChanged.emit(self.index(0, 0), self.index(len(self.results) - 1, 0))

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.results)

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(HEADINGS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        across = orientation == Qt.Orientation.Horizontal
        return HEADINGS[section] if across and role == Qt.ItemDataRole.DisplayRole else None

    def data(self, index: Index, role: int = 0) -> Any:
        result = self.results[index.row()]
        word, colour, _ = theme.VERDICTS[result.verdict]
        if role == Qt.ItemDataRole.DisplayRole:
            score = "" if result.score is None else f"{result.score:.2f}"
            return (word, Path(result.path).name, score, ", ".join(result.shift))[index.column()]
        if role == Qt.ItemDataRole.ForegroundRole and index.column() == 0:
            return QColor(colour)
        return None


def results_table(model: ResultsModel) -> QTableView:
    table = QTableView(showGrid=False, wordWrap=False)
    table.setTextElideMode(Qt.TextElideMode.ElideMiddle)
    table.setModel(model)
    table.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
    table.setSelectionMode(QTableView.SelectionMode.SingleSelection)
    table.setTabKeyNavigation(False)
    table.verticalHeader().hide()
    header = table.horizontalHeader()
    header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
    header.setHighlightSections(False)
    header.setSectionResizeMode(1, QHeaderView.ResizeMode.Stretch)
    for section, widest in ((0, "↻ Recapture"), (2, "Score"), (3, "background")):
        header.resizeSection(section, table.fontMetrics().horizontalAdvance(widest) + 16)
    return table
