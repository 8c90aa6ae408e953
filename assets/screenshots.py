"""Makes the screenshots in this folder again, from the demo: python assets/screenshots.py"""

import tempfile
from pathlib import Path

from PySide6.QtCore import QEventLoop, QSettings, QTimer

from inspector import demo
from inspector.gui.jobs import Job
from inspector.gui.launch import start_qt
from inspector.gui.window import Window


def settle(window: Window) -> None:
    while True:
        QTimer.singleShot(700, (loop := QEventLoop()).quit)
        loop.exec()
        if not any(job.running for job in window.findChildren(Job)):
            return


def main() -> None:
    start_qt()
    with tempfile.TemporaryDirectory() as folder:
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, folder)
        project, window = demo.build(Path(folder, "Demo")), Window()
        window.resize(1200, 760)
        window.show()
        window.open(project, [demo.samples(project)])
        pages = window.pages
        assert pages
        for name in ("inspect", "threshold", "train"):
            pages.setCurrentWidget(getattr(pages, name))
            settle(window)
            if name == "threshold":  # too high, so that the page has a mistake to show
                missed = min(p.score for p in project.holdout().photos if p.label != "good")
                pages.threshold.propose(missed + 0.02)
            elif name == "train":
                pages.train.train.click()
            settle(window)
            window.grab().save(str(Path(__file__).with_name(f"{name}.png")))
        window.close()


if __name__ == "__main__":
    main()
