"""Notices when recent photos show one shift again and again."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from inspector.evaluation.labels import GOOD
from inspector.storage.history import Row

RECENT = 20  # photos
PERSISTENT = 0.75  # of those
MOST_OFFERED = 100  # photos


@dataclass(frozen=True)
class PersistentShift:
    cause: str
    details: str  # of the latest photo that shows it
    count: int  # among the RECENT photos
    rows: list[Row]  # history rows that show it and that nobody has called defective, newest first


def find(latest: Sequence[Row], version: int) -> PersistentShift | None:
    """Find a persistent shift in `latest`, which is newest first.

    Only rows of `version` count, because another version was trained under other conditions.
    """
    rows = [row for row in latest if row["version"] == version and row["score"] is not None]
    causes = Counter(cause for row in rows[:RECENT] for cause in row["shift"])
    for cause, count in causes.most_common(1):
        if count >= PERSISTENT * RECENT:
            shifted = [row for row in rows if cause in row["shift"]]
            details = shifted[0]["shift_details"][shifted[0]["shift"].index(cause)]
            offered = [row for row in shifted if row["label"] in (None, GOOD)]
            return PersistentShift(cause, details, count, offered)
    return None
