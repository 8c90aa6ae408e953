"""Search past inspections, look at them again, and see the trends."""

from functools import partial
from typing import Any, get_args

from PySide6.QtWidgets import QComboBox, QSpinBox, QTabWidget

from inspector import wording
from inspector.evaluation.trends import Trends
from inspector.gui.jobs import Latest
from inspector.gui.state import ProjectState
from inspector.gui.widgets import dialogs
from inspector.gui.widgets.basics import boxed, button, column, label, row, side_by_side
from inspector.gui.widgets.history_list import HistoryModel, SearchBar
from inspector.gui.widgets.page import Page
from inspector.gui.widgets.photo_view import PhotoView, Picture
from inspector.gui.widgets.results import row_table
from inspector.gui.widgets.reviewing import ReviewBar
from inspector.gui.widgets.trend_charts import TrendCharts, places_on
from inspector.project.history import Reinspection
from inspector.project.reviews import Queue
from inspector.storage.dataset import ImportSummary
from inspector.storage.history import ALL, Row
from inspector.storage.options import Keep
from inspector.support.errors import InspectorError

PAGE = 300  # rows
WIDEST = {
    0: "2027-01-31 00:00:00",
    1: "↻ Recapture",
    3: "A123456789",
    4: "station-12",
    5: "Score",
    6: "Version",
    7: "now recapture",
}
NOTHING = "No inspection matches. Photos judged on the Inspect or Line page appear here."


class HistoryPage(Page):
    for_operators = True

    def __init__(self, state: ProjectState) -> None:
        super().__init__(state)
        self._search = ALL
        self.search, self.model, self.totals = SearchBar(), HistoryModel(), label()
        self.search.changed.connect(self._search_anew)
        self.table = row_table(self.model, WIDEST, stretched=2)
        self.table.selectionModel().currentRowChanged.connect(self._reopen)
        self.model.wants_more.connect(self._load_more)
        self.setFocusProxy(self.table)
        self._first, self._more, self._trends = Latest(self), Latest(self), Latest(self)
        for loader in (self._first, self._more, self._trends):
            loader.failed.connect(self.bar.complain)

        self.view = PhotoView(NOTHING)
        self.about = label(wrap=True)
        self.reviewer = ReviewBar(narrow=True)
        self.view.take_keys()
        self.reviewer.said.connect(self._review)
        self.export = button("Export CSV…", self._export, keys="Ctrl+S")
        self.other = QComboBox(sizeAdjustPolicy=QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.again = button("&Inspect again with", self._reinspect)
        self.keeping = button("Photo storage…", self._choose_keeping)
        self._engineers = boxed(row(self.again, self.other, self.keeping))
        left = column(self.table, row(self.totals, None, self.export, self._engineers))
        right = column(
            self.view, boxed(column(self.about), panel=True), self.reviewer, grow=self.view
        )
        self.trends, self.tabs = TrendCharts(), QTabWidget()
        self.tabs.addTab(side_by_side("history", left, right, 0.64), "In&spections")
        self.tabs.addTab(self.trends, "&Trends")
        self.tabs.currentChanged.connect(self.refresh)
        self.lay_out(boxed(column(self.search, self.tabs, grow=self.tabs)))
        self.job.running_changed.connect(self._enable)

    @property
    def current(self) -> Row | None:
        index = self.table.currentIndex()
        return self.model.rows[index.row()] if index.isValid() else None

    def refresh(self) -> None:
        project, search = self.project, self._search
        self._engineers.setVisible(not self.operator)
        if self.other.count() != len(versions := self.state.now.versions):
            self.other.clear()
            for version in reversed(versions):
                self.other.addItem(f"version {version.number}", version.number)

        def trends() -> tuple[Trends, list[str], Any]:
            found = project.trends(search)
            places = places_on(project.parts.versions.typical_part(found.version), found)
            return found, wording.about_alarms(project.alarms()), places

        if self.tabs.currentWidget() is self.trends:
            self._trends.ask(trends, lambda answer: self.trends.show_trends(*answer))
        else:
            self._more.forget()
            self._first.ask(
                lambda: (project.recent(PAGE, search), project.counts(search)), self._show_found
            )

    def _search_anew(self) -> None:
        try:
            search = self.search.search()
        except InspectorError as error:
            return self.bar.complain(str(error))
        self.bar.say("")
        if search != self._search:
            self._search = search
            self.refresh()
        return None

    def _load_more(self) -> None:
        more = partial(self.project.recent, PAGE, self._search, self.model.rows[-1]["id"])
        self._more.ask(more, lambda rows: self.model.extend(rows, len(rows) == PAGE))

    def _show_found(self, answer: tuple[list[Row], dict[str, int]]) -> None:
        rows, counts = answer
        self.totals.setText(
            f"{wording.count(sum(counts.values()), 'photo')}, yield {wording.yield_of(counts)}"
        )
        self._show_rows(rows, len(rows) == PAGE)

    def _show_rows(self, rows: list[Row], has_more: bool) -> None:
        self.model.show_rows(rows, has_more)
        self.table.selectRow(0) if rows else self._reopen()

    def _enable(self) -> None:
        for control in (self.export, self.again, self.keeping):
            control.setEnabled(not self.job.running)
        self.reviewer.allow(
            not self.job.running and bool(self.current and self.current["score"] is not None)
        )

    def _reopen(self) -> None:
        self._enable()
        self.about.setText(wording.about_row(found) if (found := self.current) else "")
        if found is None:
            return self.view.show_hint(NOTHING)

        def make() -> Picture:
            pixels, result = self.project.reopen(found["id"])
            return Picture.of(pixels, result.finding)

        self.view.show_threshold(found["threshold"])
        return self.view.load(make)

    def _review(self, word: str, queue: Queue | None) -> None:
        if (found := self.current) is None:
            return

        def work(_: object) -> tuple[ImportSummary, Row]:
            summary = self.project.review(found["id"], word, queue)
            return summary, self.project.recent(1, before=found["id"] + 1)[0]

        def done(answer: tuple[ImportSummary, Row]) -> None:
            found.update(answer[1])
            if queue:
                self.bar.tell(answer[0])
            self.table.viewport().update()
            self.about.setText(wording.about_row(self.current) if self.current else "")

        self.job.run(work, done)

    def _export(self) -> None:
        if file := dialogs.ask_file(self, "Save the search results", "history.csv"):
            save = partial(self.project.save_history, file, self._search)
            self.job.run(lambda _: save(), lambda _: self.bar.say(f"Saved {file}"))

    def _reinspect(self) -> None:
        work = partial(self.project.reinspect, self.other.currentData(), self._search)
        self.job.run(work, self._show_reinspection)

    def _show_reinspection(self, again: Reinspection) -> None:
        self._more.forget()
        rows = [row | {"change": f"now {new}"} for row, new, _ in again.changed[::-1]]
        self._show_rows(rows, False)
        figures = again.version, again.judged, len(again.changed), again.without_photo
        self.bar.say(wording.about_reinspection(*figures))
        self.totals.setText("Changed verdicts only")

    def _choose_keeping(self) -> None:
        self.job.run(lambda _: self.project.parts.history.kept_bytes(), self._ask_keeping)

    def _ask_keeping(self, used: int) -> None:
        options, which = self.state.now.options, QComboBox()
        which.addItems(get_args(Keep))
        which.setCurrentText(options.keep)
        room = QSpinBox(suffix=" MB", maximum=10**8, singleStep=500, value=options.kept_megabytes)
        about = label(wording.about_keeping(options, used), wrap=True)
        choices = row(label("Keep"), which, label("in at most"), room)
        if dialogs.Dialog(self, "Storage of inspected photos", about, choices).exec():
            keep: Any = which.currentText()
            self.change(partial(self.project.set_keeping, keep, room.value()))
