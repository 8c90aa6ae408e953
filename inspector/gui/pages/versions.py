"""Compare a version with the one in use, activate it, or go back."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QListWidget, QStackedWidget

from inspector import wording
from inspector.evaluation.comparison import Changed, Comparison
from inspector.gui.jobs import Latest
from inspector.gui.state import ProjectState
from inspector.gui.widgets import dialogs
from inspector.gui.widgets.basics import (
    TextTable,
    boxed,
    button,
    column,
    hint,
    label,
    row,
    side_by_side,
)
from inspector.gui.widgets.page import Page
from inspector.gui.widgets.photo_view import PhotoView, Picture
from inspector.gui.widgets.thumbnails import Thumbnails, Tile
from inspector.storage.dataset import Photo
from inspector.storage.versions import Version
from inspector.support.progress import OnProgress

ALONE = "To get another version, add photos on the Train page and train again."
IN_USE = "This version is in use. Choose another on the left to compare them."
NO_HOLDOUT = "To compare versions, add labelled photos on the Threshold page."
NO_CHANGE = "Both versions give every holdout photo the same verdict."


class VersionsPage(Page):
    def __init__(self, state: ProjectState) -> None:
        super().__init__(state)
        self._versions: list[Version] = []  # newest first
        self.comparison: Comparison | None = None
        self.list, self.about, self.figures = QListWidget(), label(wrap=True), TextTable()
        self.list.currentRowChanged.connect(self._compare)
        self.setFocusProxy(self.list)
        self.figures.setFixedHeight(190)
        self.activate = button("&Use this version", self._activate, main=True)
        self.roll_back = button("", self._go_back)
        self.report = button("Validation &report…", self._save_report)
        self._loader = Latest(self)
        self._loader.failed.connect(self._explain)

        self.changed_photos, self._heading = Thumbnails(84, lines=2), label(role="heading")
        self.changed_photos.setFixedHeight(140)
        self.changed_photos.chosen.connect(self._show_photo)
        self.views, self._captions = (PhotoView(""), PhotoView("")), (label(), label())
        self.views[0].take_keys()
        self.views[1].follow(self.views[0])
        sides = (
            boxed(column(caption, view, grow=view))
            for caption, view in zip(self._captions, self.views, strict=True)
        )
        pair = row(*sides, equal=True)
        self.hint, self._right = hint(""), QStackedWidget()
        self._right.addWidget(self.hint)
        self._right.addWidget(boxed(column(self._heading, self.changed_photos, pair, grow=pair)))

        about = boxed(column(self.about), panel=True)
        buttons = row(self.activate, self.roll_back, None), row(self.report, None)
        left = column(self.list, about, self.figures, *buttons, grow=self.list)
        self.lay_out(side_by_side("versions", left, column(self._right), 0.36))
        self.job.running_changed.connect(self._enable)

    @property
    def chosen(self) -> Version:
        return self._versions[max(0, self.list.currentRow())]

    def refresh(self) -> None:
        versions = self.state.now.versions[::-1]
        place = self.list.currentRow() if len(versions) == len(self._versions) else 0
        self._versions, previous = versions, self.state.now.previous_version
        self.list.blockSignals(True)
        self.list.clear()
        self.list.addItems(
            [
                f"Version {v.number}    {v.settings.model}    "
                f"{wording.moment(v.created)[:16]}{'    in use' * v.active}"
                for v in versions
            ]
        )
        self.list.setCurrentRow(place)
        self.list.blockSignals(False)
        self.roll_back.setVisible(previous is not None)
        self.roll_back.setText(f"Go &back to version {previous}")
        self._compare()

    def export_project(self, file: str) -> None:
        if self.job.running:
            self.bar.complain("Wait for the work on this page to end, and export again.")
        else:
            self._save(partial(self.project.export_to, file), file)

    def _enable(self) -> None:
        self.activate.setEnabled(
            not self.job.running and bool(self._versions) and not self.chosen.active
        )
        for control in (self.roll_back, self.report):
            control.setEnabled(not self.job.running)

    def _compare(self) -> None:
        texts = (wording.about_version, wording.about_threshold, wording.about_settings)
        self.about.setText("\n".join(text(self.chosen) for text in texts))
        self.figures.show_rows([()])
        self._explain("Comparing…")
        self._enable()
        self._loader.ask(partial(self.project.compare, self.chosen.number), self._show)

    def _explain(self, text: str) -> None:
        self.hint.setText(text)
        self._right.setCurrentIndex(0)

    def _show(self, comparison: Comparison) -> None:
        self.comparison = comparison
        self.figures.show_rows(wording.compared(comparison))
        if not comparison.before.good + comparison.before.defective:
            self._explain(NO_HOLDOUT)
        elif comparison.other.active:
            self._explain(IN_USE if len(self._versions) > 1 else ALONE)
        elif not comparison.changed:
            self._explain(NO_CHANGE)
        else:
            self._right.setCurrentIndex(1)
            count = wording.count(len(comparison.changed), "holdout photo")
            self._heading.setText(f"The verdict changes on {count}")
            self.changed_photos.show_tiles(list(map(_tile, comparison.changed)))
            self.changed_photos.choose(0)
            self._show_photo(comparison.changed[0])

    def _show_photo(self, change: Changed) -> None:
        assert self.comparison
        versions = (self.comparison.active, self.comparison.other)
        verdicts = (change.before, change.after)
        for view, caption, version, verdict in zip(
            self.views, self._captions, versions, verdicts, strict=True
        ):
            caption.setText(f"Version {version.number}{' (in use)' * version.active}: {verdict}")
            view.show_threshold(version.threshold)
            view.load(partial(self._picture, change.photo, version.number))

    def _picture(self, photo: Photo, number: int) -> Picture:
        return Picture.of(pixels := photo.read(), self.project.examine(pixels, number))

    def _activate(self) -> None:
        self._use(self.chosen.number)

    def _go_back(self) -> None:
        assert self.state.now.previous_version
        self._use(self.state.now.previous_version)

    def _use(self, number: int) -> None:
        def done(_: None) -> None:
            self.bar.say(f"Version {number} is in use.")
            self.reload()

        self.job.run(partial(self.project.activate, number), done)

    def _save_report(self) -> None:
        number = self.chosen.number
        if file := dialogs.ask_file(self, "Save the report", f"validation-{number}.html"):
            self._save(partial(self.project.save_validation, file, number), file)

    def _save(self, work: Callable[[OnProgress], None], file: str) -> None:
        self.job.run(work, lambda _: self.bar.say(f"Saved {file}"))


def _tile(change: Changed) -> Tile:
    photo, tones = change.photo, {"now wrong": "bad", "now right": "good"}
    caption = f"{photo.label}\n{change.effect}"
    return Tile(photo.id, caption, photo.read, tones.get(change.effect, "quiet"), change)  # type: ignore[arg-type]
