"""A job's progress, its Cancel button, and its final message."""

from pathlib import Path

from PySide6.QtWidgets import QProgressBar, QWidget

from inspector import wording
from inspector.gui import theme
from inspector.gui.jobs import Job
from inspector.gui.widgets.basics import button, label, row, set_tone
from inspector.storage.dataset import ImportSummary
from inspector.support.progress import Progress

MOST_LISTED = 3  # refused files


class JobBar(QWidget):
    def __init__(self, job: Job, meter: bool = True) -> None:
        super().__init__()
        self.setMinimumHeight(32)
        self.message = label(wrap=True)
        self._meter = QProgressBar(maximum=1000, textVisible=False)
        self._meter.setFixedWidth(260)
        self.cancel = button("Cancel", job.cancel)
        self.setLayout(row(self.message, self._meter, self.cancel, grow=self.message))
        self._show_running(False)
        if meter:
            job.running_changed.connect(self._show_running)
        job.progress.connect(self._show_progress)
        job.failed.connect(self.complain)
        job.cancelled.connect(lambda: self.say("Cancelled."))

    def say(self, text: str, tone: theme.Tone = "text") -> None:
        set_tone(self.message, tone)
        self.message.setText(text)

    def add_line(self, text: str) -> None:
        self.message.setText(f"{self.message.text()}\n{text}".strip())

    def complain(self, text: str) -> None:
        self.say(text, "bad")

    def tell(self, summary: ImportSummary) -> None:
        lines = [f"{Path(path).name}: {reason}" for path, reason in summary.refused.items()]
        if len(lines) > MOST_LISTED:
            lines[MOST_LISTED:] = [f"… and {len(lines) - MOST_LISTED} more."]
        self.say("\n".join([wording.about_import(summary), *lines]), "warning" if lines else "text")

    def _show_running(self, running: bool) -> None:
        self._meter.setVisible(running)
        self._meter.setValue(0)
        self.cancel.setVisible(running)
        self.say("Starting" if running else "")

    def _show_progress(self, progress: Progress) -> None:
        self._meter.setValue(round(1000 * progress.fraction))
        self.message.setText(str(progress))
