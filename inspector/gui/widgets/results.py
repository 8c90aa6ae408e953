"""The list of inspected photos, filtered and sorted, and the counters above it."""

import bisect
import os
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QAbstractTableModel, Qt
from PySide6.QtWidgets import QFrame, QHeaderView, QTableView

from inspector import wording
from inspector.gui import theme
from inspector.gui.widgets.basics import ROOT, Index, boxed, column, label, row, set_tone
from inspector.inspection.decision import DecisionRule, Verdict, overrules
from inspector.inspection.result import Result

# As plain numbers, which compare many times faster than the enum.
DISPLAY, FOREGROUND = Qt.ItemDataRole.DisplayRole.value, Qt.ItemDataRole.ForegroundRole.value
MOST_LISTED = 10_000  # photos; older ones are in the history, and still in the counts
SEVERITY = {verdict: place for place, verdict in enumerate(theme.VERDICTS)}


@dataclass(eq=False)
class Entry:
    number: int
    name: str
    result: Result  # as it is in the history
    rule: DecisionRule  # the rule that applies now
    label: str | None = None  # given by a person

    @property
    def verdict(self) -> Verdict:
        if finding := self.result.finding:
            return self.rule.verdict(finding)
        return self.result.verdict

    @property
    def said(self) -> str:
        if self.label is None:
            return ""
        return "overruled" if overrules(self.label, self.verdict) else "confirmed"

    def judged(self) -> Result:
        return self.result if self.rule == self.result.rule else self.result.judged_by(self.rule)


# For each column: its heading, its text, and what it sorts by.
COLUMNS: tuple[tuple[str, Callable[[Entry], str], Callable[[Entry], Any]], ...] = (
    ("No.", lambda e: str(e.number), lambda e: e.number),
    ("Verdict", lambda e: theme.VERDICTS[e.verdict][0], lambda e: SEVERITY[e.verdict]),
    ("Photo", lambda e: e.name, lambda e: e.name.lower()),
    (
        "Score",
        lambda e: f"{e.result.score:.2f}" if e.result.finding else "",
        lambda e: e.result.score or 0,
    ),
    ("Shift", lambda e: ", ".join(e.result.shift), lambda e: e.result.shift),
    ("Checked", lambda e: e.said, lambda e: e.said),
    ("Version", lambda e: str(e.result.version), lambda e: e.result.version),
)
FILTERS: dict[str, Callable[[Entry], bool]] = {
    "All photos": lambda e: True,
    "Not passed": lambda e: e.verdict != "pass",
    "To review": lambda e: e.verdict == "review" and e.label is None,
    "Defects": lambda e: e.verdict == "defect",
    "Passed": lambda e: e.verdict == "pass",
    "Not judged": lambda e: e.verdict in ("recapture", "error"),
    "Shifted": lambda e: bool(e.result.shift),
    "Not checked": lambda e: e.label is None,
}


class ResultsModel(QAbstractTableModel):
    """The rows of the result list.

    It sorts and filters them itself, because Qt's proxy would call Python for every comparison.
    """

    def __init__(self) -> None:
        super().__init__()
        self.entries: list[Entry] = []
        self.counts = Counter[str]()
        self._dropped = Counter[str]()  # the verdicts of those that are no longer listed
        self._shown: list[Entry] = []  # always ascending
        self._key, self._descending = COLUMNS[0][2], False
        self._filter, self._search = FILTERS["All photos"], ""

    @property
    def shown(self) -> list[Entry]:
        return self._shown[:: -1 if self._descending else 1]

    def entry(self, row: int) -> Entry:
        return self._shown[-1 - row if self._descending else row]

    def append(self, result: Result) -> Entry:
        entry = Entry(
            sum(self.counts.values()) + 1, os.path.basename(result.path), result, result.rule
        )
        self.entries.append(entry)
        self.counts[entry.verdict] += 1
        if self._accepts(entry):
            place = bisect.bisect(self._shown, self._key(entry), key=self._key)
            row = len(self._shown) - place if self._descending else place
            self.beginInsertRows(ROOT, row, row)
            self._shown.insert(place, entry)
            self.endInsertRows()
        if len(self.entries) > MOST_LISTED + MOST_LISTED // 10:
            self._dropped.update(old.verdict for old in self.entries[:-MOST_LISTED])
            del self.entries[:-MOST_LISTED]
            self.arrange()
        return entry

    def clear(self) -> None:
        self.entries, self._dropped = [], Counter()
        self.arrange()

    def follow(self, version: int, rule: DecisionRule) -> None:
        """Give this version's photos the verdict that they would get now."""
        if stale := [e for e in self.entries if e.result.version == version and e.rule != rule]:
            for entry in stale:
                entry.rule = rule
            self.arrange()

    def narrow(self, name: str, search: str) -> None:
        self._filter, self._search = FILTERS[name], search.lower()
        self.arrange()

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        self._key, self._descending = COLUMNS[column][2], order == Qt.SortOrder.DescendingOrder
        self.arrange()

    def arrange(self) -> None:
        self.beginResetModel()
        self._shown = sorted(filter(self._accepts, self.entries), key=self._key)
        self.counts = self._dropped + Counter(entry.verdict for entry in self.entries)
        self.endResetModel()

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self._shown)

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(COLUMNS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        across = role == DISPLAY and orientation == Qt.Orientation.Horizontal
        return COLUMNS[section][0] if across else None

    def data(self, index: Index, role: int = 0) -> Any:
        if role == DISPLAY:
            return COLUMNS[index.column()][1](self.entry(index.row()))
        if role == FOREGROUND and index.column() == 1:
            return theme.colour(theme.VERDICTS[self.entry(index.row()).verdict][1])
        return None

    def _accepts(self, entry: Entry) -> bool:
        return self._filter(entry) and self._search in entry.name.lower()


class _Table(QTableView):
    def keyboardSearch(self, search: str) -> None:
        """Do nothing, so that the first digit of a scanned code does not choose another row."""


def row_table(model: QAbstractTableModel, widest: dict[int, str], stretched: int) -> QTableView:
    """Make a table with columns as wide as their `widest` text. Measuring every row is slow."""
    table = _Table(showGrid=False, wordWrap=False)
    table.setTextElideMode(Qt.TextElideMode.ElideMiddle)
    table.setModel(model)
    table.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
    table.setSelectionMode(QTableView.SelectionMode.SingleSelection)
    table.setTabKeyNavigation(False)
    table.verticalHeader().hide()
    header = table.horizontalHeader()
    header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
    header.setHighlightSections(False)
    header.setSectionResizeMode(stretched, QHeaderView.ResizeMode.Stretch)
    for section, text in widest.items():
        header.resizeSection(section, table.fontMetrics().horizontalAdvance(text) + 14)
    return table


class Counters(QFrame):
    """Shows the yield and the count of each verdict. Only pass and defect are shown at zero."""

    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "panel")
        self.figures = {name: label(role="figure") for name in (*theme.VERDICTS, "yield")}
        self._boxes = {}
        for name, figure in self.figures.items():
            word, tone, _ = theme.VERDICTS.get(name, ("Yield", "text", ""))
            set_tone(figure, tone)
            self._boxes[name] = boxed(inner := column(figure, label(word, "quiet")))
            inner.setSpacing(0)
        self.setLayout(layout := row(*self._boxes.values()))
        layout.setContentsMargins(14, 8, 14, 10)
        self.show_counts(Counter())

    def show_counts(self, counts: Counter[str]) -> None:
        for verdict in theme.VERDICTS:
            self.figures[verdict].setText(f"{counts[verdict]:,}")
            self._boxes[verdict].setVisible(verdict in ("pass", "defect") or counts[verdict] > 0)
        self.figures["yield"].setText(wording.yield_of(counts))
