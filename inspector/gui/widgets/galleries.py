"""The holdout photos whose verdict is wrong, or nearly wrong, at a threshold."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QTabBar, QWidget

from inspector.evaluation.holdout import Holdout, Report, Scored
from inspector.gui.widgets.basics import column
from inspector.gui.widgets.thumbnails import Thumbnails, Tile

MOST_SHOWN = 100


class Galleries(QWidget):
    chosen = Signal(object)  # a scored photo

    def __init__(self) -> None:
        super().__init__()
        self.tabs, self.grid = QTabBar(expanding=False), Thumbnails(84, lines=2)
        for _ in range(3):
            self.tabs.addTab("")
        self.tabs.setTabText(2, "&Nearly wrong")
        self.tabs.setMinimumWidth(1)
        self._holdout, self._threshold = Holdout([]), 0.0
        self.tabs.currentChanged.connect(self._turn)
        self.grid.chosen.connect(self.chosen)
        self.setLayout(layout := column(self.tabs, self.grid))
        layout.setSpacing(4)

    def show_report(self, holdout: Holdout, report: Report) -> None:
        self._holdout, self._threshold = holdout, report.threshold
        self.tabs.setTabText(0, f"&Escapes ({report.escapes:,})")
        self.tabs.setTabText(1, f"&False rejects ({report.false_rejects:,})")
        self._fill()

    def show_first(self) -> None:
        """Show the first gallery that is not empty, and choose its first photo."""
        self.tabs.setCurrentIndex(next((tab for tab in (0, 1) if self._members(tab)), 2))
        self.grid.choose(0)

    def _turn(self) -> None:
        self._fill()
        self.grid.choose(0)

    def _members(self, tab: int) -> list[Scored]:
        find = (Holdout.escapes, Holdout.false_rejects, Holdout.nearest_misses)[tab]
        return find(self._holdout, self._threshold, MOST_SHOWN)

    def _fill(self) -> None:
        self.grid.show_tiles(list(map(_tile, self._members(self.tabs.currentIndex()))))


def _tile(scored: Scored) -> Tile:
    photo, score = scored.photo, f"{scored.score:.2f}" if scored.judgeable else "not judged"
    tone = "good" if scored.is_good else "bad"
    return Tile(photo.id, f"{photo.label}\n{score}", photo.read, tone, scored)  # type: ignore[arg-type]
