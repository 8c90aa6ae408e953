"""The verdict banner, and the comparison of part and background that explains it."""

import os

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QLinearGradient, QPainter, QPaintEvent
from PySide6.QtWidgets import QFrame, QWidget

from inspector import wording
from inspector.gui import theme
from inspector.gui.widgets.basics import column, label, row, set_tone
from inspector.inspection.result import Result
from inspector.reports import overlay


class Banner(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("banner")
        self.setMinimumHeight(104)
        self.word, self.reason = label(), label(wrap=True)
        self.word.setStyleSheet("font-size: 64px; font-weight: 800; color: white")
        self.reason.setStyleSheet("font-size: 16px; color: white")
        self.setLayout(layout := row(self.word, self.reason, grow=self.reason))
        layout.setContentsMargins(22, 8, 22, 8)
        layout.setSpacing(26)
        self.show_result(None)

    def show_result(
        self, result: Result | None, otherwise: str = "No photo yet", about: str = ""
    ) -> None:
        word, _, colour = theme.VERDICTS[result.verdict] if result else ("", "", "#4c5462")
        style = f"#banner {{ background: {colour}; border-radius: 8px; }}"
        if style != self.styleSheet():
            self.setStyleSheet(style)
        self.word.setText(word.upper())
        if result:
            otherwise = result.reason or "The part looks like the good ones."
        self.reason.setText(f"{otherwise}\n{os.path.basename(about)}".strip())


class Gauge(QWidget):
    """A bar that never quite fills, with a mark at its limit, a third of the way along."""

    def __init__(self, name: str, tone_over_limit: theme.Tone) -> None:
        super().__init__()
        self.setMinimumSize(150, 58)
        self._name, self._tone = name, tone_over_limit
        self.share: float | None = None
        self.text = ""

    def show_share(self, share: float | None, text: str) -> None:
        self.share, self.text = share, text
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            width, bar = self.width(), QRectF(0, 26, self.width(), 10)
            painter.setPen(theme.now.quiet)
            painter.drawText(QRectF(0, 0, width, 20), self._name)
            painter.drawText(
                QRectF(0, 40, 2 * width / 3, 18), Qt.AlignmentFlag.AlignCenter, "limit"
            )
            painter.setPen(theme.now.text)
            painter.drawText(QRectF(0, 41, width, 17), Qt.AlignmentFlag.AlignRight, self.text)
            painter.fillRect(bar, theme.now.line)
            if self.share is not None:
                bar.setWidth(width * self.share / (self.share + 2))
                painter.fillRect(bar, theme.colour(self._tone if self.share > 1 else "good"))
            painter.fillRect(QRectF(width / 3 - 1, 22, 2, 18), theme.now.text)


class Comparison(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "panel")
        self.score = Gauge("Defect score", "bad")
        self.part = Gauge("Change on the part", "warning")
        self.background = Gauge("Change on the background", "warning")
        self.shift = label(wrap=True)
        gauges = row(self.score, self.part, self.background)
        gauges.setSpacing(28)
        self.setLayout(layout := column(gauges, self.shift))
        layout.setContentsMargins(14, 12, 14, 12)
        self.setToolTip(
            "The two change bars show how much light and colour have changed since training.\n"
            "Both over the limit: the light has changed. Only the background: the belt has.\n"
            "Only the part: it has the wrong colour, which is a defect."
        )

    def show_result(self, result: Result | None) -> None:
        if result is None or result.score is None:
            for gauge in (self.score, self.part, self.background):
                gauge.show_share(None, "")
            self.shift.clear()
            return
        share = result.score / max(result.threshold, 1e-6)
        self.score.show_share(share, f"{result.score:.2f} / {result.threshold:.2f}")
        for gauge, value in (
            (self.part, result.part_residual),
            (self.background, result.background_residual),
        ):
            gauge.show_share(value, "none" if value is None else f"{value:.1f}×")
        set_tone(self.shift, "warning" if result.shift else "quiet")
        self.shift.setText(wording.about_shift(result) or "No shift from the trained conditions.")


class Legend(QWidget):
    """The heatmap's colour scale."""

    def __init__(self) -> None:
        super().__init__()
        self.setFixedSize(200, 30)

    def paintEvent(self, event: QPaintEvent) -> None:
        span, width = overlay.HOTTEST, self.width()
        gradient = QLinearGradient(0, 0, width, 0)
        for share, red, green, blue, _ in overlay.STOPS.tolist():
            gradient.setColorAt(share / span, QColor(int(red), int(green), int(blue)))
        at = width / span
        with QPainter(self) as painter:
            painter.fillRect(QRectF(0, 2, width, 9), gradient)
            painter.fillRect(QRectF(at - 1, 0, 2, 13), theme.now.text)
            painter.setPen(theme.now.quiet)
            painter.drawText(QRectF(0, 13, width, 17), Qt.AlignmentFlag.AlignLeft, "normal")
            painter.drawText(QRectF(0, 13, 2 * at, 17), Qt.AlignmentFlag.AlignHCenter, "threshold")
            painter.drawText(QRectF(0, 13, width, 17), Qt.AlignmentFlag.AlignRight, "worse")
