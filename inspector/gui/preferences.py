"""What the window remembers on this PC, apart from any project."""

from pathlib import Path

from PySide6.QtCore import QSettings

MOST_RECENT = 8


def _store() -> QSettings:
    return QSettings(
        QSettings.Format.IniFormat, QSettings.Scope.UserScope, "anomaly-inspector", "window"
    )


def recent_projects() -> list[str]:
    folders = _store().value("recent", [], list)
    return list(map(str, folders)) if isinstance(folders, list) else []


def remember_project(folder: Path) -> None:
    folders = dict.fromkeys([str(folder), *recent_projects()])
    _store().setValue("recent", list(folders)[:MOST_RECENT])


def backbone_folder() -> str | None:
    return str(_store().value("backbone", "", str)) or None


def remember_backbone_folder(folder: str) -> None:
    _store().setValue("backbone", folder)
