"""Run the station: photos arrive automatically from a watched folder or a camera."""

from collections import Counter
from datetime import date
from functools import partial

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QCheckBox

from inspector import photos, wording
from inspector.gui import preferences
from inspector.gui.jobs import run_and_wait
from inspector.gui.state import ProjectState
from inspector.gui.widgets import wiring
from inspector.gui.widgets.basics import boxed, button, column, label, row, set_tone
from inspector.gui.widgets.page import Page
from inspector.gui.widgets.photo_view import PhotoView, Picture
from inspector.gui.widgets.results import Counters
from inspector.gui.widgets.scanner import LotField
from inspector.gui.widgets.verdict import Banner
from inspector.inspection.result import Result
from inspector.line import Station, backlog
from inspector.photos import Array
from inspector.project import Project
from inspector.support.errors import InspectorError

LOOK_MS = 40
LIVE_SIDE = 720  # pixels
NOT_SET_UP = {
    False: "Click Set up, and choose the folder that your camera saves to, or the camera itself.",
    True: "This station is not set up yet. Ask an engineer.",
}
STOPPED = "Click Start. The app then judges each photo when it arrives."


class LinePage(Page):
    judged = Signal(object)  # a result

    for_operators = True
    needs_version = False

    def __init__(self, state: ProjectState) -> None:
        super().__init__(state, meter=False)
        self.station: Station | None = None
        self._counts, self._remembered = Counter[str](), False
        self._result: Result | None = None
        self._withdrawn = False  # a fault has occurred since that result
        self._fault: str | None = None
        self._frame: Array | None = None
        self.start = button("Start", self._toggle, main=True, keys="F9")
        self.capture = button("Capture (F5)", self._capture, keys="F5")
        self.collect = QCheckBox("Keep captures as good training photos")
        self.set_up = button("Set up…", self._set_up)
        self.where = label(role="quiet")
        self.where.setMinimumWidth(1)
        self.lot = LotField()
        self.lot.setFixedWidth(220)
        self.lot.entered.connect(self._take_lot)
        self._lot, self.lot_now = "", label("Lot")
        self.setFocusProxy(self.lot)

        self.banner, self.counters = Banner(), Counters()
        self.view, self.live = PhotoView(""), PhotoView("The live view shows here.", "photo")
        self.readiness, self.messages = label(role="figure"), label(wrap=True)
        set_tone(self.messages, "warning")
        status = boxed(row(self.readiness, self.messages, grow=self.messages), panel=True)
        status.setMinimumHeight(70)
        self._timer = QTimer(self, interval=LOOK_MS)
        self._timer.timeout.connect(self._look)

        controls = self.start, self.capture, self.collect, self.set_up
        top = row(*controls, self.where, self.lot_now, self.lot, grow=self.where)
        views = row(self.live, self.view, equal=True)
        bottom = row(status, self.counters, grow=status)
        self.counters.setMinimumWidth(420)
        self.lay_out(boxed(column(top, self.banner, views, bottom, grow=views)))
        self.job.running_changed.connect(self._show_running)

    def refresh(self) -> None:
        wired, running = wiring.recall(), self.job.running
        self.where.setText("" if "@" in wired["source"] else wired["source"])
        for part in (self.live, self.capture):
            part.setVisible(wired["camera"])
        self.collect.setVisible(wired["camera"] and not self.operator)
        self.collect.setEnabled(not running)
        self.set_up.setVisible(not self.operator)
        self.set_up.setEnabled(not running)
        self.capture.setEnabled(running)
        self.start.setText("Stop" if running else "Start")
        self.start.setEnabled(bool(wired["source"]))
        if not running:
            if self.operator:
                self.collect.setChecked(False)
            self.readiness.setText("■ Stopped")
            set_tone(self.readiness, "quiet")
            self.messages.clear()
            self.banner.show_result(None, "No verdict")
            self.view.show_hint(STOPPED if wired["source"] else NOT_SET_UP[self.operator])

    def begin(self) -> None:
        wired, project = wiring.recall(), self.project
        collect = f"Camera {date.today()}" if wired["camera"] and self.collect.isChecked() else None
        if collect is None and self.active is None:
            hint = f" To collect photos for it, tick “{self.collect.text()}”."
            shown = self.collect.isVisibleTo(self)
            return self.bar.complain("This product is not trained yet." + hint * shown)
        earlier = preferences.recall("line/project", "")
        try:
            after = None if earlier in ("", str(project.folder)) else earlier
            settings = wiring.settings_of(wired, collect=collect, after=after)
            self.station = station = Station(project, settings, self._lot)
        except InspectorError as error:
            return self.bar.complain(str(error))
        self.job.stream(lambda _: station.run(), self._count, on_cancel=station.stop)
        return self.bar.say("")

    def _toggle(self) -> None:
        self.job.cancel() if self.job.running else self.begin()

    def _capture(self) -> None:
        if self.station:
            self.station.capture()

    def _set_up(self) -> None:
        wiring.WiringDialog(self).exec()
        self.refresh()

    def _take_lot(self, lot: str) -> None:
        self._lot = lot
        self.lot_now.setText(f"Lot {self._lot[:40]}")
        if self.station and self.job.running:
            self.station.set_lot(self._lot)

    def _show_running(self, running: bool) -> None:
        self._timer.start() if running else self._timer.stop()
        self._result, self._withdrawn = None, False
        if not running:  # a person must confirm for each run that its parts are good
            self.collect.setChecked(False)
        self.refresh()
        if running:
            self.view.show_hint("Waiting for a part.")
        else:
            self.reload()

    def _count(self, result: Result) -> None:
        self._counts[result.verdict] += 1
        self.counters.show_counts(self._counts)
        self.judged.emit(result)

    def _look(self) -> None:
        assert self.station
        station, status = self.station, self.station.status
        if station.started and not self._remembered:
            self._remembered = True
            preferences.remember("line/project", str(self.project.folder))
        words = "● Ready" if status.ready else "▲ Behind" if status.behind else "✕ Not ready"
        self.readiness.setText(words)
        set_tone(self.readiness, "good" if status.ready else "bad")
        waiting = [f"{station.source.waiting:,} waiting."] * status.behind
        unsent = [f"{station.unsent:,} unsent."] * bool(status.broker_fault and station.unsent)
        earlier = [wording.about_handed_back(station.handed_back)] * bool(station.handed_back)
        self.messages.setText(" ".join([*status.messages, *waiting, *unsent, *earlier]))
        if batch := station.settings.collect:
            kept = wording.count(station.collected, "photo")
            self.view.show_hint(
                f"{kept} kept in the batch {batch}.\n\nBegin with no part in view. Then place one "
                "good part after another."
            )
        self._withdrawn |= bool(status.fault and not self._fault)
        self._fault = status.fault
        if not self.isVisible():
            return
        if (frame := station.source.frame) is not self._frame and frame is not None:
            self._frame = frame
            self.live.load(lambda: Picture.of(photos.for_display(frame, LIVE_SIDE)))
        if station.latest and station.latest[0] is not self._result:
            self._result, pixels = result, _ = station.latest
            self._withdrawn = False
            self.view.show_threshold(result.threshold)
            self.view.load(
                lambda: "No photo." if pixels is None else Picture.of(pixels, result.finding)
            )
        # The last verdict must not seem to be the present part's.
        if station.next_is_arriving and not status.fault:
            self.banner.show_result(None, "The next photo is arriving.")
        elif self._result is None or self._withdrawn or status.fault:
            self.banner.show_result(None, status.fault or "No verdict")
        else:
            self.banner.show_result(self._result, about=self._result.path)


def note_backlog(project: Project) -> None:
    """Record that the waiting photos belong to this project, which closes with no station on."""
    wired = wiring.recall()
    was_running = preferences.recall("line/project", "") == str(project.folder)
    if was_running and wired["source"] and not wired["camera"]:
        run_and_wait(partial(backlog.note, backlog.records_of(project), wired["source"]))
