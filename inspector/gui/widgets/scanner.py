"""Separates a barcode scanner's input from keys that a person presses.

A scanner types like a keyboard. Its letters must not act as shortcuts, or mix with typed letters.
"""

import time
from collections.abc import Callable

from PySide6.QtCore import QCoreApplication, QEvent, QObject, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLineEdit, QWidget

BURST = 0.06  # seconds between two characters; a scanner is quicker, and a person is slower
TYPING = 0.7  # seconds without a key, after which a code has ended
PAUSE = 0.2  # seconds before a scanned code, which separate it from anything typed
SHORTEST_CODE = 3  # characters
FORGOTTEN = 10  # seconds, after which the next key replaces what was left in the lot field
ENTER = (Qt.Key.Key_Return, Qt.Key.Key_Enter)
MODIFIERS = (Qt.Key.Key_Shift, Qt.Key.Key_AltGr, Qt.Key.Key_CapsLock)
COMMAND = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.AltModifier
KEY_EVENTS = (QEvent.Type.ShortcutOverride, QEvent.Type.KeyPress, QEvent.Type.KeyRelease)


def _moment(event: QKeyEvent) -> float:
    """Return the key's time in seconds, from the system if possible: a busy window is late."""
    return event.timestamp() / 1000 or time.perf_counter()


def _is_character(event: QKeyEvent) -> bool:
    return bool(event.text()) and event.text().isprintable() and not event.modifiers() & COMMAND


class KeyGuard(QObject):
    """Lets a one-letter key act only if it is pressed alone, and discards a scanned code.

    It sees the keys inside its parent that no text field has taken.
    """

    ignored = Signal()  # a code

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self._action: Callable[[], object] | None = None
        self._last, self._last_was_key = 0.0, False  # the last character, and whether it acted
        self._alone = QTimer(self, singleShot=True, interval=round(1000 * BURST))
        # Run the event loop once more, in case a key is waiting together with the timer.
        self._alone.timeout.connect(lambda: QTimer.singleShot(1, self, self._act))
        self._typing = QTimer(self, singleShot=True, interval=round(1000 * TYPING))
        self._typing.timeout.connect(self._end_code)
        parent.installEventFilter(self)

    @classmethod
    def when_alone(cls, owner: QWidget, action: Callable[[], object]) -> None:
        """Run the action of a one-letter key of `owner`, unless the key is the start of a code."""
        if guard := owner.window().findChild(
            cls, options=Qt.FindChildOption.FindDirectChildrenOnly
        ):
            guard._action, guard._last_was_key = action, True
            guard._alone.start()
        else:
            action()

    @property
    def is_waiting(self) -> bool:
        return self._action is not None

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() not in KEY_EVENTS or not isinstance(event, QKeyEvent):
            return False
        if self._typing.isActive():
            if event.type() == QEvent.Type.KeyPress:
                self._end_code() if event.key() in ENTER else self._typing.start()
        elif event.type() != QEvent.Type.ShortcutOverride or not self._begins_code(event):
            return False
        event.accept()
        return True

    def _begins_code(self, event: QKeyEvent) -> bool:
        if event.key() in MODIFIERS:
            return False
        gap, self._last = abs(_moment(event) - self._last), 0.0
        follows = gap < (BURST if self._last_was_key else TYPING) and not event.isAutoRepeat()
        if follows and _is_character(event):
            self._action = None
            self._typing.start()
            QCoreApplication.instance().installEventFilter(self)  # type: ignore[union-attr]
            self.ignored.emit()
            return True
        self._act()  # before this key can choose another photo
        if _is_character(event) and event.key() != Qt.Key.Key_Space:
            self._last, self._last_was_key = _moment(event), False
        return False

    def _act(self) -> None:
        action, self._action = self._action, None
        self._alone.stop()
        if action:
            action()

    def _end_code(self) -> None:
        self._typing.stop()
        QCoreApplication.instance().removeEventFilter(self)  # type: ignore[union-attr]


class LotField(QLineEdit):
    """Takes a typed or scanned lot. A scanned code replaces any text in the field."""

    entered = Signal(str)

    def __init__(self) -> None:
        super().__init__(placeholderText="Type or scan, then Enter", maxLength=200)
        self._keys: list[tuple[float, str]] = []  # since the last pause
        self._idle = QTimer(self, singleShot=True, interval=1000 * FORGOTTEN)
        self._idle.timeout.connect(self.selectAll)
        self.textEdited.connect(lambda: self._idle.start())
        self.returnPressed.connect(self._enter)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.text() and event.text().isprintable():
            if self._keys and abs(_moment(event) - self._keys[-1][0]) > PAUSE:
                self._keys.clear()
            self._keys.append((_moment(event), event.text()))
        super().keyPressEvent(event)

    def _enter(self) -> None:
        keys, self._keys, text = self._keys, [], self.text()
        if len(keys) >= SHORTEST_CODE and keys[-1][0] - keys[0][0] < BURST * (len(keys) - 1):
            code = "".join(character for _, character in keys)
            text = code if code in text else text
        self.clear()
        self.entered.emit(text.strip())
