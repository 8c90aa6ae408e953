"""Set the threshold with charts of labelled photos. Nothing changes until Apply."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QFileDialog, QStackedWidget, QTabWidget

from inspector import wording
from inspector.evaluation.holdout import Holdout, Scored
from inspector.evaluation.labels import DEFECTIVE, GOOD
from inspector.evaluation.rates import Rate
from inspector.gui.jobs import Latest
from inspector.gui.state import ProjectState
from inspector.gui.widgets.basics import (
    TextTable,
    boxed,
    button,
    column,
    hint,
    label,
    row,
    set_quietly,
    set_tone,
    side_by_side,
)
from inspector.gui.widgets.figures import Curves, Meaning, Tiles
from inspector.gui.widgets.galleries import Galleries
from inspector.gui.widgets.histograms import Histograms
from inspector.gui.widgets.page import Page
from inspector.gui.widgets.photo_view import PhotoView, Picture
from inspector.gui.widgets.threshold_controls import ThresholdControls
from inspector.inspection.decision import DecisionRule
from inspector.settings import Goal
from inspector.storage.dataset import ImportSummary
from inspector.storage.versions import Version
from inspector.support.errors import InspectorError

EMPTY = (
    "To see what a threshold does, add labelled photos that are not in training.\n\n"
    "Drop a folder that holds a folder named good and one for each kind of defect, or a table "
    "of photos and labels.\nOr use the keys: on the Inspect page, choose “Add to the holdout”, and "
    "press G or D."
)
NO_PHOTO = "Click a dot or a thumbnail to see the photo."
REST_MS = 200  # how long the threshold must stay unchanged before a new cross-validation
NARROWEST_REVIEW = 0.001


@dataclass(frozen=True)
class Thresholds:
    """The threshold and the review threshold, as the page shows them."""

    threshold: float
    review: float | None
    goal: Goal | None = None  # set while the threshold is the one that this goal suggests

    @classmethod
    def of(cls, version: Version) -> "Thresholds":
        return cls(version.threshold, version.review_threshold, version.chosen_for)


class ThresholdPage(Page):
    for_operators = True

    def __init__(self, state: ProjectState) -> None:
        super().__init__(state)
        self.holdout = Holdout([])
        self.in_view: Scored | None = None
        self.proposal = self._in_force = Thresholds(0, None)
        self._locked = self._can_undo = self._photos_added = False
        self._loader, self._rest = Latest(self), QTimer(self, singleShot=True, interval=REST_MS)
        self._loader.failed.connect(self.bar.complain)
        self._rest.timeout.connect(self._cross_validate)

        self.tiles, self.histograms, self.controls = Tiles(), Histograms(), ThresholdControls()
        self._chart = QStackedWidget()
        self._chart.addWidget(hint(EMPTY))
        self._chart.addWidget(self.histograms)
        self.setFocusProxy(self.histograms)
        self.curves, self.meaning, self.log = Curves(), Meaning(), TextTable()
        self.details = QTabWidget()
        self.details.addTab(self.curves, "&Curves and counts")
        self.details.addTab(self.meaning, "What it &means")
        self.details.addTab(self.log, "&Log of changes")
        self.details.setFixedHeight(215)

        self.galleries, self.view, self.caption = Galleries(), PhotoView(NO_PHOTO), label()
        self.view.take_keys()
        self.caption.setMinimumWidth(1)
        self._editing = (
            button("Add folder…", self.choose_folder, keys="Ctrl+Shift+O"),
            button("Add table…", self._choose_table, keys="Ctrl+O"),
            button("Empty", self._empty),
            button("G  Good", partial(self._relabel, GOOD), keys="G"),
            button("D  Defective", partial(self._relabel, DEFECTIVE), keys="D"),
            button("Remove", self._remove, keys="Del"),
        )
        self._top = boxed(row(label("Holdout", "heading"), None, *self._editing[:3]))
        self._bottom = boxed(row(label("Relabel", "quiet"), *self._editing[3:], None))
        self.galleries.setFixedHeight(180)
        left = column(self.tiles, self._chart, self.controls, self.details, grow=self._chart)
        right = column(
            self._top, self.galleries, self.caption, self.view, self._bottom, grow=self.view
        )
        self.lay_out(side_by_side("threshold", left, right, 0.66))
        self._connect()

    def _connect(self) -> None:
        for signal in (self.histograms.moved, self.controls.typed):
            signal.connect(self.propose)
        for signal in (self.histograms.review_moved, self.controls.review_typed):
            signal.connect(self._propose_review)
        for signal in (self.histograms.clicked, self.galleries.chosen):
            signal.connect(self._show_photo)
        self.controls.suggested.connect(self._suggest)
        self.controls.applied.connect(self._apply)
        self.controls.undone.connect(
            lambda: self.job.run(lambda _: self.project.undo_threshold(), self.reload)
        )
        self.meaning.rate_changed.connect(
            lambda r: self.change(partial(self.project.set_defect_rate, r))
        )
        self.job.running_changed.connect(self._enable)

    def refresh(self) -> None:
        assert self.active
        options = self.state.now.options
        log = self.state.now.threshold_log
        number = self.active.number
        self._locked = self.operator and options.pin is not None
        self._can_undo = [change for change in log if change.version == number][-1].can_undo
        self.log.show_rows(wording.changes(reversed(log)))
        set_quietly(self.meaning.rate, 100 * options.defect_rate)
        for part in (self._top, self._bottom):
            part.setVisible(not self.operator)
        self.setAcceptDrops(not self.operator)
        if Thresholds.of(self.active) != self._in_force:
            self.proposal = self._in_force = Thresholds.of(self.active)
            self.controls.show_goal(self.active.goal or Goal())
        self._enable()

        def load() -> Holdout:
            Rate(0, 1).at_most()  # load scipy here, and not on the window's thread
            return self.project.holdout(number)

        self._loader.ask(load, self._show_holdout)

    def receive(self, paths: list[str]) -> None:
        if len(paths) == 1:
            self.run_labelled(partial(self.project.add_holdout, paths[0]), self._added)
        else:
            self.bar.complain("Drop the one folder or table that holds all labelled photos.")

    def propose(self, threshold: float, goal: Goal | None = None) -> None:
        """Show what this threshold would do."""
        review = self.proposal.review and max(self.proposal.review, threshold + NARROWEST_REVIEW)
        self._show(Thresholds(threshold, review, goal))

    def _propose_review(self, review: float | None) -> None:
        lowest = self.proposal.threshold + NARROWEST_REVIEW
        self._show(replace(self.proposal, review=None if review is None else max(review, lowest)))

    def _suggest(self) -> None:
        try:
            self.bar.say(self._show_suggestion())
        except InspectorError as error:
            self.bar.complain(str(error))

    def _show_suggestion(self) -> str:
        """Move the threshold to what the chosen goal suggests, and describe the move."""
        goal = self.controls.chosen_goal(self.meaning.rate.value() / 100)
        proposal = self.holdout.propose(goal, self._in_force.threshold)
        self.propose(proposal.after.threshold, goal)
        return wording.about_proposal(proposal)

    def _show(self, proposal: Thresholds) -> None:
        self.proposal, report = proposal, self.holdout.report(proposal.threshold, proposal.review)
        for with_lines in (self.controls, self.histograms):
            with_lines.show_lines(proposal.threshold, proposal.review)
        for with_figures in (self.tiles, self.curves, self.meaning):
            with_figures.show_report(report)
        self.galleries.show_report(self.holdout, report)
        self.view.show_threshold(proposal.threshold)
        self._describe_photo()
        self._enable()
        self._rest.start()

    def _show_holdout(self, holdout: Holdout) -> None:
        same_photos = holdout.photos == self.holdout.photos
        self.holdout, proposal = holdout, self.proposal
        self._chart.setCurrentIndex(bool(holdout.photos))
        self.histograms.show_holdout(
            holdout, proposal.threshold, proposal.review or proposal.threshold
        )
        self.curves.show_holdout(holdout)
        # A goal may suggest another threshold for other photos.
        self._show(
            proposal if same_photos or proposal == self._in_force else replace(proposal, goal=None)
        )
        if self._photos_added and not same_photos and self.proposal == self._in_force:
            with suppress(InspectorError):  # the holdout lacks good or defective photos
                self.bar.add_line(self._show_suggestion())
            if self.proposal.threshold == self._in_force.threshold:  # there is nothing to apply
                self._show(self._in_force)
        self._photos_added = False
        key = self.in_view and self.in_view.photo.id
        self._show_photo(next((s for s in holdout.photos if s.photo.id == key), None))
        if self.in_view is None:
            self.galleries.show_first()
            self._show_photo(self.galleries.grid.current)
        if self.isVisible() and self.focusWidget() in (None, self):
            self.histograms.setFocus(Qt.FocusReason.OtherFocusReason)

    def _cross_validate(self) -> None:
        estimate = self.holdout.cross_validated(self.proposal.threshold, self.proposal.goal)
        self.meaning.crossed.setText(wording.about_cross_validation(estimate))

    def _enable(self) -> None:
        idle, changed = not self.job.running, self.proposal != self._in_force
        controls = self.controls
        controls.apply.setEnabled(idle and changed and not self._locked)
        controls.undo.setEnabled(idle and self._can_undo and not self._locked)
        controls.suggest.setEnabled(bool(self.holdout.photos))
        state = (
            f"{self._in_force.threshold:.3f} in use; {self.proposal.threshold:.3f} not applied yet."
            if changed
            else "In use."
        )
        controls.state.setText("An engineer has locked the threshold." if self._locked else state)
        set_tone(controls.state, "warning" if changed or self._locked else "quiet")
        needs = (True, True, self.holdout.photos, self.in_view, self.in_view, self.in_view)
        for control, needed in zip(self._editing, needs, strict=True):
            control.setEnabled(idle and bool(needed))

    def _show_photo(self, scored: Scored | None) -> None:
        self.in_view, project = scored, self.project
        self.histograms.mark(scored)
        self._describe_photo()
        self._enable()
        if scored is None:
            self.view.show_hint(NO_PHOTO if self.holdout.photos else "")
        else:
            self.view.load(
                lambda: Picture.of(pixels := scored.photo.read(), project.examine(pixels))
            )

    def _describe_photo(self) -> None:
        if scored := self.in_view:
            verdict = scored.verdict(DecisionRule(self.proposal.threshold, self.proposal.review))
            set_tone(self.caption, "text" if (verdict == "pass") == scored.is_good else "warning")
            self.caption.setText(
                f"Labelled {scored.photo.label}, judged {verdict} at {scored.score:.2f}: "
                f"{scored.photo.name}"
            )
        else:
            self.caption.clear()

    def _apply(self) -> None:
        assert self.active
        self.controls.value.interpretText()
        proposal, note, number = self.proposal, self.controls.note.text(), self.active.number
        choice, project = proposal.goal or proposal.threshold, self.project
        self.controls.note.clear()
        self.job.run(
            lambda _: project.set_threshold(choice, proposal.review, note, number), self.reload
        )

    def _choose_table(self) -> None:
        if file := QFileDialog.getOpenFileName(
            self, "Choose labels", "", "Tables (*.csv *.xlsx *.xlsm *.txt *.tsv)"
        )[0]:
            self.receive([file])

    def _relabel(self, word: str) -> None:
        if self.in_view and self.in_view.is_good != (word == GOOD):
            self.change(partial(self.project.relabel, self.in_view.photo.id, word))

    def _remove(self) -> None:
        if self.in_view and self.confirm(f"Take {self.in_view.photo.name} out of the holdout?"):
            self.change(partial(self.project.remove_photos, [self.in_view.photo.id]))

    def _empty(self) -> None:
        if self.confirm("Take all photos out of the holdout? The threshold stays as it is."):
            ids, project = [scored.photo.id for scored in self.holdout.photos], self.project
            self.job.run(lambda _: project.remove_photos(ids), self.reload)

    def _added(self, summary: ImportSummary) -> None:
        self.bar.tell(summary)
        self._photos_added = True
        self.reload()
