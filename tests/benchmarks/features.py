"""Times the other features through the API, the command line and the window, small and large.

    python tests/benchmarks/features.py PROJECT PHOTOS [--times N...]

PROJECT is trained, and is copied first. PHOTOS holds good/ and folders of defects that it has not
seen; in any other folder, every second photo gets a spot. At 1 time there are 50 labelled photos,
a holdout of 500 scores, a list of 1,000 results and a history of 100,000 rows; scores and rows
beyond the real ones are copies.
"""

import argparse
import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from PySide6.QtCore import QEventLoop, QSettings, QTimer
from speed import enlarged

from inspector import Project, Search, Settings, photos
from inspector.gui.jobs import Job
from inspector.gui.launch import start_qt
from inspector.gui.tabs import KINDS
from inspector.gui.widgets.viewer import Viewer
from inspector.gui.window import Window

LABELLED, SCORES, LISTED, ROWS = 50, 500, 1000, 100_000


def seconds(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def run_for(milliseconds):
    QTimer.singleShot(milliseconds, (loop := QEventLoop()).quit)
    loop.exec()


def labelled_copies(source, folder, count):
    """Each differs in one pixel's neighbourhood, so that none is a duplicate."""
    files = np.random.default_rng(0).permutation(photos.find(source))
    for number, file in enumerate(np.resize(files, count)):
        photo = photos.read(file)
        photo[:8, :8] = (number % 16 * 16, number // 16 % 16 * 16, number // 256 * 64)
        label = (
            Path(file).parent.name if (source / "good").is_dir() else ("good", "spot")[number % 2]
        )
        if label == "spot":
            width, height = photos.size_of(photo)
            cv2.circle(photo, (width // 2, height // 2), min(width, height) // 15, (0, 0, 255), -1)
        photos.write(folder / label / f"{number}.jpg", photo)
    return folder


def multiply(project, scores, rows):
    """Fills the records with copies, as a long time in use would."""
    with closing(sqlite3.connect(project.folder / "project.sqlite")) as sql, sql:
        numbers = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ?)"
        times = scores // len(project.holdout_photos()) - 1
        sql.execute(
            f"{numbers} INSERT INTO holdout_scores SELECT version, photo || '-' || i,"
            " score * (1 + (i - 5) / 200.0), judgeable FROM holdout_scores, n",
            (times,),
        )
        sql.execute(
            f"{numbers} INSERT INTO photos SELECT id || '-' || i, file, name, width, height, white,"
            " batch, label FROM photos, n WHERE label NOTNULL",
            (times,),
        )
        (real,) = sql.execute("SELECT max(id) FROM history").fetchone()
        for table, columns in (
            (
                "history",
                "time, station, 'lot ' || i, version, threshold, verdict, score, shifted, x, y,"
                " recipe",
            ),
            ("results", "result, file, digest"),
        ):
            query = f"{numbers} INSERT INTO {table} SELECT id + i * ?, {columns} "
            query += f" FROM n CROSS JOIN {table} WHERE id <= ?"
            sql.execute(query, (rows // real - 1, real, real))


class Watched:
    """The window, with a clock that shows when it stands still."""

    def __init__(self):
        self.window, self._ticks, self._timer = Window(), [], QTimer(interval=2)
        self._timer.timeout.connect(lambda: self._ticks.append(time.perf_counter()))
        self._timer.start()
        self.window.show()
        self.time(lambda: None)

    def time(self, action):
        """The seconds until all its jobs have ended, and the longest stall in milliseconds."""
        self._ticks[:] = [start := time.perf_counter()]
        action()
        jobs, calm = self.window.findChildren(Job), 0
        while calm < 3:
            run_for(10)
            calm = 0 if any(job.running for job in jobs) else calm + 1
        stall = 1000 * np.diff(self._ticks).max()
        return f"{time.perf_counter() - start:6.2f} s, stall {stall:3.0f} ms"

    def steps(self, step, values):
        """Each step with its redrawing, in milliseconds."""
        took = [seconds(lambda v=v: (step(v), start_qt().processEvents())) for v in values]
        return "median {:.0f} ms, 99th percentile {:.0f} ms".format(
            *1000 * np.quantile(took, (0.5, 0.99))
        )


def measure(trained, source, home, times):
    folder, shown = labelled_copies(source, home / "labelled", times * LABELLED), Watched()
    api, cli, gui = (
        Project(shutil.copytree(trained, home / name)) for name in ("api", "cli", "gui")
    )
    added = Project.create(home / "added")

    def command(name, *words):
        words = [sys.executable, "-m", "inspector", name, cli.folder, *map(str, words)]
        return seconds(lambda: subprocess.run(words, capture_output=True, check=True))

    def say(name, through_api=None, through_command=None, window=""):
        cells = (
            "" if value is None else f"{value:6.2f} s" for value in (through_api, through_command)
        )
        print(f"  {name:34}", *(f"{cell:10}" for cell in cells), window, flush=True)

    def on(name, action=lambda page: None):
        return shown.time(lambda: action(shown.window.pages.turn_to(KINDS[name.capitalize()])))

    print(f"{times} times: API, command, window")
    say("open a project", window=shown.time(lambda: shown.window.open(gui)))
    say("wait, as a person would", window=shown.time(partial(run_for, 1500)))
    say("thumbnails", window=on("train"))
    every_label = [path.name for path in folder.iterdir()]  # only the time matters here
    say("import photos", seconds(lambda: added.add_photos(folder, good=every_label)))
    say(
        "add and score a holdout",
        seconds(lambda: api.add_holdout(folder)),
        command("holdout", folder),
        on("threshold", lambda p: p.receive([str(folder)])),
    )
    results = []
    inspecting = seconds(lambda: results.extend(replace(r, map=None) for r in api.inspect(folder)))
    say(
        "inspect",
        inspecting,
        command("inspect", folder),
        on("inspect", lambda p: p.receive([str(folder)])),
    )
    photos.write(file := home / "large.jpg", enlarged(photos.read(results[0].path)))
    say("show a 12 MP photo", window=on("inspect", lambda p: p.receive([str(file)])))
    box = shown.window.pages.current.findChild(Viewer).view.box
    say("zoom it", window=shown.steps(lambda by: box.scaleBy((by, by)), [0.8] * 12 + [1.25] * 12))
    say(
        "batch report; with inspecting",
        seconds(lambda: api.save_report(results, home / "a.html")),
        command("inspect", folder, "--report", home / "d.html"),
    )
    say(
        "heatmaps; with inspecting",
        seconds(lambda: api.save_heatmaps(results, home / "heat")),
        command("inspect", folder, "--heatmaps", home / "heat"),
    )
    say(
        "validation report",
        seconds(lambda: api.save_validation(home / "b.html")),
        command("report", home / "c.html"),
    )
    say(
        "four-set experiment",
        seconds(api.experiment),
        command("experiment"),
        on("conditions", lambda p: p.simulate.click()),
    )
    say(
        "code map",
        seconds(lambda: api.codes().map),
        command("codes"),
        on("models", lambda p: p.survey.click()),
    )
    say(
        "export the project",
        seconds(lambda: api.export_to(home / "a.zip")),
        command("export", home / "b.zip"),
    )
    say(
        "train pca",
        seconds(lambda: api.train(settings=Settings("pca"))),
        command("train", "--model", "pca"),
        on("models", lambda p: p.train.click()),
    )
    say("compare versions", seconds(lambda: api.compare(2)), command("versions"), on("versions"))
    say("import the project", seconds(lambda: Project.import_from(home / "a.zip", home / "copy")))
    batch = home / "batch"
    for number, photo in enumerate(api.training_photos()[: 2 * times]):
        photos.write(batch / f"{number}.jpg", cv2.add(photo.read(), (2, 2, 2, 0)))
    say("add a batch", window=on("train", lambda p: p.receive([str(batch)])))
    say(
        f"retrain with {2 * times} more",
        seconds(lambda: api.train(batch)),
        command("train", batch),
        on("train", lambda p: p.train.click()),
    )

    for project in (api, cli, gui):
        multiply(project, times * SCORES, times * ROWS)
    search = Search(lot="lot 3", verdict="rejected")
    say(f"open {times * SCORES} scores", seconds(api.report), command("threshold"), on("threshold"))
    page = shown.window.pages.current
    say(
        "drag the threshold", window=shown.steps(page.propose, np.linspace(0.95, 1.6, 150).tolist())
    )
    say(
        f"open {times * ROWS} rows",
        seconds(lambda: (api.recent(300), api.counts())),
        command("history", "--last", 300),
        on("history"),
    )
    filtering = seconds(lambda: (api.recent(300, search), api.counts(search)))
    typed = on(
        "history",
        lambda p: (p.search.fields["lot"].setText("lot 3"), p.search.verdict.setCurrentIndex(1)),
    )
    say(
        "filter them",
        filtering,
        command("history", "--lot", "lot 3", "--verdict", "rejected"),
        typed,
    )
    say(
        "trends",
        seconds(api.trends),
        command("trends"),
        on(
            "history",
            lambda p: (
                p.search.fields["lot"].clear(),
                p.search.verdict.setCurrentIndex(0),
                p.tabs.setCurrentIndex(1),
            ),
        ),
    )
    say(
        "export them",
        seconds(lambda: api.save_history(home / "a.csv")),
        command("history", "--csv", home / "b.csv"),
        on(
            "history",
            lambda p: p.job.run(lambda _: gui.save_history(home / "c.csv"), lambda _: None),
        ),
    )
    on("inspect")
    listed = shown.window.pages.current.list
    for number in range(times * LISTED - len(results)):
        listed.add(results[number % len(results)])
    bar = listed.table.verticalScrollBar()
    shown.time(lambda: None)
    say(
        f"scroll {times * LISTED} results",
        window=shown.steps(bar.setValue, range(0, bar.maximum(), bar.maximum() // 100)),
    )
    say("sort them", window=shown.time(lambda: listed.model.sort(3)))
    shown.window.close()


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("project", type=Path)
    parser.add_argument("photos", type=Path)
    parser.add_argument("--times", type=int, nargs="+", default=[1, 10])
    options = parser.parse_args()
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    start_qt()
    for times in options.times:
        with tempfile.TemporaryDirectory() as temporary:
            QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, temporary)
            measure(options.project, options.photos, Path(temporary), times)


if __name__ == "__main__":
    main()
