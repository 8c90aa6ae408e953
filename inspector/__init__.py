"""Visual inspection that tells a defect from a change of camera, light or background."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from inspector.settings import Goal, Settings
from inspector.support.errors import Cancelled, InspectorError, UnclearLabels, UnclearLabelSource
from inspector.support.progress import Progress

if TYPE_CHECKING:
    from inspector.inspection.result import Result
    from inspector.project import Project
    from inspector.storage.history import Search

__all__ = [
    "Cancelled",
    "Goal",
    "InspectorError",
    "Progress",
    "Project",
    "Result",
    "Search",
    "Settings",
    "UnclearLabelSource",
    "UnclearLabels",
]

# Loaded on first use, so that `inspector --help` does not wait for OpenCV.
_HOMES = {
    "Search": "inspector.storage.history",
    "Project": "inspector.project",
    "Result": "inspector.inspection.result",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
