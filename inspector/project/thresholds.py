"""Changing the active version's threshold, on record, and locking it."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from sqlite3 import Connection

from inspector.evaluation.holdout import Proposal, Report
from inspector.project.holdout import Holdouts
from inspector.settings import Goal, check_defect_rate
from inspector.storage import options, thresholds
from inspector.storage.thresholds import Change
from inspector.support.errors import InspectorError

SHORTEST_PIN = 4


class Thresholds(Holdouts):
    def propose_threshold(self, goal: Goal | None = None) -> Proposal:
        """What the holdout suggests for this goal, or else the last one. Nothing is changed."""
        version = self.version()
        goal = goal or version.goal or Goal()
        return self.holdout(version.number).propose(goal, version.threshold)

    def set_threshold(
        self,
        choice: float | Goal,
        review: float | None = None,
        note: str = "",
        number: int | None = None,
    ) -> Report:
        """Apply a value, or the one that a goal suggests. Scores up to `review` go to review.

        With `number`, the change is refused unless that version is still the active one.
        """
        version = self.version()
        if number not in (None, version.number):
            raise InspectorError(f"Version {version.number} is active now; look at it first.")
        goal = choice if isinstance(choice, Goal) else None
        value = self.holdout().suggest(choice) if isinstance(choice, Goal) else float(choice)
        if not 0 <= value < math.inf:
            raise InspectorError(f"A threshold is a number of 0 or more, not {value}.")
        if review is not None and not value < review < math.inf:
            raise InspectorError(
                f"The review line ({review:g}) must lie above the threshold ({value:g})."
            )
        source: thresholds.Source = "holdout" if goal else "person"
        if not goal and value == version.threshold:  # only the review line has moved
            source = version.threshold_source
        with self._unlocked() as sql:
            thresholds.record(
                sql, version.number, value, review, source, goal or version.goal, self.user, note
            )
        return self.report()

    def undo_threshold(self, note: str = "") -> Report:
        """Go back to the threshold before the last change. Each call goes back one more."""
        number = self.version().number
        with self._unlocked() as sql:
            thresholds.undo(sql, number, self.user, f"Undo: {note}" if note else "Undo")
        return self.report()

    def threshold_log(self) -> list[Change]:
        """Every threshold of every version, oldest first."""
        with self._database.reading() as sql:
            return thresholds.log(sql)

    def set_defect_rate(self, rate: float) -> None:
        """Say what share of the line's parts is defective, for the projected figures."""
        check_defect_rate(rate)
        with self._database.writing() as sql:
            options.change(sql, defect_rate=rate)

    def set_pin(self, pin: str | None) -> None:
        """Lock the threshold with a PIN, or take the lock off with None."""
        if pin is not None and len(pin) < SHORTEST_PIN:
            raise InspectorError(f"A PIN has {SHORTEST_PIN} characters or more.")
        with self._unlocked() as sql:
            options.change(sql, pin=pin and options.hashed(pin))
        self._pin = None

    def enter_pin(self, pin: str | None) -> None:
        """Let this object change a locked threshold, until None is entered."""
        if pin is not None and not self.options().accepts(pin):
            raise InspectorError("The PIN is wrong.")
        self._pin = pin

    @contextmanager
    def _unlocked(self) -> Iterator[Connection]:
        with self._database.writing() as sql:
            if not options.read(sql).accepts(self._pin):
                raise InspectorError("The threshold is locked; an engineer's PIN is needed.")
            yield sql
