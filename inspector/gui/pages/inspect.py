"""Open photos, see their verdicts, and confirm or overrule them."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtWidgets import QFileDialog, QMenu

from inspector import wording
from inspector.evaluation.labels import GOOD
from inspector.evaluation.persistent_shift import PersistentShift
from inspector.gui.jobs import InTurn, Latest
from inspector.gui.state import ProjectState
from inspector.gui.widgets import dialogs
from inspector.gui.widgets.basics import boxed, button, column, label, row, set_tone, side_by_side
from inspector.gui.widgets.page import Page
from inspector.gui.widgets.photo_view import Picture
from inspector.gui.widgets.result_list import ResultList
from inspector.gui.widgets.results import Entry
from inspector.gui.widgets.reviewing import ReviewBar, ShiftDialog
from inspector.gui.widgets.verdict import Banner, Comparison
from inspector.gui.widgets.viewer import Viewer
from inspector.inspection.result import Result
from inspector.photos import FileReference
from inspector.project.reviews import Queue
from inspector.storage.dataset import ImportSummary
from inspector.support.errors import PhotoError
from inspector.support.progress import OnProgress, with_progress

EMPTY = "Drop photos or a folder here to inspect them.\n\nF1 lists the keys."
HIDDEN = "No photo matches the filter."


class InspectPage(Page):
    for_operators = True

    def __init__(self, state: ProjectState) -> None:
        super().__init__(state)
        self.setAcceptDrops(True)
        self.list = ResultList()
        self.list.chosen.connect(self._load_current)
        self.setFocusProxy(self.list)
        self.open = button("Open photos…", self.choose_photos, main=True, keys="Ctrl+O")
        self.open_folder = button("Open folder…", self.choose_folder, keys="Ctrl+Shift+O")
        self.export = button("Export ▾", lambda: None, keys="Ctrl+S")
        self.export.setMenu(menu := QMenu(self))
        menu.addAction("&Table of these results (CSV)…", self._export_table)
        menu.addAction("&Heatmaps (PNG)…", self._export_heatmaps)
        menu.addAction("&Report (HTML)…", self._export_report)
        self.clear = button("Clear", self.list.model.clear)
        self.clear.setToolTip("Empty the list and the counters. The history keeps everything.")

        self.notice = label(wrap=True)
        set_tone(self.notice, "warning")
        self.offer = button("Review as a batch…", self._offer_batch)
        self._notice = boxed(column(self.notice, row(self.offer, None)), panel=True)
        self._notice.hide()
        self.banner, self.comparison = Banner(), Comparison()
        self.viewer, self.reviewer = Viewer(state, EMPTY), ReviewBar()
        self.reviewer.said.connect(self._review)
        self._pictures, self._reviews = Latest(self), InTurn(self)
        self._reviews.failed.connect(self.bar.complain)
        self._seen: Entry | None = None
        self._awaiting_first = False

        buttons = row(self.open, self.open_folder, None, self.export, self.clear)
        left = column(buttons, self.list, self._notice, grow=self.list)
        right = column(self.banner, self.viewer, self.comparison, self.reviewer, grow=self.viewer)
        self.lay_out(side_by_side("inspect", left, right, 0.39))
        self.job.running_changed.connect(self._enable)
        self.job.failed.connect(self._nothing_judged)
        self.list.model.modelReset.connect(self._enable)

    def refresh(self) -> None:
        if version := self.active:
            self.list.follow(version)
            shift = self.state.now.persistent_shift
            self._notice.setVisible(shift is not None)
            self.notice.setText(wording.about_persistent_shift(shift) if shift else "")
        self._enable()

    def receive(self, paths: list[str]) -> None:
        # The last part's verdict must not look like the next part's verdict.
        self.list.choose(None)
        self._show_none("Inspecting…")
        self._awaiting_first = True
        # Full-size maps would fill the memory, and are quick to draw again.
        inspect = partial(self.project.inspect, paths, with_map=False)
        self.job.stream(inspect, self._add, self.reload)

    def _enable(self) -> None:
        idle = not self.job.running
        for control in (self.open, self.open_folder, self.offer):
            control.setEnabled(idle)
        self.export.setEnabled(idle and self.list.model.rowCount() > 0)
        self.clear.setEnabled(idle and bool(self.list.model.entries))

    def _add(self, result: Result) -> None:
        entry = self.list.add(result)
        if self._awaiting_first:
            self._awaiting_first = False
            self.list.choose(entry)
            self.list.setFocus()

    def _nothing_judged(self, message: str) -> None:
        if self._awaiting_first:
            self._awaiting_first = False
            self._show_none(message)

    def _load_current(self) -> None:
        if entry := self.list.current:
            self._pictures.ask(lambda: _prepare(entry), self._show)
        else:
            self._show_none(HIDDEN if self.list.model.entries else EMPTY)

    def _show_none(self, text: str) -> None:
        self._pictures.forget()
        self._show((None, None, text))

    def _show(self, answer: tuple[Entry | None, Result | None, Picture | str]) -> None:
        self._seen, result, picture = answer
        about = ""
        if result and self.active and result.version != self.active.number:
            about = f"Judged by version {result.version}; version {self.active.number} is in use."
        self.banner.show_result(result, "No verdict", about)
        self.comparison.show_result(result)
        self.viewer.show_result(self._seen.name if self._seen else "", result, picture)
        self.reviewer.allow(bool(result and result.finding))

    def _review(self, word: str, queue: Queue | None) -> None:
        # A key that is pressed before the next photo appears must not label that photo.
        if (entry := self._seen) is None or entry is not self.list.current:
            return
        review = partial(self.project.review, entry.result.id or 0, word, queue)
        self._reviews.add(review, partial(self._reviewed, entry, word, queue))
        self.list.step(1)

    def _reviewed(
        self, entry: Entry, word: str, queue: Queue | None, summary: ImportSummary
    ) -> None:
        entry.label = word
        self.list.table.viewport().update()
        said = f"{entry.name} is {'good' if entry.label == GOOD else 'defective'}: {entry.said}."
        if refusal := next(iter(summary.refused.values()), None):
            self.bar.say(f"{said} The photo was not added. {refusal}", "warning")
        else:
            self.bar.say(f"{said} Added to the {queue} photos." if queue else said)

    def _offer_batch(self) -> None:
        if shift := self.state.now.persistent_shift:
            find = self.project.parts.history.photo_reference
            ids = [row["id"] for row in shift.rows]
            self.job.run(lambda _: {key: find(key) for key in ids}, partial(self._ask_which, shift))

    def _ask_which(self, shift: PersistentShift, files: dict[int, FileReference | None]) -> None:
        dialog = ShiftDialog(self, shift, files)
        if dialog.exec():
            ids, name = dialog.confirmed, dialog.name.text()
            for entry in self.list.model.entries:
                entry.label = GOOD if entry.result.id in ids else entry.label
            self.job.run(partial(self.project.review, ids, GOOD, "training", name), self._queued)

    def _queued(self, summary: ImportSummary) -> None:
        self.bar.tell(summary)
        self.reload()

    def _export_table(self) -> None:
        file = dialogs.ask_file(self, "Save the table", "results.csv")
        self._export(file, lambda results, _: self.project.save_table(results, file))

    def _export_heatmaps(self) -> None:
        folder = QFileDialog.getExistingDirectory(self, "Choose a folder for the heatmaps")
        self._export(folder, lambda results, p: self.project.save_heatmaps(results, folder, p))

    def _export_report(self) -> None:
        file = dialogs.ask_file(self, "Save the report", "inspection.html")
        self._export(file, lambda results, p: self.project.save_report(results, file, p))

    def _export(self, target: str, save: Callable[[list[Result], OnProgress], Any]) -> None:
        """Export the photos that the filter shows, with the verdicts that the list shows."""
        entries = self.list.model.shown

        def work(report: OnProgress) -> str:
            save([entry.judged() for entry in with_progress(report, "Exporting", entries)], report)
            return f"Saved {wording.count(len(entries), 'result')} to {target}"

        if target:
            self.job.run(work, self.bar.say)


def _prepare(entry: Entry) -> tuple[Entry, Result, Picture | str]:
    result = entry.judged()
    if result.finding is None:
        return entry, result, "There is no photo to show."
    try:
        return entry, result, Picture.of(result.photo(), result.finding)
    except PhotoError as error:
        return entry, result, f"The photo can no longer be shown. {error}"
