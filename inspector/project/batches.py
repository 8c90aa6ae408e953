"""The photos of good parts that training uses, in named batches."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from sqlite3 import Connection

from inspector import photos
from inspector.evaluation.label_folders import good_photos
from inspector.evaluation.labels import Meanings, key_of
from inspector.photos import Array
from inspector.project.base import Base, Sources
from inspector.storage import batches, dataset, label_names, versions
from inspector.storage.batches import Batch
from inspector.storage.dataset import ImportSummary, Photo
from inspector.storage.files import workspace
from inspector.support.errors import InspectorError
from inspector.support.progress import OnProgress, silent

SHORTEST_ID = 6  # characters that may stand for a photo's id


class Batches(Base):
    def batches(self) -> list[Batch]:
        with self._database.reading() as sql:
            return batches.every(sql)

    def training_photos(self, left_out_too: bool = False) -> list[Photo]:
        """Those of the included batches."""
        names = {batch.name for batch in self.batches() if batch.included or left_out_too}
        return [photo for photo in self._photos().values() if photo.batch in names]

    def version_photos(self, number: int | None = None) -> list[Photo]:
        """The photos that a version was trained on, in the order of their ids."""
        number, known = self.version(number).number, self._photos()
        with self._database.reading() as sql:
            return [known[key] for key in versions.photos_of(sql, number)]

    def photo(self, name: str) -> Photo:
        """The training or holdout photo with this file name, or whose id starts like this."""
        found = [
            photo
            for photo in self._photos().values()
            if (photo.batch or photo.label)
            and (photo.name == name or (len(name) >= SHORTEST_ID and photo.id.startswith(name)))
        ]
        if len(found) != 1:
            raise InspectorError(
                f"The project has {len(found) or 'no'} photos named {name}; give the id that "
                "`inspector photos` lists."
            )
        return found[0]

    def add_photos(
        self,
        sources: Sources,
        batch: str | None = None,
        on_progress: OnProgress = silent,
        *,
        good: Collection[str] | None = None,
    ) -> ImportSummary:
        """Add photos of good parts to the named batch, or to a new one named after their folder.

        Raises `UnclearLabels` if folder names suggest defective parts, until `good` names the
        folders of good parts.
        """
        paths, left_out = self._good_photos(sources, good)
        with workspace(self._database) as work:
            summary = self._take_in(dict.fromkeys(paths), work, on_progress)
            with self._database.writing() as sql:
                self._keep_batch(sql, summary, batch, paths)
        return replace(summary, left_out=left_out)

    def add_frame(self, pixels: Array, name: str, batch: str) -> ImportSummary:
        """Add a camera's BGR frame of a good part."""
        with workspace(self._database, "work-review") as work:  # a training may be running
            photos.write(file := work / "frame" / f"{Path(name).stem}.png", pixels)
            summary = self._take_in({str(file): None}, work, silent)
            with self._database.writing() as sql:
                dataset.keep(sql, self.folder, summary, batch)
        return summary

    def remove_photos(self, ids: Iterable[str]) -> None:
        """Take photos out of the holdout, or out of future trainings."""
        with workspace(self._database), self._database.writing() as sql:
            dataset.release(sql, ids)

    def include_batch(self, name: str, included: bool = True) -> None:
        """Say whether future trainings use this batch."""
        with self._database.writing() as sql:
            batches.include(sql, name, included)

    def rename_batch(self, name: str, new_name: str) -> None:
        with self._database.writing() as sql:
            batches.rename(sql, name, new_name)

    def _meanings(self) -> Meanings:
        """The names that a person has called good, and the kinds of defect in the holdout."""
        with self._database.reading() as sql:
            good, kinds = label_names.good(sql), dataset.labels(sql)
        return Meanings(good, frozenset(map(key_of, kinds)))

    def _good_photos(
        self, sources: Sources, good: Collection[str] | None
    ) -> tuple[list[str], dict[str, int]]:
        good = [good] if isinstance(good, str) else good
        return good_photos(photos.each_path(sources), good, self._meanings())

    def _usual_photo(self, number: int | None) -> Photo:
        """One that the version was trained on, and did not find odd."""
        odd = self.version(number).odd_photos
        return min(self.version_photos(number), key=lambda photo: photo.id in odd)

    def _take_in(
        self, labels: Mapping[dataset.Source, str | None], work: Path, on_progress: OnProgress
    ) -> ImportSummary:
        copies = dataset.copy_in(labels, work, on_progress)
        with self._database.reading() as sql:
            return dataset.admit(sql, self.folder, copies)

    def _keep_batch(
        self, sql: Connection, summary: ImportSummary, name: str | None, paths: Sequence[str]
    ) -> None:
        if name is None and paths:
            name = batches.unused_name(sql, Path(paths[0]).absolute().parent.name)
        dataset.keep(sql, self.folder, summary, name)
