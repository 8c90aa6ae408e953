"""Set the threshold by eye, against labelled photos."""

from functools import partial

from PySide6.QtWidgets import QDoubleSpinBox, QLabel, QListWidget, QStackedWidget, QWidget

from inspector import wording
from inspector.detection.verdict import judge, verdict_of
from inspector.evaluation.holdout import GOOD, Holdout, Scored
from inspector.gui.jobs import Latest
from inspector.gui.widgets.basics import boxed, button, column, label, row, side_by_side
from inspector.gui.widgets.charts import Histograms
from inspector.gui.widgets.page import Page
from inspector.gui.widgets.photo_view import PhotoView, Picture
from inspector.project import Project
from inspector.storage.album import Intake

EMPTY = (
    "Drop a folder of labelled photos here.\n\nIt holds a folder named good, and one for each kind "
    "of defect.\nUse photos that are not in training."
)
NO_MISTAKES = "At this threshold, no holdout photo is judged wrongly."
MOST_LISTED = 100


class ThresholdPage(Page):
    def __init__(self, project: Project) -> None:
        super().__init__(project)
        self._holdout, self._mistakes = Holdout([]), list[Scored]()
        self._in_force = self._proposed = 0.0
        self._version, self._described = 0, ""
        self.load = button("Add labelled folder…", self.choose_folder)
        self.clear = button("Empty the holdout", self._clear)
        self.histograms = Histograms()
        self.histograms.dragged.connect(self.propose)
        self._chart = QStackedWidget()
        self._chart.addWidget(boxed(column(label(EMPTY, "hint")), panel=True))
        self._chart.addWidget(self.histograms)
        self.value = QDoubleSpinBox(decimals=3, singleStep=0.01, maximum=9999)
        self.value.setKeyboardTracking(False)
        self.value.valueChanged.connect(self.propose)
        self.balance = button("Suggest", lambda: self.propose(self._holdout.balanced()))
        self.balance.setToolTip("The threshold that weighs escapes and false rejects alike.")
        self.apply = button("Apply", self._apply, main=True)
        self.state = label(role="quiet", wrap=True)
        self.escapes, self.false_rejects, self.rates = (label(role="figure") for _ in range(3))

        self.mistakes = QListWidget()
        self.mistakes.currentRowChanged.connect(self._load_mistake)
        self.view = PhotoView(NO_MISTAKES)
        self.view.show_part(False)
        self._pictures = Latest(self)
        self._pictures.done.connect(self._show_mistake)
        self._pictures.failed.connect(self.view.show_hint)

        def tile(figure: QLabel, meaning: str) -> QWidget:
            return boxed(column(figure, label(meaning, "quiet")), panel=True)

        tiles = row(
            tile(self.escapes, "Escapes: defects that pass"),
            tile(self.false_rejects, "False rejects: good parts rejected"),
            tile(self.rates, "Precision / recall"),
        )
        controls = row(
            label("Threshold"), self.value, self.balance, self.apply, self.state, grow=self.state
        )
        left = column(
            row(self.load, self.clear, None), tiles, self._chart, controls, grow=self._chart
        )
        right = column(label("Judged wrongly", "heading"), self.mistakes, self.view, grow=self.view)
        self.lay_out(side_by_side(left, right, 0.66))
        self.job.running_changed.connect(lambda: self.propose(self._proposed))
        self.job.done.connect(self._finish)

    def refresh(self) -> None:
        if self.project.versions():
            version, self._holdout = self.project.version(), self.project.holdout()
            self._in_force, self._version = version.threshold, version.number
            self._described = wording.about_threshold(version)
            self._chart.setCurrentIndex(bool(self._holdout.photos))
            self.histograms.show_holdout(self._holdout, version.threshold)
            self.propose(version.threshold)
            self._load_mistake()

    def receive(self, paths: list[str]) -> None:
        if len(paths) == 1:
            self.job.start(partial(self.project.add_holdout, paths[0]))
        else:
            self.bar.complain("Drop the one folder that holds the folders of labelled photos.")

    def propose(self, threshold: float) -> None:
        """Show what this threshold would do. Nothing changes until Apply."""
        self._proposed, idle = threshold, not self.job.running
        self.value.blockSignals(True)
        self.value.setValue(threshold)
        self.value.blockSignals(False)
        self.histograms.line.setValue(threshold)
        report, changed = self._holdout.report(threshold), threshold != self._in_force
        self.escapes.setText(f"{report.escapes} of {report.defective}")
        self.false_rejects.setText(f"{report.false_rejects} of {report.good}")
        rates = (
            "-" if rate is None else f"{rate:.0%}" for rate in (report.precision, report.recall)
        )
        self.rates.setText(" / ".join(rates))
        self.state.setText(
            f"Not applied yet; {self._in_force:.3f} is in use." if changed else self._described
        )
        self.apply.setEnabled(idle and changed)
        self.balance.setEnabled(self._holdout.can_balance)
        self.load.setEnabled(idle)
        self.clear.setEnabled(idle and bool(self._holdout.photos))
        self._list_mistakes()

    def _list_mistakes(self) -> None:
        wrong = [
            photo
            for photo in self._holdout.photos
            if (verdict_of(photo.score, photo.judgeable, self._proposed) == "pass")
            != (photo.label == GOOD)
        ]
        wrong = sorted(wrong, key=lambda photo: abs(photo.score - self._proposed))[:MOST_LISTED]
        if set(wrong) != set(self._mistakes):
            self._mistakes = wrong
            self.mistakes.clear()
            for photo in wrong:
                kind = "False reject" if photo.label == GOOD else f"Escape ({photo.label})"
                score = f"{photo.score:.2f}" if photo.judgeable else "cannot be judged"
                self.mistakes.addItem(f"{kind}   {score}   {photo.name}")
            self.mistakes.setCurrentRow(0)
            self._load_mistake()

    def _load_mistake(self) -> None:
        place, project = self.mistakes.currentRow(), self.project
        file = self._mistakes[place].file if 0 <= place < len(self._mistakes) else None
        threshold, version = self._proposed, self._version
        self._pictures.ask(
            lambda: (
                file and Picture.of(file, judge(file, project.examine(file), threshold, version))
            )
        )

    def _show_mistake(self, picture: Picture | None) -> None:
        if picture:
            self.view.show_picture(picture)
        else:
            self.view.show_hint(NO_MISTAKES if self._holdout.photos else "")

    def _apply(self) -> None:
        threshold = self._proposed
        self.job.start(lambda _: self.project.set_threshold(threshold))

    def _clear(self) -> None:
        if self.confirm("Take all photos out of the holdout? The threshold stays as it is."):
            project = self.project
            self.job.start(
                lambda _: project.remove_photos([p.id for p in project.holdout_photos()])
            )

    def _finish(self, answer: object) -> None:
        if isinstance(answer, Intake):
            self.bar.tell(answer)
        self.changed.emit()
