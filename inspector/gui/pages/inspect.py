"""Open photos and see their verdicts."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from PySide6.QtWidgets import QCheckBox

from inspector.detection.verdict import Result, judge
from inspector.errors import PhotoError
from inspector.gui.jobs import Latest
from inspector.gui.widgets.basics import button, column, label, row, side_by_side
from inspector.gui.widgets.page import Page
from inspector.gui.widgets.photo_view import PhotoView, Picture
from inspector.gui.widgets.results import ResultsModel, results_table
from inspector.gui.widgets.verdict import Banner, Comparison, Legend
from inspector.progress import OnProgress
from inspector.project import Project

EMPTY = "Drop photos or a folder here to inspect them.\n\nScroll to zoom, and drag to move."


class InspectPage(Page):
    def __init__(self, project: Project) -> None:
        super().__init__(project)
        self.model = ResultsModel()
        self.table = results_table(self.model)
        self.table.selectionModel().currentRowChanged.connect(self._load_current)
        self.open = button("Open photos…", self.choose_photos, main=True)
        self.open_folder = button("Open folder…", self.choose_folder)
        self.counts = label(role="quiet")
        self.banner, self.comparison, self.view = Banner(), Comparison(), PhotoView(EMPTY)
        self._name = label(role="quiet")
        self._name.setMinimumWidth(1)
        self.heat, self.outline = QCheckBox("&Heatmap"), QCheckBox("Part &outline")
        self.heat.toggled.connect(self.view.show_heat)
        self.outline.toggled.connect(self.view.show_part)
        self.heat.setChecked(True)
        self.view.show_part(False)
        self._pictures = Latest(self)
        self._pictures.done.connect(self._show)
        self._first_new = 0

        left = column(row(self.open, self.open_folder, None), self.table, self.counts)
        fit = button("&Fit", self.view.fit)
        tools = row(self._name, Legend(), self.heat, self.outline, fit, grow=self._name)
        tools.setSpacing(16)
        right = column(self.banner, self.view, tools, self.comparison, grow=self.view)
        self.lay_out(side_by_side(left, right, 0.35))
        self.job.item.connect(self._add)
        self.job.running_changed.connect(self._enable)
        self.job.done.connect(self.refresh)
        self.job.failed.connect(self._nothing_judged)

    def refresh(self) -> None:
        for version in self.project.versions():
            if version.active:
                self.model.follow_threshold(version.number, version.threshold)
        self._count()
        self._load_current()

    def receive(self, paths: list[str]) -> None:
        project = self.project

        def inspect(report: OnProgress) -> Iterator[Result]:
            # Full-size maps would fill the memory, and are quick to make again.
            return (replace(result, map=None) for result in project.inspect(paths, report))

        self._first_new = len(self.model.results)
        # The last part's verdict must not be taken for the next one's.
        self.table.selectionModel().clear()
        self._show((None, "Inspecting…"))
        self.job.start(inspect)

    def _enable(self, running: bool) -> None:
        self.open.setEnabled(not running)
        self.open_folder.setEnabled(not running)

    def _add(self, result: Result) -> None:
        self.model.append(result)
        self._count()
        if len(self.model.results) == self._first_new + 1:
            self.table.selectRow(self._first_new)
            self.table.setFocus()

    def _count(self) -> None:
        counts = self.model.counts
        self.counts.setText("    ".join(f"{counts[name]} {name}" for name in sorted(counts)))

    def _nothing_judged(self, message: str) -> None:
        if len(self.model.results) == self._first_new:
            self._show((None, message))

    def _load_current(self) -> None:
        if (index := self.table.currentIndex()).isValid():
            result = self.model.results[index.row()]
            self._pictures.ask(lambda: _prepare(result))

    def _show(self, answer: tuple[Result | None, Picture | str]) -> None:
        result, picture = answer
        if result and not self.table.currentIndex().isValid():
            return
        self.banner.show_result(result, "No verdict")
        self.comparison.show_result(result)
        self._name.setText(Path(result.path).name if result else "")
        if isinstance(picture, Picture):
            self.view.show_picture(picture)
        else:
            self.view.show_hint(picture)


def _prepare(result: Result) -> tuple[Result, Picture | str]:
    if result.finding is None:
        return result, "There is no photo to show."
    result = judge(result.path, result.finding, result.threshold, result.version)
    try:
        return result, Picture.of(result.path, result)
    except PhotoError as error:
        return result, f"The photo can no longer be shown. {error}"
