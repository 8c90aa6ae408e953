"""What the window remembers on this PC, outside any project."""

from pathlib import Path
from typing import Any, TypeVar

from PySide6.QtCore import QByteArray, QSettings
from PySide6.QtWidgets import QSplitter, QWidget

MOST_RECENT = 8

T = TypeVar("T")


def _store() -> QSettings:
    return QSettings(
        QSettings.Format.IniFormat, QSettings.Scope.UserScope, "anomaly-inspector", "window"
    )


def recall(name: str, otherwise: T) -> T:
    value = _store().value(name, otherwise, type(otherwise))
    return value if isinstance(value, type(otherwise)) else otherwise


def remember(name: str, value: Any) -> None:
    _store().setValue(name, value)


def recent_projects() -> list[str]:
    return list(map(str, recall("recent", list[str]())))


def remember_project(folder: Path) -> None:
    remember("recent", list(dict.fromkeys([str(folder), *recent_projects()]))[:MOST_RECENT])


def backbone_folder() -> str | None:
    return recall("backbone", "") or None


def remember_layout(pages: QWidget) -> None:
    for splitter in pages.findChildren(QSplitter):
        remember(f"layout/{splitter.objectName()}", splitter.saveState())


def restore_layout(pages: QWidget) -> None:
    for splitter in pages.findChildren(QSplitter):
        splitter.restoreState(recall(f"layout/{splitter.objectName()}", QByteArray()))
