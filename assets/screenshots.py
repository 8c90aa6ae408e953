"""Makes the screenshots in this folder again, from the demo: python assets/screenshots.py"""

import sqlite3
import tempfile
from contextlib import chdir, closing
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from PySide6.QtCore import QEventLoop, QSettings, QTimer

from inspector import Project, demo, photos
from inspector.demo.drawing import DEFECTS, HEIGHT, WIDTH, draw
from inspector.gui import preferences
from inspector.gui.jobs import Job
from inspector.gui.launch import start_qt
from inspector.gui.tabs import KINDS
from inspector.gui.window import Window

HERE = Path(__file__).resolve().parent
RANDOM = np.random.default_rng(1)


def wait(ms: int) -> None:
    QTimer.singleShot(ms, (loop := QEventLoop()).quit)
    loop.exec()


def settle(window: Window) -> None:
    wait(500)
    while any(job.running for job in window.findChildren(Job)):
        wait(500)


def turn_to(window: Window, name: str) -> Any:
    assert window.pages
    page = window.pages.turn_to(KINDS[name])
    settle(window)
    return page


def save(window: Window, name: str) -> None:
    settle(window) if name != "line" else wait(3000)
    window.grab().save(str(HERE / f"{name}.png"))


def drawn(folder: str, defects: list[str | None], green: bool = False) -> str:
    for number, defect in enumerate(defects):
        photo = draw(RANDOM, defect)
        seal = cv2.blur((photo[..., 0] > photo[..., 2] + 45.0) * np.float32(green), (3, 3))
        photo = cv2.blendLinear(photo[..., [1, 0, 2]].copy(), photo, seal, 1 - seal)
        photos.write(Path(folder, f"{'green' if green else 'part'}-{number + 1:02}.jpg"), photo)
    return folder


def work_a_shift(project: Project) -> None:
    """The rows are spread over the hours before now, so that the charts have a time axis."""
    defects = [
        DEFECTS[n % 2 + 1] if RANDOM.random() < 0.03 + 0.4 * (n > 330) else None for n in range(400)
    ]
    list(project.inspect(drawn("shift", defects), lot="A-17", station="press 2"))
    with closing(sqlite3.connect(project.folder / "project.sqlite")) as sql, sql:
        sql.execute(
            "UPDATE history SET time = strftime('%Y-%m-%dT%H:%M', time, (id - 420) || ' minutes')"
        )


def film(file: str) -> str:
    writer = cv2.VideoWriter(file, cv2.VideoWriter.fourcc(*"MJPG"), 20, (WIDTH, HEIGHT))
    part = draw(RANDOM, "chip")
    for _ in range(200):
        writer.write(cv2.add(part, RANDOM.integers(0, 3, part.shape, np.uint8)))
    writer.release()
    return file


def main() -> None:
    start_qt()
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, folder)
        for name, value in {
            "name": "Quality",
            "line/camera": True,
            "line/source": film("belt.avi"),
        }.items():
            preferences.remember(name, value)
        project, window = demo.build(Path("Demo")), Window()
        for kind in DEFECTS:
            project.label_photos(drawn(kind, [kind] * 5), kind)
        project.label_photos(drawn("good", [None] * 25), "good")
        work_a_shift(project)
        window.resize(1280, 800)
        window.show()
        window.open(project, [demo.samples(project)])
        settle(window)

        turn_to(window, "Inspect").viewer.nearest.click()
        save(window, "inspect")
        page = turn_to(window, "Threshold")
        missed = min(scored.score for scored in project.holdout().photos if not scored.is_good)
        page.propose(missed + 0.05)  # too high, so that there is a mistake to show
        page.galleries.show_first()
        save(window, "threshold")
        turn_to(window, "Conditions").simulate.click()
        save(window, "conditions")
        (page := turn_to(window, "Models")).tabs.setCurrentIndex(2)
        page.survey.click()
        settle(window)
        save(window, "models")
        turn_to(window, "History").tabs.setCurrentIndex(1)
        save(window, "history")
        (page := turn_to(window, "Line")).start.click()
        save(window, "line")
        page.start.click()

        date_code = [(245, 292), (315, 292), (315, 320), (245, 320)]
        project.add_zone("ignore", project.training_photos()[1].id, date_code)
        turn_to(window, "Zones")
        save(window, "zones")
        project.label_photos(drawn("green holdout", [None] * 4, green=True), "good")
        project.add_photos(drawn("Green seals", [None] * 3, green=True))
        turn_to(window, "Train").train.click()
        save(window, "train")
        turn_to(window, "Versions")
        save(window, "versions")
        window.close()


if __name__ == "__main__":
    main()
