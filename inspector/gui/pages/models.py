"""Compare models on this part, and see what one has learned."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QComboBox, QStackedWidget, QTabWidget, QWidget

from inspector import wording
from inspector.evaluation.codes import CodeLength
from inspector.evaluation.comparison import Ranked
from inspector.gui import preferences, worker
from inspector.gui.state import ProjectState
from inspector.gui.widgets.basics import (
    TextTable,
    boxed,
    button,
    column,
    hint,
    label,
    row,
    side_by_side,
)
from inspector.gui.widgets.code_map import CodeMap, Survey
from inspector.gui.widgets.length_charts import LengthCharts
from inspector.gui.widgets.model_form import ModelForm
from inspector.gui.widgets.page import Page
from inspector.photos import Array
from inspector.project import Training
from inspector.settings import Settings
from inspector.support.errors import InspectorError

COMPARE = (
    "Tick models on the left, and click Compare.\n\nEach is trained as a version and measured on "
    "your holdout. The version in use stays in use."
)
LENGTH = (
    "Choose a pixel model on the left, and try it with codes from 1 to 128.\n\nA code that is too "
    "short cannot rebuild the part. One that is too long also rebuilds defects. pca takes seconds; "
    "other models take minutes."
)
MAP = (
    "See which photos a version finds similar.\n\nA new kind of defect shows as a group of its own "
    "among the rejected photos."
)


class ModelsPage(Page):
    def __init__(self, state: ProjectState) -> None:
        super().__init__(state)
        self.form = ModelForm()
        self.ranking = TextTable()
        self.lengths = LengthCharts()
        self.map = CodeMap()
        self.train = button("&Train this model", partial(self._with_settings, self._train))
        self.compare = button(
            "&Compare the ticked models", partial(self._with_settings, self._compare), True
        )
        self.use = button("Go to Versions", lambda: self.leads_to.emit("Versions"))
        self.try_lengths = button(
            "Try code &lengths", partial(self._with_settings, self._try_lengths), True
        )
        self.survey, self.version = button("&Map the codes of", self._survey, True), QComboBox()
        self.version.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.tabs, self._results = QTabWidget(), list[QStackedWidget]()
        table = boxed(column(self.ranking, label(wording.RANKING, "quiet", wrap=True)))
        self._add_tab("Compare", COMPARE, table, self.compare, self.use)
        self._add_tab("Code length", LENGTH, self.lengths, self.try_lengths)
        self._add_tab("Code map", MAP, self.map, self.survey, self.version)
        self.lay_out(side_by_side("models", column(self.form, self.train), column(self.tabs), 0.22))
        self.job.running_changed.connect(self._enable)

    def refresh(self) -> None:
        if self.version.count() != len(versions := self.state.now.versions):
            self.version.clear()
            for version in sorted(versions, key=lambda version: not version.active):
                self.version.addItem(
                    f"version {version.number} ({version.settings.model})", version.number
                )

    def _add_tab(self, name: str, empty: str, result: QWidget, *controls: QWidget) -> None:
        self._results.append(stack := QStackedWidget())
        stack.addWidget(hint(empty))
        stack.addWidget(result)
        layout = column(row(*controls, None), stack, grow=stack)
        layout.setContentsMargins(0, 8, 0, 0)
        self.tabs.addTab(boxed(layout), name)

    def _enable(self, running: bool) -> None:
        for control in (self.train, self.compare, self.try_lengths, self.survey):
            control.setEnabled(not running)

    def _with_settings(self, start: Callable[[Settings], None]) -> None:
        try:
            start(self.state.now.settings)
        except InspectorError as error:
            self.bar.complain(str(error))

    def _train(self, base: Settings) -> None:
        choices = self.form.chosen(base), False, preferences.backbone_folder()
        work = partial(worker.train, self.project.folder, self.project.user, *choices)
        self.job.run(work, self._trained, own_process=True)

    def _trained(self, training: Training) -> None:
        text = f"Version {training.version.number} is trained; see the Versions page."
        self.bar.say(text, "good")
        self.reload()

    def _compare(self, base: Settings) -> None:
        if not (ticked := self.form.ticked(base)):
            raise InspectorError("Tick the models to compare.")
        backbone = preferences.backbone_folder()
        work = partial(worker.compare_models, self.project.folder, ticked, backbone)
        self.job.run(work, self._show_ranking, own_process=True)

    def _show_ranking(self, ranked: list[Ranked]) -> None:
        self._results[0].setCurrentIndex(1)
        self.ranking.show_rows(wording.ranking(ranked))
        self.reload()

    def _try_lengths(self, base: Settings) -> None:
        work = partial(worker.code_lengths, self.project.folder, self.form.chosen(base))
        self.job.run(work, self._show_lengths, own_process=True)

    def _show_lengths(self, answer: tuple[list[Array], list[CodeLength]]) -> None:
        self._results[1].setCurrentIndex(1)
        self.lengths.show_points(*answer)

    def _survey(self) -> None:
        number, count = self.version.currentData(), self.map.count.value() or None
        self.job.run(
            lambda report: Survey.of(self.project.codes(number, report), count), self._show_survey
        )

    def _show_survey(self, survey: Survey) -> None:
        self._results[2].setCurrentIndex(1)
        self.map.show_survey(survey)
