"""The list of inspected photos with its filters, which keeps its current photo through changes."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QComboBox, QLineEdit, QWidget

from inspector.gui.widgets.basics import column, next_item, on_key, row
from inspector.gui.widgets.results import FILTERS, Counters, Entry, ResultsModel, row_table
from inspector.inspection.result import Result
from inspector.storage.versions import Version

WIDEST = {0: "10000", 1: "↻ Recapture", 3: "Score", 4: "background", 5: "confirmed", 6: "Version"}
VERSION = 6  # the column
ORDERS = ((0, False), (3, True), (2, False))  # (column, descending) for each press of S


class ResultList(QWidget):
    chosen = Signal()  # another photo is the current one, or its verdict may have changed

    def __init__(self) -> None:
        super().__init__()
        self.model, self.counters = ResultsModel(), Counters()
        self.table = row_table(self.model, WIDEST, stretched=2)
        self.table.sortByColumn(0, Qt.SortOrder.AscendingOrder)
        self.table.setSortingEnabled(True)
        self.table.hideColumn(VERSION)
        self.current: Entry | None = None
        self._active = 0  # the version in use
        self.filter = QComboBox()
        self.filter.addItems(list(FILTERS))
        self.search = QLineEdit(placeholderText="Find a name", clearButtonEnabled=True)
        for signal in (self.filter.currentIndexChanged, self.search.textChanged):
            signal.connect(lambda: self.model.narrow(self.filter.currentText(), self.search.text()))
        self.search.returnPressed.connect(self.table.setFocus)
        self.table.selectionModel().currentRowChanged.connect(self._take_current)
        self.model.modelReset.connect(self._find_current)
        self.setLayout(column(self.counters, row(self.filter, self.search), self.table))
        self.setFocusProxy(self.table)
        on_key(self, "V", lambda: next_item(self.filter))
        on_key(self, "S", self._next_order)
        on_key(self, "Ctrl+F", self.search.setFocus)
        on_key(self, "Up", lambda: self.step(-1))
        on_key(self, "Down", lambda: self.step(1))

    def follow(self, version: Version) -> None:
        """Apply this version's current thresholds to its results.

        Results of other versions keep their verdicts. If there are any, the Version column appears.
        """
        before, self._active = self._active, version.number
        self.model.follow(version.number, version.rule)
        others = any(entry.result.version != version.number for entry in self.model.entries)
        self.table.setColumnHidden(VERSION, not others)
        if before != version.number and self.current:
            self.chosen.emit()

    def add(self, result: Result) -> Entry:
        entry = self.model.append(result)
        if self._active and result.version != self._active:
            self.table.showColumn(VERSION)
        self.counters.show_counts(self.model.counts)
        return entry

    def choose(self, entry: Entry | None) -> None:
        """Make this entry the current photo, even if the filter hides it."""
        shown = self.model.shown
        if entry in shown:
            self.table.selectRow(shown.index(entry))
        else:
            self.table.selectionModel().clear()
        if entry is not self.current:
            self.current = entry
            self.chosen.emit()

    def step(self, rows: int) -> None:
        if 0 <= (place := self.table.currentIndex().row() + rows) < self.model.rowCount():
            self.table.selectRow(place)

    def _take_current(self) -> None:
        if (index := self.table.currentIndex()).isValid():
            self.current = self.model.entry(index.row())
            self.chosen.emit()

    def _find_current(self) -> None:
        self.counters.show_counts(self.model.counts)
        shown = self.model.shown
        self.choose(self.current if self.current in shown else next(iter(shown), None))

    def _next_order(self) -> None:
        columns, now = [c for c, _ in ORDERS], self.table.horizontalHeader().sortIndicatorSection()
        section, descending = ORDERS[(columns.index(now) + 1) % 3 if now in columns else 0]
        self.table.sortByColumn(section, Qt.SortOrder(int(descending)))
