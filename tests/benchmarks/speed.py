"""Times the command line, the API and the window on one set of photos, and a peer beside them.

    python tests/benchmarks/speed.py SET [--peer "COMMAND"]

A SET holds train/good and test. The peer must accept the same `train` and `inspect --json`.
"""

import argparse
import json
import os
import shlex
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from inspector import Project, photos

OURS = [sys.executable, "-m", "inspector"]


def timed(*words):
    start = time.perf_counter()
    done = subprocess.run(list(map(str, words)), capture_output=True, text=True, check=True)
    return time.perf_counter() - start, done.stdout


def command_line(command, root, project):
    training, _ = timed(*command, "train", project, root / "train/good")
    files = photos.find(root / "test")
    first, _ = timed(*command, "inspect", project, files[0], "--json")
    folder, rows = timed(*command, "inspect", project, *files, "--json")
    return {
        "training, s": training,
        "first verdict, s": first,
        f"{len(files)} photos, s": folder,
        "median photo, ms": np.median([json.loads(row)["ms"] for row in rows.splitlines()]),
    }


def api(root, project):
    ends = [time.perf_counter() for _ in Project(project).inspect(root / "test")]
    return {"API, per photo with its history row, ms": 1000 * np.median(np.diff(ends))}


def window(root, project):
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    from PySide6.QtCore import QSettings, QTimer

    from inspector.gui.launch import start_qt
    from inspector.gui.window import Window

    application, ticks = start_qt(), []
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(project.parent))
    (shown := Window()).show()
    shown.open(Project(project), [root / "test"])
    page, timer = shown.pages.inspect, QTimer(interval=5)
    timer.timeout.connect(lambda: ticks.append(time.perf_counter()))
    page.job.done.connect(lambda: application.exit())
    timer.start()
    application.exec()
    count = len(page.model.results)
    shown.close()
    return {
        "window, per photo, ms": 1000 * (ticks[-1] - ticks[0]) / count,
        "window, longest stall, ms": 1000 * np.diff(ticks).max(),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("set", type=Path)
    parser.add_argument("--peer", type=shlex.split)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        project = Path(folder, "ours")
        peer = command_line(options.peer, options.set, Path(folder, "peer")) if options.peer else {}
        ours = command_line(OURS, options.set, project) | {"--help, s": timed(*OURS, "--help")[0]}
        ours |= api(options.set, project) | window(options.set, project)
    for name, value in ours.items():
        beside = f"  peer {peer[name]:7.2f}  ratio {value / peer[name]:.2f}" if name in peer else ""
        print(f"{name:42}{value:7.2f}{beside}")


if __name__ == "__main__":
    main()
