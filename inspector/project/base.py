"""Opening a project, and what every call on it needs: its versions, photos and detectors."""

import getpass
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Self

from inspector import photos
from inspector.detection.detector import Detector, Finding
from inspector.detection.zones import IgnoreRules, Zone, to_cells
from inspector.photos import Array, PathLike
from inspector.storage import archive, database, dataset, history, kept, options, versions, zones
from inspector.storage.dataset import Photo
from inspector.storage.files import discard, tidy
from inspector.storage.options import Options
from inspector.storage.versions import Version
from inspector.support.errors import InspectorError
from inspector.support.progress import OnProgress, silent

Sources = PathLike | Iterable[PathLike]  # any number of photo files and folders
MOST_LOADED = 2  # versions kept in memory: the active one, and one to compare it with


class Base:
    def __init__(self, folder: PathLike) -> None:
        """Open the project that is in `folder`."""
        self.folder = Path(folder).absolute()
        self.user = "unnamed"  # the name that goes on record with changes and reviews
        with suppress(KeyError, OSError):  # an account need not have a name
            self.user = getpass.getuser()
        self._database = database.Database(self.folder)
        self._pin: str | None = None
        self._loaded: dict[int, Detector] = {}
        self._tidy()

    @classmethod
    def create(cls, folder: PathLike) -> Self:
        """Make a project in a new or empty folder, or open the one that is there."""
        folder = Path(folder)
        if not cls.exists(folder):
            database.Database.create(folder)
        return cls(folder)

    @classmethod
    @contextmanager
    def create_or_roll_back(cls, folder: PathLike) -> Iterator[Self]:
        """Like `create`, but a project that is new is taken away again if the block fails."""
        had_folder, had_project = os.path.exists(folder), cls.exists(folder)
        project = cls.create(folder)
        try:
            yield project
        except BaseException:
            if not had_project:
                discard(project.folder, keep_folder=had_folder)
            raise

    @classmethod
    def import_from(
        cls, file: PathLike, folder: PathLike, on_progress: OnProgress = silent
    ) -> Self:
        """Unpack an exported project into a new or empty folder."""
        archive.unpack(Path(file), Path(folder), on_progress)
        return cls(folder)

    @staticmethod
    def exists(folder: PathLike) -> bool:
        return os.path.isfile(os.path.join(folder, database.FILE))

    def options(self) -> Options:
        with self._database.reading() as sql:
            return options.read(sql)

    def zones(self) -> dict[int, Zone]:
        """By number."""
        with self._database.reading() as sql:
            return zones.every(sql)

    def versions(self) -> list[Version]:
        with self._database.reading() as sql:
            return versions.every(sql)

    def version(self, number: int | None = None) -> Version:
        """The version with this number, or else the active one."""
        for version in self.versions():
            if version.number == number or (number is None and version.active):
                return version
        if number is None:
            raise InspectorError(
                f"The project at {self.folder} is not trained yet; train it first."
            )
        raise InspectorError(f"The project at {self.folder} has no version {number}.")

    def examine(self, photo: PathLike | Array, number: int | None = None) -> Finding:
        """What a version sees in a file or in BGR pixels, with no verdict and no record."""
        pixels = photos.read(photo) if isinstance(photo, str | os.PathLike) else photo
        return self._detector(self.version(number).number).examine(pixels)

    def _tidy(self) -> None:
        tidy(self._database)
        with self._database.reading() as sql:
            unrecorded = kept.candidates(self.folder, history.last_id(sql) + 1)
        if unrecorded:  # or another program is about to record it, which the lock waits for
            with suppress(InspectorError, OSError), self._database.writing() as sql:
                for file in kept.candidates(self.folder, history.last_id(sql) + 1):
                    file.unlink()

    def _photos(self) -> dict[str, Photo]:
        with self._database.reading() as sql:
            return dataset.every(sql, self.folder)

    def _checked_folder(self, number: int) -> Path:
        with self._database.reading() as sql:
            return versions.checked_folder(sql, self.folder, number)

    def _strict_detector(self, number: int) -> Detector:
        loaded = dict(self._loaded)  # other threads may be reading it
        detector = loaded.pop(number, None) or self._load(number)
        self._loaded = dict([*loaded.items(), (number, detector)][-MOST_LOADED:])
        return detector

    def _load(self, number: int) -> Detector:
        with self._database.reading() as sql:
            sizes = versions.photo_sizes(sql, number)
        return Detector.load(self._checked_folder(number), sizes)

    def _detector(self, number: int) -> Detector:
        """With the project's zones and smallest area."""
        drawn, area = self.zones().values(), self.options().smallest_area
        return self._with_ignore_rules(self._strict_detector(number), drawn, area)

    def _with_ignore_rules(
        self, detector: Detector, drawn: Iterable[Zone], smallest_area: int
    ) -> Detector:
        ignored = tuple(self._on_part(detector, zone) for zone in drawn if zone.kind == "ignore")
        return replace(detector, ignore_rules=IgnoreRules(ignored, smallest_area))

    def _on_part(self, detector: Detector, zone: Zone) -> Array:
        if zone not in detector.placed:
            placements = detector.preprocess(self._photos()[zone.photo].read()).placements
            grid = detector.calibration.setup.crop_area.grid
            detector.placed[zone] = to_cells(zone, placements, grid)
        return detector.placed[zone]
