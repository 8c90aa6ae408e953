"""The dialog that says where a station's photos come from and where its results go."""

import os
import socket
from typing import Any

from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDoubleSpinBox,
    QFileDialog,
    QFormLayout,
    QLineEdit,
    QSpinBox,
    QWidget,
)

from inspector.gui import preferences
from inspector.gui.widgets.basics import button, label, row, set_tone
from inspector.gui.widgets.dialogs import Dialog
from inspector.line import Broker, LineSettings
from inspector.line.settings import PASSWORD_VARIABLE
from inspector.support.errors import InspectorError

TEXTS = {  # by the name of the preference: the caption, and what an empty field shows
    "source": ("", ""),
    "station": ("Station", socket.gethostname()),
    "lot_pattern": ("Lot from the file's name", "Off; or a pattern such as ^(.+?)_"),
    "mqtt": ("MQTT broker", "Off; or mqtts://user@host"),
    "password": ("MQTT password", f"Never saved; or set {PASSWORD_VARIABLE}"),
    "mqtt_ca": ("MQTT certificate file", "The system's"),
    "modbus": ("Modbus TCP", "Off; a port for this PC only, or 0.0.0.0:502"),
}
SOURCES = ("A watched folder", "A camera, stream or video file")
USUAL: dict[str, Any] = dict.fromkeys(TEXTS, "") | {
    "camera": False,
    "at_rest": True,
    "deadline": 10,
    "camera_delay": 0.0,  # the usual one
}

_secret: dict[str, str] = {}  # values with a password stay in memory and are never saved


def recall() -> dict[str, Any]:
    return {
        name: preferences.recall(f"line/{name}", usual) for name, usual in USUAL.items()
    } | _secret


def settings_of(wiring: dict[str, Any], **more: Any) -> LineSettings:
    password = wiring["password"] or os.environ.get(PASSWORD_VARIABLE, "")
    return LineSettings(
        folder=None if wiring["camera"] else wiring["source"],
        camera=wiring["source"] if wiring["camera"] else None,
        station=wiring["station"] or socket.gethostname(),
        lot_pattern=wiring["lot_pattern"],
        deadline=wiring["deadline"],
        at_rest=wiring["at_rest"],
        camera_delay=wiring["camera_delay"] or None,
        mqtt=Broker(wiring["mqtt"], password, wiring["mqtt_ca"]) if wiring["mqtt"] else None,
        modbus=wiring["modbus"] or None,
        **more,
    )


class WiringDialog(Dialog):
    def __init__(self, parent: QWidget) -> None:
        now, self._form = recall(), QFormLayout()
        self.texts = {
            n: QLineEdit(now[n], placeholderText=empty) for n, (_, empty) in TEXTS.items()
        }
        self.texts["password"].setEchoMode(QLineEdit.EchoMode.Password)
        self.kind, self.at_rest = QComboBox(), QCheckBox("Capture when a part stops moving")
        self.kind.addItems(SOURCES)
        self.kind.setCurrentIndex(now["camera"])
        self.at_rest.setChecked(now["at_rest"])
        self.deadline = QSpinBox(suffix=" s", minimum=1, maximum=3600, value=now["deadline"])
        self.delay = QDoubleSpinBox(suffix=" s", singleStep=0.1, maximum=60)
        self.delay.setSpecialValueText("Usual: 0.5 s for a stream, 0.2 s for USB")
        self.delay.setValue(now["camera_delay"])
        (browse := button("Browse…", self._browse)).setAutoDefault(False)
        self._form.addRow(label("Photos come from"), self.kind)
        self._form.addRow(label(), row(self.texts["source"], browse))
        self._form.addRow(label(), self.at_rest)
        self._form.addRow(label("Camera delay"), self.delay)
        self._form.addRow(label("An incomplete file fails after"), self.deadline)
        for name, (caption, _) in list(TEXTS.items())[1:]:
            self._form.addRow(label(caption), self.texts[name])
        self.problem = label(wrap=True)
        set_tone(self.problem, "bad")
        super().__init__(parent, "Set up the station", self._form, self.problem)
        self.resize(680, 0)
        self.kind.currentIndexChanged.connect(self._show_kind)
        self._show_kind()

    def accept(self) -> None:
        wiring: dict[str, Any] = {name: edit.text().strip() for name, edit in self.texts.items()}
        wiring |= {
            "camera": bool(self.kind.currentIndex()),
            "password": self.texts["password"].text(),
        }
        wiring |= {"at_rest": self.at_rest.isChecked(), "deadline": self.deadline.value()}
        wiring["camera_delay"] = self.delay.value()
        try:
            settings_of(wiring)
        except InspectorError as error:
            return self.problem.setText(str(error))
        _secret.clear()
        for name, value in wiring.items():
            if name == "password" or (name == "source" and "://" in value and "@" in value):
                _secret[name], value = value, ""
            preferences.remember(f"line/{name}", value)
        return super().accept()

    def _show_kind(self) -> None:
        camera = bool(self.kind.currentIndex())
        self._form.setRowVisible(self.at_rest, camera)
        self._form.setRowVisible(self.delay, camera)
        for field in (self.deadline, self.texts["lot_pattern"]):
            self._form.setRowVisible(field, not camera)
        self.texts["source"].setPlaceholderText("0 for the first camera, or rtsp://…" * camera)

    def _browse(self) -> None:
        if self.kind.currentIndex():
            chosen = QFileDialog.getOpenFileName(self, "Choose a video file")[0]
        else:
            chosen = QFileDialog.getExistingDirectory(self, "Choose the folder to watch")
        if chosen:
            self.texts["source"].setText(chosen)
