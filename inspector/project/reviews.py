"""Records what people say about verdicts, and adds their photos to the dataset."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date
from sqlite3 import Connection
from typing import Literal

from inspector import photos
from inspector.evaluation.labels import GOOD
from inspector.photos import FileReference
from inspector.project.dataset import Dataset
from inspector.project.history import camera_was_frozen
from inspector.project.holdout import HoldoutScores
from inspector.project.store import Store
from inspector.project.versions import Versions
from inspector.storage import dataset, history, versions
from inspector.storage.dataset import ImportSummary, Photo
from inspector.storage.files import workspace
from inspector.support.errors import InspectorError, PhotoError
from inspector.support.progress import OnProgress

Queue = Literal["training", "holdout"]


class Reviews:
    def __init__(
        self, store: Store, photos: Dataset, trained: Versions, holdout: HoldoutScores
    ) -> None:
        self._store, self._dataset, self._versions, self._holdout = store, photos, trained, holdout

    def record(
        self,
        inspections: int | Iterable[int],
        label: str,
        queue: Queue | None,
        batch: str | None,
        on_progress: OnProgress,
    ) -> ImportSummary:
        ids = [inspections] if isinstance(inspections, int) else list(dict.fromkeys(inspections))
        label = self._dataset.known_labels().label_of(label)
        with self._store.reading() as sql:
            rows = [history.row(sql, key) for key in ids]
        if queue not in (None, "training", "holdout"):
            raise InspectorError(f"A photo is queued for training or holdout, not for {queue}.")
        if queue == "training" and label != GOOD:
            raise InspectorError("Only photos that are confirmed as good go into training.")
        if queue is None:
            with self._store.writing() as sql:
                self._record_reviews(sql, dict.fromkeys(ids), label)
            return ImportSummary()
        if any(map(camera_was_frozen, rows)):
            raise InspectorError("The camera was frozen, so the photo may show another part.")
        if queue == "training" and batch is None:
            batch = f"Confirmed {date.today()}"
        files = self._files_to_queue(ids)
        return self._queue(files, label, batch if queue == "training" else None, on_progress)

    def _files_to_queue(self, inspections: Sequence[int]) -> dict[int, FileReference]:
        """The copy that an earlier review made, since the original may be gone, or else that."""
        files, known = {}, self._dataset.by_id()
        for key in inspections:
            with self._store.reading() as sql:
                file, earlier = (
                    history.photo_reference(sql, self._store.folder, key),
                    history.queued_by(sql, key),
                )
            if earlier:
                with suppress(PhotoError):
                    copy = known[earlier]
                    photos.decode(data := photos.read_bytes(copy.file))
                    file = replace(FileReference.of(copy.file, data), name=copy.name)
            if file is None:
                raise InspectorError("The photo was not kept, so there is none to queue.")
            files[key] = file
        return files

    def _queue(
        self,
        files: dict[int, FileReference],
        label: str,
        batch: str | None,
        on_progress: OnProgress,
    ) -> ImportSummary:
        """For the holdout, unless a batch is named."""
        with workspace(self._store.database, "work-review") as work:
            wanted = dict.fromkeys(files.values(), label if batch is None else None)
            copies = dataset.copy_in(wanted, work, on_progress)
            readable = {s: copy for s, copy in copies.items() if isinstance(copy, Photo)}
            recipe = self._versions.recipe()
            labelled = [*readable.values()] if batch is None else []
            scores = self._holdout.missing(recipe, labelled, on_progress)
            with self._store.writing() as sql:
                earlier = {history.queued_by(sql, key) for key in files}
                summary = dataset.admit(sql, self._store.folder, copies, may_change_role=earlier)
                dataset.record(sql, self._store.folder, summary, batch)
                added = {photo.id for photo in summary.added}
                versions.record_scores(sql, recipe, scores)
                queued = {s: copy.id for s, copy in readable.items() if copy.id in added}
                self._record_reviews(sql, {k: queued.get(s) for k, s in files.items()}, label)
        return summary

    def _record_reviews(self, sql: Connection, queued: dict[int, str | None], label: str) -> None:
        """What an earlier review queued stays, unless it has been replaced or has another label."""
        earlier = {key: history.queued_by(sql, key) for key in queued}
        known = dataset.every(sql, self._store.folder) if any(earlier.values()) else {}
        for key, photo in queued.items():
            if photo is None and (photo := earlier[key]) and (known[photo].label or GOOD) != label:
                dataset.release(sql, [photo])
                photo = None
            history.review(sql, key, self._store.user, label, photo)
