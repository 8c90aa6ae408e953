"""The pages of one project, in the order of the work, and which of them are shown."""

from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QComboBox, QLineEdit, QTabWidget

from inspector.gui import preferences
from inspector.gui.jobs import Job
from inspector.gui.pages.conditions import ConditionsPage
from inspector.gui.pages.history import HistoryPage
from inspector.gui.pages.inspect import InspectPage
from inspector.gui.pages.line import LinePage
from inspector.gui.pages.models import ModelsPage
from inspector.gui.pages.threshold import ThresholdPage
from inspector.gui.pages.train import TrainPage
from inspector.gui.pages.versions import VersionsPage
from inspector.gui.pages.zones import ZonesPage
from inspector.gui.state import ProjectState
from inspector.gui.widgets.basics import boxed, column, ignore_wheel, label, on_key, row
from inspector.gui.widgets.page import Page

KINDS: dict[str, type[Page]] = {
    "Train": TrainPage,
    "Inspect": InspectPage,
    "Threshold": ThresholdPage,
    "Line": LinePage,
    "History": HistoryPage,
    "Zones": ZonesPage,
    "Versions": VersionsPage,
    "Conditions": ConditionsPage,
    "Models": ModelsPage,
}
ORDER = list(KINDS.values())
CHARTED = (ThresholdPage, HistoryPage, ModelsPage)  # too slow to build only when opened
CALM_MS = 300

P = TypeVar("P", bound=Page)


class Pages(QTabWidget):
    """The tabs of a project. A page is built on first use or earlier, and refreshed when shown."""

    product_chosen = Signal(str)  # another project's folder

    def __init__(self, state: ProjectState, operator: bool) -> None:
        super().__init__()
        self.setObjectName("pages")
        project = state.project
        self.state, self.project, self._operator = state, project, operator
        state.setParent(self)
        state.changed.connect(self.refresh)
        state.failed.connect(lambda message: self.current.bar.complain(message))
        self._built: dict[type[Page], Page] = {}
        self._holders = [column() for _ in KINDS]
        for number, (name, holder) in enumerate(zip(KINDS, self._holders, strict=True), 1):
            self.addTab(boxed(holder), f"&{number}  {name}")
        self.setCurrentIndex(ORDER.index(InspectPage if state.now.versions else TrainPage))

        self.status = label(role="quiet")
        self.name = QLineEdit(preferences.recall("name", "") or project.user, maxLength=60)
        self.name.setToolTip("Your name (Ctrl+N). The app records it with changes and reviews.")
        self.name.setPlaceholderText("Your name")
        self.name.setFixedWidth(100)
        self.name.setFocusPolicy(Qt.FocusPolicy.ClickFocus)  # or it would take shortcut keys
        self.name.textChanged.connect(self._sign)
        self.name.returnPressed.connect(lambda: self.current.setFocus())
        project.user = self.name.text()
        self.product = QComboBox()
        self.product.setToolTip("Change the product (Ctrl+P)")
        self.product.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.product.setFixedWidth(140)
        for folder in dict.fromkeys([str(project.folder), *preferences.recent_projects()]):
            self.product.addItem(Path(folder).name, folder)
        self.product.activated.connect(self._choose_product)
        on_key(self, "Ctrl+N", self.name.setFocus)
        on_key(self, "Ctrl+P", self.product.showPopup)
        corner = row(self.product, self.status, self.name)
        corner.setContentsMargins(0, 2, 14, 4)
        self.setCornerWidget(boxed(corner), Qt.Corner.TopRightCorner)
        ignore_wheel(self)
        self.currentChanged.connect(self._arrive)
        self._calm = QTimer(self, interval=CALM_MS)
        self._calm.timeout.connect(self._build_ahead)
        self._calm.start()

    @property
    def current(self) -> Page:
        return self.page(ORDER[self.currentIndex()])

    def page(self, kind: type[P]) -> P:
        if kind not in self._built:
            self._built[kind] = made = kind(self.state)
            made.leads_to.connect(lambda name: self.turn_to(KINDS[name]))
            if isinstance(made, LinePage):
                made.judged.connect(self.page(InspectPage).list.add)
            preferences.restore_layout(made)
            ignore_wheel(made)
            self._holders[ORDER.index(kind)].addWidget(made)
        page = self._built[kind]
        assert isinstance(page, kind)
        return page

    def turn_to(self, kind: type[P]) -> P:
        self.setCurrentIndex(ORDER.index(kind))
        return self.page(kind)

    def is_busy(self, kind: type[Page]) -> bool:
        return kind in self._built and self._built[kind].job.running

    def show_mode(self, operator: bool) -> None:
        self._operator = operator
        if operator and not ORDER[self.currentIndex()].for_operators:
            self.turn_to(InspectPage)
        for place, kind in enumerate(ORDER):
            self.setTabVisible(place, kind.for_operators or not operator)
        self._arrive()

    def refresh(self) -> None:
        active = self.state.now.active
        self.current.show_project(self._operator)
        self.status.setText(f"Version {active.number}" if active else "Not trained yet")

    def may_close(self, changing_product: bool) -> bool:
        """Return whether the project may close. If a page is busy, ask the user.

        A change of product needs no question for a station, which continues with the new product.
        """
        long_running = ("Train", "Models") if changing_product else ("Train", "Models", "Line")
        busy = [name for name in long_running if self.is_busy(KINDS[name])]
        return not busy or self.current.confirm(f"Stop the work on the {busy[0]} page?")

    def _build_ahead(self) -> None:
        """Build the next slow page in advance, but only while no job needs the processor."""
        waiting = [kind for kind in CHARTED if kind not in self._built]
        if not waiting:
            self._calm.stop()
        elif not any(job.running for job in self.findChildren(Job)):
            self.page(waiting[0])

    def _arrive(self) -> None:
        self.current.show()
        self.refresh()
        self.state.check()
        self.current.setFocus()

    def _choose_product(self, place: int) -> None:
        self.product.setCurrentIndex(0)
        if place:
            self.product_chosen.emit(self.product.itemData(place))

    def _sign(self, name: str) -> None:
        self.project.user = name.strip() or "unnamed"
        preferences.remember("name", name)
