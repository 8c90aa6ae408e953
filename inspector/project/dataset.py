"""The project's photos: batches of good parts for training, and the labelled holdout."""

import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from sqlite3 import Connection

from inspector import photos
from inspector.evaluation import labels
from inspector.evaluation.label_folders import good_photos, names_in_folder
from inspector.evaluation.labels import KnownLabels, key_of
from inspector.photos import Array, PathLike
from inspector.project.store import Store
from inspector.storage import batches, dataset, label_names
from inspector.storage.batches import Batch
from inspector.storage.dataset import ImportSummary, Photo
from inspector.storage.files import workspace
from inspector.support.errors import InspectorError
from inspector.support.progress import OnProgress, silent

Sources = PathLike | Iterable[PathLike]  # any number of photo files and folders
Good = Collection[str] | None  # a person's answer to which names mean a good part

SHORTEST_ID = 6  # characters that may stand for a photo's id


class Dataset:
    def __init__(self, store: Store) -> None:
        self._store = store

    def by_id(self) -> dict[str, Photo]:
        """Every photo, also those that were removed and that a version may still name."""
        with self._store.reading() as sql:
            return dataset.every(sql, self._store.folder)

    def batches(self) -> list[Batch]:
        with self._store.reading() as sql:
            return batches.every(sql)

    def training_photos(self, left_out_too: bool = False) -> list[Photo]:
        names = {batch.name for batch in self.batches() if batch.included or left_out_too}
        return [photo for photo in self.by_id().values() if photo.batch in names]

    def holdout_photos(self) -> list[Photo]:
        return [photo for photo in self.by_id().values() if photo.label]

    def find(self, name: str) -> Photo:
        found = [
            photo
            for photo in self.by_id().values()
            if (photo.batch or photo.label)
            and (photo.name == name or (len(name) >= SHORTEST_ID and photo.id.startswith(name)))
        ]
        if len(found) != 1:
            raise InspectorError(
                f"The project has {len(found) or 'no'} photos named {name}; give the id that "
                "`inspector photos` lists."
            )
        return found[0]

    def add_good(
        self, sources: Sources, batch: str | None, good: Good, on_progress: OnProgress
    ) -> ImportSummary:
        paths, left_out = self.good_files(sources, good)
        with workspace(self._store.database) as work:
            summary = self._add_to_batch(paths, batch, work, on_progress)
        return replace(summary, left_out=left_out)

    def add_frame(self, pixels: Array, name: str, batch: str) -> ImportSummary:
        """Add a camera's BGR frame of a good part. A training may be running meanwhile."""
        with workspace(self._store.database, "work-review") as work:
            photos.write(file := work / "frame" / f"{Path(name).stem}.png", pixels)
            return self._add_to_batch([str(file)], batch, work, silent)

    def remove(self, ids: Iterable[str]) -> None:
        with workspace(self._store.database), self._store.writing() as sql:
            dataset.release(sql, ids)

    def relabel(self, photo_id: str, label: str) -> None:
        label = self.known_labels().label_of(label)
        with self._store.writing() as sql:
            dataset.relabel(sql, photo_id, label)

    def include_batch(self, name: str, included: bool) -> None:
        with self._store.writing() as sql:
            batches.include(sql, name, included)

    def rename_batch(self, name: str, new_name: str) -> None:
        with self._store.writing() as sql:
            batches.rename(sql, name, new_name)

    def known_labels(self) -> KnownLabels:
        """The names that a person has called good, and the kinds of defect in the holdout."""
        with self._store.reading() as sql:
            good, kinds = label_names.good(sql), dataset.labels(sql)
        return KnownLabels(good, frozenset(map(key_of, kinds)))

    def good_files(self, sources: Sources, good: Good) -> tuple[list[str], dict[str, int]]:
        """Find the files that may go into training, and count those left out of each folder."""
        return good_photos(photos.each_path(sources), _as_names(good), self.known_labels())

    def read_labels(
        self, source: PathLike, good: Good, labels_in: str | None
    ) -> tuple[labels.Labelled, str]:
        """Read the labels of a folder or a table, and say where they stand."""
        good, known = _as_names(good), self.known_labels()
        if os.path.isdir(source):
            named = names_in_folder(Path(source), known.with_good(good or ()), labels_in)
        elif not os.path.exists(source):
            raise InspectorError(f"There is no folder or table {source}.")
        elif photos.is_photo(os.path.basename(source)):
            raise InspectorError(f"{source} is neither a folder of labelled photos nor a table.")
        else:
            from inspector.evaluation.label_table import names_in_table  # slow to load

            named = names_in_table(Path(source), known.with_good(good or ()), labels_in)
        return labels.resolve_labels(named, good, known), named.source

    def copy_in(
        self, labelled: Mapping[str, str | None], work: Path, on_progress: OnProgress
    ) -> ImportSummary:
        """Copy files into a workspace, and decide which may be added. Nothing is recorded yet."""
        copies = dataset.copy_in(labelled, work, on_progress)
        with self._store.reading() as sql:
            return dataset.admit(sql, self._store.folder, copies)

    def record_batch(
        self, sql: Connection, summary: ImportSummary, name: str | None, paths: Sequence[str]
    ) -> None:
        """Add the copied photos to the named batch, or to a new one named after their folder."""
        if name is None and paths:
            name = batches.unused_name(sql, Path(paths[0]).absolute().parent.name)
        dataset.record(sql, self._store.folder, summary, name)

    def _add_to_batch(
        self, paths: Sequence[str], name: str | None, work: Path, on_progress: OnProgress
    ) -> ImportSummary:
        summary = self.copy_in(dict.fromkeys(paths), work, on_progress)
        with self._store.writing() as sql:
            self.record_batch(sql, summary, name, paths)
        return summary


def _as_names(good: Good) -> Good:
    return [good] if isinstance(good, str) else good
