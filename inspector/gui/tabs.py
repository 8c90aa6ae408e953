"""The pages of one project, in the order of the work, and which of them are shown."""

from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QComboBox, QLineEdit, QTabWidget

from inspector.errors import InspectorError
from inspector.gui import preferences
from inspector.gui.pages.conditions import ConditionsPage
from inspector.gui.pages.history import HistoryPage
from inspector.gui.pages.inspect import InspectPage
from inspector.gui.pages.line import LinePage
from inspector.gui.pages.models import ModelsPage
from inspector.gui.pages.threshold import ThresholdPage
from inspector.gui.pages.train import TrainPage
from inspector.gui.pages.versions import VersionsPage
from inspector.gui.pages.zones import ZonesPage
from inspector.gui.widgets.basics import boxed, label, on_key, row
from inspector.gui.widgets.page import Page
from inspector.project import Project


class Pages(QTabWidget):
    product_chosen = Signal(str)  # another project's folder

    def __init__(self, project: Project) -> None:
        super().__init__()
        self.setObjectName("pages")
        self.project = project
        self.train, self.inspect = TrainPage(project), InspectPage(project)
        self.threshold, self.zones = ThresholdPage(project), ZonesPage(project)
        self.versions, self.conditions = VersionsPage(project), ConditionsPage(project)
        self.models = ModelsPage(project)
        self.line, self.history = LinePage(project), HistoryPage(project)
        self.line.judged.connect(self.inspect.list.add)
        self._pages: dict[str, Page] = {
            "Train": self.train,
            "Inspect": self.inspect,
            "Threshold": self.threshold,
            "Line": self.line,
            "History": self.history,
            "Zones": self.zones,
            "Versions": self.versions,
            "Conditions": self.conditions,
            "Models": self.models,
        }
        for number, (name, page) in enumerate(self._pages.items(), 1):
            self.addTab(page, f"&{number}  {name}")
            page.changed.connect(self.refresh)
            page.leads_to.connect(lambda name: self.setCurrentWidget(self._pages[name]))

        self.status = label(role="quiet")
        self.name = QLineEdit(preferences.recall("name", "") or project.user, maxLength=60)
        self.name.setToolTip(
            "Your name (Ctrl+N). It goes on record with each threshold change and review."
        )
        self.name.setFixedWidth(100)
        self.name.setPlaceholderText("Your name")
        self.name.setFocusPolicy(Qt.FocusPolicy.ClickFocus)  # or it would catch stray keys
        on_key(self, "Ctrl+N", self.name.setFocus)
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
        on_key(self, "Ctrl+P", self.product.showPopup)
        corner = row(self.product, self.status, self.name)
        corner.setContentsMargins(0, 2, 14, 4)
        self.setCornerWidget(boxed(corner), Qt.Corner.TopRightCorner)

    @property
    def current(self) -> Page:
        return list(self._pages.values())[self.currentIndex()]

    def begin(self) -> None:
        if self.project.versions():
            self.setCurrentWidget(self.inspect)
        self.currentChanged.connect(self.refresh)
        self.currentChanged.connect(lambda: self.current.setFocus())
        self.refresh()
        self.current.setFocus()

    def show_mode(self, operator: bool) -> None:
        if operator and not self.current.for_operators:
            self.setCurrentWidget(self.inspect)
        for page in self._pages.values():
            page.operator = operator
            self.setTabVisible(self.indexOf(page), page.for_operators or not operator)
        self.refresh()

    def refresh(self) -> None:
        """Only the page in view; any other is refreshed when it is turned to."""
        try:
            active = next((v for v in self.project.versions() if v.active), None)
            self.current.show_project(active)
        except InspectorError as error:
            self.current.bar.complain(str(error))
            return
        self.status.setText(f"Version {active.number}" if active else "Not trained yet")

    def may_close(self) -> bool:
        return not self.train.job.running or self.train.confirm("Stop the work on the Train page?")

    def _choose_product(self, place: int) -> None:
        self.product.setCurrentIndex(0)
        if place:
            self.product_chosen.emit(self.product.itemData(place))

    def _sign(self, name: str) -> None:
        self.project.user = name.strip() or "unnamed"
        preferences.remember("name", name)
