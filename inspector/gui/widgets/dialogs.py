"""The few questions that the window asks."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QInputDialog,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QMessageBox,
    QWidget,
)

from inspector.evaluation.labels import GOOD_NAMES, key_of
from inspector.gui.widgets.basics import Part, TextTable, column, ignore_wheel, label
from inspector.support.errors import UnclearLabels, UnclearLabelSource

KEYS = (
    ("Where", "Key", "Action"),
    ("Anywhere", "Alt+1 to Alt+9", "Go to a page"),
    ("", "Tab, Space", "Go to any control, and use it"),
    ("", "Ctrl+O, Ctrl+Shift+O", "Open photos, or a folder"),
    ("", "Ctrl+E, Ctrl+T, F11", "Operator mode, light theme, full screen"),
    ("", "Ctrl+P, Ctrl+N", "Change the product; type your name"),
    ("On a photo", "+, -, F", "Zoom in, zoom out, fit"),
    ("", "Ctrl+arrows", "Move the photo"),
    ("Inspect", "Up, Down", "The previous or next photo"),
    ("", "G, D", "The part is good, or defective"),
    ("", "K, Q", "Name the kind of defect; change how the photo is used"),
    ("", "O, P, R, M", "Overlay, photo, residual, part mask"),
    ("", "N", "Also show the most similar good photo"),
    ("", "V, S, Ctrl+F", "Change the filter, change the order, find a name"),
    ("", "Ctrl+S", "Export"),
    ("Line", "F9, F5", "Start or stop; capture"),
    ("Threshold", "Left, Right", "Move the threshold; faster with Shift"),
    ("", "Ctrl+Enter, Ctrl+Z", "Apply, undo"),
    ("", "G, D, Delete", "Relabel the photo in view, or remove it"),
)


class Dialog(QDialog):
    def __init__(self, parent: QWidget, title: str, *parts: Part, grow: Part = None) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        standard = QDialogButtonBox.StandardButton
        self.buttons = QDialogButtonBox(standard.Ok | standard.Cancel)
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)
        self.ok = self.buttons.button(standard.Ok)
        self.setLayout(layout := column(*parts, self.buttons, grow=grow))
        layout.setContentsMargins(16, 16, 16, 16)
        ignore_wheel(self)


def confirm(parent: QWidget, question: str) -> bool:
    buttons = QMessageBox.StandardButton
    box = QMessageBox(QMessageBox.Icon.Question, "Are you sure?", question, parent=parent)
    box.setStandardButtons(buttons.Yes | buttons.No)
    box.setTextFormat(Qt.TextFormat.PlainText)
    return box.exec() == buttons.Yes


def complain(parent: QWidget, text: str) -> None:
    """Show an error in a box that does not block, so that a running station continues."""
    box = QMessageBox(QMessageBox.Icon.Warning, "Something went wrong", text, parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.setModal(False)
    box.show()


def ask_pin(parent: QWidget, prompt: str) -> str | None:
    pin, given = QInputDialog.getText(parent, "PIN", prompt, QLineEdit.EchoMode.Password)
    return pin if given else None


def ask_good(parent: QWidget, unclear: UnclearLabels) -> list[str] | None:
    """Ask which labels mean a good part. Return None if the person cancels."""
    choices = QListWidget()
    items = [QListWidgetItem(name, choices) for name in unclear.labels]
    for item in items:
        known = item.text() in unclear.good
        item.setCheckState(Qt.CheckState.Checked if known else Qt.CheckState.Unchecked)
        if key_of(item.text()) in GOOD_NAMES:
            item.setFlags(Qt.ItemFlag.NoItemFlags)
    text = "Tick the labels that mean a good part. The others are kinds of defect."
    if unclear.for_training:
        text = "Training takes only good parts. Tick their folders; the others are left out."
    if not Dialog(parent, "Which parts are good?", label(text, wrap=True), choices).exec():
        return None
    return [item.text() for item in items if item.checkState() == Qt.CheckState.Checked]


def ask_label_source(parent: QWidget, unclear: UnclearLabelSource) -> str | None:
    """Ask which column or folder level holds the labels. Return None if the person cancels."""
    choices, names = QListWidget(), list(unclear.choices)
    choices.addItems([f"{name}:   {values}" for name, values in unclear.choices.items()])
    text = label(f"Which {unclear.what} says whether a part is good?", wrap=True)
    dialog = Dialog(parent, "Where are the labels?", text, choices)
    dialog.ok.setEnabled(False)  # the person must choose; there is no default
    choices.itemSelectionChanged.connect(
        lambda: dialog.ok.setEnabled(bool(choices.selectedItems()))
    )
    dialog.resize(480, 260)
    return names[choices.currentRow()] if dialog.exec() else None


def ask_file(parent: QWidget, title: str, name: str) -> str:
    """Ask where to save a file, and suggest `name`. Return "" if the person cancels."""
    suffix = Path(name).suffix
    kinds = f"{suffix[1:].upper()} (*{suffix})"
    return QFileDialog.getSaveFileName(parent, title, str(Path.home() / name), kinds)[0]


def show_keys(parent: QWidget) -> None:
    table = TextTable()
    table.show_rows(KEYS)
    dialog = Dialog(parent, "Keys", table)
    dialog.buttons.setStandardButtons(QDialogButtonBox.StandardButton.Close)
    dialog.resize(680, 540)
    dialog.exec()
