"""Starts Qt, or says what this PC lacks for it. Importing this module needs no Qt."""

import os
import re
import signal
import subprocess
import sys
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from inspector.photos import PathLike
from inspector.project import Project
from inspector.support.errors import InspectorError

NEEDED_BY = ("lib/libQt6Widgets.so.6", "plugins/platforms/libqxcb.so")
IRREGULAR_PACKAGES = {"libglib-2.0": "libglib2.0-0", "libgthread-2.0": "libglib2.0-0"}


def has_display() -> bool:
    if platform := os.environ.get("QT_QPA_PLATFORM"):
        if platform in ("offscreen", "minimal"):
            return False
        if platform not in ("xcb", "wayland"):
            return True
    return sys.platform != "linux" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY")))


def start_qt() -> Any:
    """Start Qt, and return the QApplication."""
    if not has_display() and "QT_QPA_PLATFORM" not in os.environ:
        raise InspectorError("There is no display for the window; see `inspector --help`.")
    try:
        from PySide6.QtCore import QtMsgType, qInstallMessageHandler
        from PySide6.QtWidgets import QApplication
    except ImportError as error:
        raise InspectorError(_explain(str(error))) from error

    def instead_of_abort(kind: QtMsgType, _: object, message: str) -> None:
        if kind == QtMsgType.QtFatalMsg:
            print(_explain("the display cannot be reached"), file=sys.stderr, flush=True)
            os._exit(1)

    qInstallMessageHandler(instead_of_abort)
    application = QApplication.instance() or QApplication(["Anomaly Inspector"])
    qInstallMessageHandler(None)
    return application


def run(project: Project | None, to_inspect: Sequence[PathLike] = ()) -> bool:
    application = start_qt()
    from inspector.gui.window import Window

    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Qt's loop would ignore Ctrl+C
    window = Window()
    sys.excepthook = lambda _, error, __: window.show_fault(error)
    window.show()
    if project:
        window.open(project, to_inspect)
    return bool(application.exec() == 0)


def packages_for(ldd_output: str) -> list[str]:
    """Return the Debian and Ubuntu packages that hold the libraries that `ldd` did not find."""
    missing = re.findall(r"(\S+)\.so\.(\d+) => not found", ldd_output)
    regular = {name: name.lower() + "-" * name[-1].isdigit() + number for name, number in missing}
    return sorted({IRREGULAR_PACKAGES.get(name, package) for name, package in regular.items()})


def missing_packages() -> list[str]:
    """Return the system packages that Qt needs on this PC and does not find."""
    if sys.platform == "linux" and (spec := find_spec("PySide6")) and spec.origin:
        files = [Path(spec.origin).parent / "Qt" / name for name in NEEDED_BY]
        return packages_for(subprocess.run(["ldd", *files], capture_output=True, text=True).stdout)
    return []


def _explain(cause: str) -> str:
    if packages := missing_packages():
        return (
            "The window needs system libraries that are missing. On Debian or Ubuntu: "
            f"sudo apt install {' '.join(packages)}"
        )
    return f"The window cannot open: {cause}."
