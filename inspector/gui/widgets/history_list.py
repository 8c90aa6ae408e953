"""Search fields for the history, and the rows that they find."""

import os
from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QAbstractTableModel, Qt, Signal
from PySide6.QtWidgets import QComboBox, QLineEdit, QWidget

from inspector import wording
from inspector.gui import theme
from inspector.gui.widgets.basics import ROOT, Index, row
from inspector.gui.widgets.results import DISPLAY, FOREGROUND
from inspector.storage.history import Row, Search
from inspector.support.errors import InspectorError

FIELDS = {
    "since": "From 2027-01-31",
    "until": "To 2027-01-31 14:00",
    "station": "Station",
    "lot": "Lot; * is any text",
    "version": "Version",
    "threshold": "Threshold",
}
VERDICTS = {"Any verdict": None, "Not passed": "rejected"} | {
    v.capitalize(): v for v in theme.VERDICTS
}
OVERRULING = {"Overruled or not": None, "Overruled": True, "Not overruled": False}
HEADINGS = ("Time", "Verdict", "Photo", "Lot", "Station", "Score", "Version", "Note")


class SearchBar(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.fields = {name: QLineEdit(placeholderText=text) for name, text in FIELDS.items()}
        for name in ("version", "threshold"):
            self.fields[name].setMaximumWidth(90)
        self.verdict, self.overruled = QComboBox(), QComboBox()
        for box, choices in ((self.verdict, VERDICTS), (self.overruled, OVERRULING)):
            box.addItems(list(choices))
            box.currentIndexChanged.connect(lambda: self.changed.emit())
        for field in self.fields.values():
            field.editingFinished.connect(self.changed)
        self.setLayout(row(*self.fields.values(), self.verdict, self.overruled))

    def search(self) -> Search:
        given: dict[str, Any] = {name: f.text().strip() or None for name, f in self.fields.items()}
        try:
            for name, kind in (("version", int), ("threshold", float)):
                given[name] = given[name] and kind(given[name].replace(",", "."))
        except ValueError:
            raise InspectorError("The version and the threshold must be numbers.") from None
        overruled = OVERRULING[self.overruled.currentText()]
        return Search(**given, verdict=VERDICTS[self.verdict.currentText()], overruled=overruled)


class HistoryModel(QAbstractTableModel):
    """The history's rows, newest first. It asks for more when the list is scrolled to its end."""

    wants_more = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.rows: list[Row] = []
        self._has_more = False

    def show_rows(self, rows: Sequence[Row], has_more: bool) -> None:
        self.beginResetModel()
        self.rows, self._has_more = list(rows), has_more
        self.endResetModel()

    def extend(self, rows: Sequence[Row], has_more: bool) -> None:
        if rows:
            self.beginInsertRows(ROOT, len(self.rows), len(self.rows) + len(rows) - 1)
            self.rows += rows
            self.endInsertRows()
        self._has_more = has_more

    def canFetchMore(self, parent: Index = ROOT) -> bool:
        return self._has_more

    def fetchMore(self, parent: Index = ROOT) -> None:
        self._has_more = False
        self.wants_more.emit()

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(HEADINGS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        across = role == DISPLAY and orientation == Qt.Orientation.Horizontal
        return HEADINGS[section] if across else None

    def data(self, index: Index, role: int = 0) -> Any:
        if role == DISPLAY:
            return _cells(self.rows[index.row()])[index.column()]
        if role == FOREGROUND and index.column() == 1:
            return theme.colour(theme.VERDICTS[self.rows[index.row()]["verdict"]][1])
        return None


def _cells(found: Row) -> tuple[str, ...]:
    said = "" if found["label"] is None else "overruled" if found["overruled"] else "confirmed"
    return (
        wording.moment(found["time"]),
        theme.VERDICTS[found["verdict"]][0],
        os.path.basename(found["path"]),
        found["lot"],
        found["station"],
        "" if found["score"] is None else f"{found['score']:.2f}",
        str(found["version"]),
        found.get("change", said),
    )
