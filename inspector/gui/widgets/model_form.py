"""The list of models, and the options of the one that is chosen."""

from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDoubleSpinBox,
    QFormLayout,
    QListWidget,
    QListWidgetItem,
    QScrollArea,
    QWidget,
)

from inspector.gui.widgets.basics import boxed, column, label
from inspector.settings import Settings
from inspector.settings.models import ABOUT, MODELS, OPTIONS, STANDARD, Option

TICKED_AT_FIRST = (STANDARD, "pca", "denoising")


class ModelForm(QWidget):
    """A form to choose models and set their options. Each model keeps its own options."""

    def __init__(self) -> None:
        super().__init__()
        self._options = {name: dict(defaults) for name, defaults in MODELS.items()}
        self.list = QListWidget()
        self.about = label(role="quiet", wrap=True)
        self._form = QFormLayout()
        self.items = {name: QListWidgetItem(name, self.list) for name in MODELS}
        for name, item in self.items.items():
            item.setCheckState(
                Qt.CheckState.Checked if name in TICKED_AT_FIRST else Qt.CheckState.Unchecked
            )
        self.list.setFixedHeight(len(MODELS) * (self.fontMetrics().height() + 11) + 8)
        self._form.setContentsMargins(0, 0, 4, 0)
        self.fields = {name: self._field(name, option) for name, option in OPTIONS.items()}
        scroll = QScrollArea(widgetResizable=True)
        scroll.setFrameShape(QScrollArea.Shape.NoFrame)
        scroll.setWidget(boxed(self._form))
        self.setLayout(column(self.list, self.about, scroll, grow=scroll))
        self.list.currentRowChanged.connect(self._show_options)
        self.list.setCurrentItem(self.items["pca"])

    @property
    def model(self) -> str:
        return self.list.currentItem().text()

    def chosen(self, base: Settings, model: str | None = None) -> Settings:
        return base.changed(model or self.model, **self._options[model or self.model])

    def ticked(self, base: Settings) -> list[Settings]:
        names = (n for n, item in self.items.items() if item.checkState() == Qt.CheckState.Checked)
        return [self.chosen(base, name) for name in names]

    def _field(self, name: str, option: Option) -> Any:
        def store(value: Any) -> None:
            self._options[self.model][name] = option.kind(value)

        field: Any
        if option.kind is bool:
            (field := QCheckBox()).toggled.connect(store)
        elif option.choices:
            (field := QComboBox()).addItems(option.choices)
            field.currentTextChanged.connect(store)
        else:
            whole = option.kind is int
            field = QDoubleSpinBox(decimals=0 if whole else 3, singleStep=1 if whole else 0.05)
            # A code that is too long can be typed, so that an error can explain the limit.
            field.setRange(option.low, 10**6 if whole else option.high)
            field.valueChanged.connect(store)
        field.setToolTip(option.about.capitalize())
        self._form.addRow(label(name.replace("_", " ").capitalize()), field)
        return field

    def _show_options(self) -> None:
        self.about.setText(ABOUT[self.model])
        for name, field in self.fields.items():
            self._form.setRowVisible(field, name in MODELS[self.model])
            if (value := self._options[self.model].get(name)) is not None:
                setter = {bool: "setChecked", str: "setCurrentText"}.get(
                    OPTIONS[name].kind, "setValue"
                )
                getattr(field, setter)(value)
