"""What people make of verdicts, and the photos that they feed back."""

from collections.abc import Iterable
from datetime import date
from typing import Literal

from inspector.errors import InspectorError
from inspector.evaluation import lasting
from inspector.evaluation.labels import GOOD
from inspector.photos import Stamp
from inspector.progress import OnProgress, silent
from inspector.project.holdout import Holdouts
from inspector.storage import album, history, versions
from inspector.storage.album import Intake, Photo
from inspector.storage.files import workspace

Queue = Literal["training", "holdout"]


class Reviews(Holdouts):
    def stamp(self, inspection: int) -> Stamp | None:
        """Where the photo of an inspection is, if it ever was in a file."""
        with self._database.reading() as sql:
            return history.stamp_of(sql, self.folder, inspection)

    def review(
        self,
        inspections: int | Iterable[int],
        label: str,
        queue: Queue | None = None,
        batch: str | None = None,
        on_progress: OnProgress = silent,
    ) -> Intake:
        """Record that a person found these parts good, or to have this kind of defect.

        The verdicts stay on record. A second review takes back what the first one queued.
        """
        ids = [inspections] if isinstance(inspections, int) else list(dict.fromkeys(inspections))
        label, stamps = self._meanings().label_of(label), {key: self.stamp(key) for key in ids}
        if queue not in (None, "training", "holdout"):
            raise InspectorError(f"A photo is queued for training or holdout, not for {queue}.")
        if queue == "training" and label != GOOD:
            raise InspectorError("Only photos that are confirmed as good go into training.")
        if queue and None in stamps.values():
            raise InspectorError("The photo was not kept, so there is none to queue.")
        if queue is None:
            with self._database.writing() as sql:
                earlier = {key: history.queued_by(sql, key) for key in ids}
                known = album.every(sql, self.folder) if any(earlier.values()) else {}
                for key, queued in earlier.items():
                    if queued and (known[queued].label or GOOD) != label:
                        album.release(sql, [queued])
                        queued = None
                    history.review(sql, key, self.user, label, queued)
            return Intake()
        if queue == "training" and batch is None:
            batch = f"Confirmed {date.today()}"
        files = {key: stamp for key, stamp in stamps.items() if stamp}
        return self._queue(files, label, batch if queue == "training" else None, on_progress)

    def lasting_shift(self) -> lasting.LastingShift | None:
        """The shift that most of the recent photos show, with those photos to review."""
        number = self.version().number
        with self._database.reading() as sql:
            return lasting.lasting_shift(history.latest(sql, lasting.MOST_OFFERED), number)

    def _queue(
        self, stamps: dict[int, Stamp], label: str, batch: str | None, on_progress: OnProgress
    ) -> Intake:
        """For the holdout, unless a batch is named."""
        with workspace(self._database) as work:
            wanted = dict.fromkeys(stamps.values(), label if batch is None else None)
            copies = album.copy_in(wanted, work, on_progress)
            readable = [copy for copy in copies.values() if isinstance(copy, Photo)]
            scores = self._active_scores(readable if batch is None else [], on_progress)
            with self._database.writing() as sql:
                album.release(sql, filter(None, [history.queued_by(sql, key) for key in stamps]))
                intake = album.admit(sql, self.folder, copies)
                album.keep(sql, self.folder, intake, batch)
                added = {photo.id for photo in intake.added}
                for number, new in scores.items():
                    versions.record_scores(sql, number, {k: new[k] for k in added & set(new)})
                for key, stamp in stamps.items():
                    copy = copies[stamp]
                    queued = copy.id if isinstance(copy, Photo) and copy.id in added else None
                    history.review(sql, key, self.user, label, queued)
        return intake
