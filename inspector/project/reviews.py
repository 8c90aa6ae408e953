"""What people make of verdicts, and the photos that they feed back."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date
from sqlite3 import Connection
from typing import Literal

from inspector import photos
from inspector.detection.verdict import camera_fault
from inspector.evaluation import persistent_shift
from inspector.evaluation.labels import GOOD
from inspector.photos import FileReference
from inspector.project.holdout import Holdouts
from inspector.storage import dataset, history, options, versions, zones
from inspector.storage.dataset import ImportSummary, Photo
from inspector.storage.files import workspace
from inspector.support.errors import InspectorError, PhotoError
from inspector.support.progress import OnProgress, silent

Queue = Literal["training", "holdout"]


class Reviews(Holdouts):
    def original(self, inspection: int) -> FileReference | None:
        """Where the photo of an inspection is, if it ever was in a file."""
        with self._database.reading() as sql:
            return history.photo_reference(sql, self.folder, inspection)

    def review(
        self,
        inspections: int | Iterable[int],
        label: str,
        queue: Queue | None = None,
        batch: str | None = None,
        on_progress: OnProgress = silent,
    ) -> ImportSummary:
        """Record that a person found these parts good, or to have this kind of defect.

        The verdicts stay on record. A second review takes back what the first one queued.
        """
        ids = [inspections] if isinstance(inspections, int) else list(dict.fromkeys(inspections))
        label = self._meanings().label_of(label)
        with self._database.reading() as sql:
            rows = [history.row(sql, key) for key in ids]
        if queue not in (None, "training", "holdout"):
            raise InspectorError(f"A photo is queued for training or holdout, not for {queue}.")
        if queue == "training" and label != GOOD:
            raise InspectorError("Only photos that are confirmed as good go into training.")
        if queue is None:
            with self._database.writing() as sql:
                self._record_reviews(sql, dict.fromkeys(ids), label)
            return ImportSummary()
        if any(map(camera_fault, rows)):
            raise InspectorError("The camera was frozen, so the photo may show another part.")
        if queue == "training" and batch is None:
            batch = f"Confirmed {date.today()}"
        files = self._files_to_queue(ids)
        return self._queue(files, label, batch if queue == "training" else None, on_progress)

    def lasting_shift(self) -> persistent_shift.PersistentShift | None:
        """The shift that most of the recent photos show, with those photos to review."""
        number = self.version().number
        with self._database.reading() as sql:
            return persistent_shift.find(history.latest(sql, persistent_shift.MOST_OFFERED), number)

    def _files_to_queue(self, inspections: Sequence[int]) -> dict[int, FileReference]:
        """The copy that an earlier review made, since the original may be gone, or else that."""
        files, known = {}, self._photos()
        for key in inspections:
            with self._database.reading() as sql:
                original, earlier = (
                    history.photo_reference(sql, self.folder, key),
                    history.queued_by(sql, key),
                )
            if earlier:
                with suppress(PhotoError):
                    copy = known[earlier]
                    photos.decode(data := photos.read_bytes(copy.file))
                    original = replace(FileReference.of(copy.file, data), name=copy.name)
            if original is None:
                raise InspectorError("The photo was not kept, so there is none to queue.")
            files[key] = original
        return files

    def _queue(
        self,
        originals: dict[int, FileReference],
        label: str,
        batch: str | None,
        on_progress: OnProgress,
    ) -> ImportSummary:
        """For the holdout, unless a batch is named."""
        with workspace(self._database, "work-review") as work:
            wanted = dict.fromkeys(originals.values(), label if batch is None else None)
            copies = dataset.copy_in(wanted, work, on_progress)
            readable = {s: copy for s, copy in copies.items() if isinstance(copy, Photo)}
            ignored = self.zones(), self.options().smallest_area
            scores = self._active_scores([*readable.values()] if batch is None else [], on_progress)
            with self._database.writing() as sql:
                earlier = {history.queued_by(sql, key) for key in originals}
                summary = dataset.admit(sql, self.folder, copies, may_change_role=earlier)
                dataset.keep(sql, self.folder, summary, batch)
                added = {photo.id for photo in summary.added}
                if ignored == (zones.every(sql), options.read(sql).smallest_area):  # still
                    for number, new in scores.items():
                        versions.record_scores(sql, number, {k: new[k] for k in added & set(new)})
                queued = {s: copy.id for s, copy in readable.items() if copy.id in added}
                self._record_reviews(sql, {k: queued.get(s) for k, s in originals.items()}, label)
        return summary

    def _record_reviews(self, sql: Connection, queued: dict[int, str | None], label: str) -> None:
        """What an earlier review queued stays, unless it has been replaced or has another label."""
        earlier = {key: history.queued_by(sql, key) for key in queued}
        known = dataset.every(sql, self.folder) if any(earlier.values()) else {}
        for key, photo in queued.items():
            if photo is None and (photo := earlier[key]) and (known[photo].label or GOOD) != label:
                dataset.release(sql, [photo])
                photo = None
            history.review(sql, key, self.user, label, photo)
