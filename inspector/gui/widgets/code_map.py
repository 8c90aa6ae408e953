"""A map of the photos' codes, with the neighbours, the group and the likely kind of each."""

import html
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyqtgraph
from PySide6.QtWidgets import QComboBox, QSpinBox, QWidget

from inspector import wording
from inspector.evaluation.codes import CodeBook, DefectClassifier, EncodedPhoto, Groups
from inspector.gui import theme
from inspector.gui.jobs import Latest
from inspector.gui.widgets.basics import column, label, new_plot, row
from inspector.gui.widgets.photo_view import PhotoView, Picture
from inspector.gui.widgets.thumbnails import Thumbnails, Tile
from inspector.support.errors import InspectorError

COLOURS = (theme.BAD, theme.BLUE, theme.WARNING, theme.VIOLET, "#1fb5b5", "#e06bb8", "#9a7b4f")
SYMBOLS = "odts+"
FIXED = {"good": theme.GOOD, "pass": theme.GOOD, "none": theme.INK}
NEIGHBOURS = 12


@dataclass(frozen=True)
class Survey:
    """Everything that the code map draws. It is slow to make, so make it in a job."""

    book: CodeBook
    places: Any
    groups: Groups | str  # or why there are none
    head: DefectClassifier | str

    @classmethod
    def of(cls, book: CodeBook, count: int | None = None) -> "Survey":
        def attempt(make: Any) -> Any:
            try:
                return make()
            except InspectorError as error:
                return str(error)

        return cls(book, book.map, attempt(lambda: book.groups(count)), attempt(book.head))

    def group_of(self, photo: EncodedPhoto) -> str | None:
        groups = () if isinstance(self.groups, str) else self.groups.members
        return next((f"group {n}" for n, members in enumerate(groups, 1) if photo in members), None)


class CodeMap(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.survey: Survey | None = None
        self.colouring, self.count = QComboBox(), QSpinBox(maximum=30)
        self.count.setSpecialValueText("Automatic")
        self.colouring.addItems(["label", "batch", "verdict", "group"])
        self.colouring.currentIndexChanged.connect(self._draw)
        self.count.setKeyboardTracking(False)
        self.count.valueChanged.connect(self._regroup)
        self._loader = Latest(self)
        self.plot = new_plot()
        self.plot.setAcceptDrops(False)
        for side in ("left", "bottom"):
            self.plot.hideAxis(side)
        self.legend, self.dots = self.plot.addLegend(offset=(6, 6), verSpacing=-6), dict[str, Any]()
        self._ring = pyqtgraph.ScatterPlotItem(
            size=19, brush=None, pen=pyqtgraph.mkPen(theme.BLUE, width=2)
        )
        self.summary, self.caption = label(wrap=True), label(wrap=True)
        self.view, self.listed = PhotoView("Click a point to see its photo.", "photo"), QComboBox()
        self.listed.activated.connect(self._list)
        self.listed.setSizeAdjustPolicy(
            QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self.photos = Thumbnails(64)
        self.photos.setFixedHeight(196)
        self.photos.chosen.connect(self.show_photo)
        self._chosen: EncodedPhoto | None = None

        tools = row(
            label("Colour by"), self.colouring, None, label("Groups of rejects"), self.count
        )
        left = column(tools, self.plot, self.summary, grow=self.plot)
        right = column(self.caption, self.view, self.listed, self.photos, grow=self.view)
        self.setLayout(layout := row(left, right))
        layout.setStretch(0, 3)
        layout.setStretch(1, 2)

    def show_survey(self, survey: Survey) -> None:
        self.survey, groups, head = survey, survey.groups, survey.head
        about_groups = groups if isinstance(groups, str) else wording.about_groups(groups)
        self.summary.setText(
            f"{about_groups}\n{head if isinstance(head, str) else wording.about_head(head)}"
        )
        self.listed.clear()
        self.listed.addItem("Nearest neighbours")
        for number, members in enumerate(() if isinstance(groups, str) else groups.members, 1):
            self.listed.addItem(f"Group {number}, {wording.about_group(members)}")
        self._draw()
        self.show_photo(max(survey.book.photos, key=lambda photo: photo.verdict == "defect"))
        self._list()

    def show_photo(self, photo: EncodedPhoto) -> None:
        assert self.survey
        self._chosen, head = photo, self.survey.head
        self._ring.setData(*self.survey.places[[self.survey.book.photos.index(photo)]].T)
        text = f"{photo.name} ({photo.batch}): {photo.label or 'no label'}, judged {photo.verdict}."
        if (
            photo.label is None
            and isinstance(head, DefectClassifier)
            and (guess := head.suggest(photo.code))
        ):
            text += f" Suggested kind: {guess[0]} ({guess[1]:.0%})."
        self.caption.setText(text)
        self.view.load(lambda: Picture.of(photo.read()))

    def _regroup(self, count: int) -> None:
        if survey := self.survey:
            self._loader.ask(lambda: Survey.of(survey.book, count or None), self.show_survey)

    def _list(self) -> None:
        assert self.survey and self._chosen
        place, groups = self.listed.currentIndex(), self.survey.groups
        if place and not isinstance(groups, str):
            shown = groups.members[place - 1]
        else:
            shown = self.survey.book.nearest(self._chosen.code, NEIGHBOURS)
        self.photos.show_tiles([Tile(p, p.label or "no label", p.read, subject=p) for p in shown])

    def _draw(self) -> None:
        if (survey := self.survey) is None:
            return
        by, photos = self.colouring.currentText(), survey.book.photos
        names = np.array(
            [(survey.group_of(p) if by == "group" else getattr(p, by)) or "none" for p in photos]
        )
        self.plot.clear()
        self.legend.clear()
        self.dots = {}
        for place, name in enumerate(
            sorted(set(names.tolist()), key=lambda name: (name in FIXED, name))
        ):
            colour = FIXED.get(name, COLOURS[place % len(COLOURS)])
            members = np.flatnonzero(names == name)
            symbol = "o" if name in FIXED else SYMBOLS[place % len(SYMBOLS)]
            dots = pyqtgraph.ScatterPlotItem(
                *survey.places[members].T,
                data=members,
                brush=colour,
                pen=None,
                size=10,
                symbol=symbol,
            )
            dots.sigClicked.connect(self._click)
            self.plot.addItem(dots)
            self.legend.addItem(dots, html.escape(name))  # legends are HTML
            self.dots[name] = dots
        self.plot.addItem(self._ring)
        low, high = survey.places[:, 0].min(), survey.places[:, 0].max()
        self.plot.setXRange(low - 0.35 * (high - low), high)  # room for the legend

    def _click(self, _: object, points: Any) -> None:
        assert self.survey
        self.show_photo(self.survey.book.photos[points[0].data()])
        self.listed.setCurrentIndex(0)
        self._list()
