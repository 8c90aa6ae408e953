"""What the pages know of the open project. It is read by a job, so the window runs no SQL."""

from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QObject, Signal

from inspector.detection.zones import Zone
from inspector.evaluation.persistent_shift import PersistentShift
from inspector.gui.jobs import Latest
from inspector.inspection.recipe import Recipe
from inspector.project import Project
from inspector.settings import Settings
from inspector.storage.batches import Batch
from inspector.storage.dataset import Photo
from inspector.storage.options import Options
from inspector.storage.recipes import ThresholdChange
from inspector.storage.versions import Version


@dataclass(frozen=True)
class Snapshot:
    versions: list[Version]
    recipe: Recipe | None  # None until the first training
    previous_version: int | None
    threshold_log: list[ThresholdChange]
    options: Options
    batches: list[Batch]
    training_photos: list[Photo]
    persistent_shift: PersistentShift | None

    @classmethod
    def read(cls, project: Project) -> "Snapshot":
        versions = project.versions()
        return cls(
            versions=versions,
            recipe=project.recipe() if versions else None,
            previous_version=project.parts.recipes.previous_version(),
            threshold_log=project.threshold_log(),
            options=project.options(),
            batches=project.batches(),
            training_photos=project.training_photos(),
            persistent_shift=project.lasting_shift() if versions else None,
        )

    @property
    def active(self) -> Version | None:
        return next((version for version in self.versions if version.active), None)

    @property
    def settings(self) -> Settings:
        return self.active.settings if self.active else Settings()

    @property
    def zones(self) -> dict[int, Zone]:
        return dict(self.recipe.zones) if self.recipe else {}

    @property
    def locked(self) -> bool:
        return self.options.pin is not None


class ProjectState(QObject):
    """Holds the latest snapshot of one project. All of its pages share it."""

    changed = Signal()
    failed = Signal(str)

    def __init__(self, project: Project, now: Snapshot) -> None:
        super().__init__()
        self.project, self.now = project, now
        self._is_stale = False
        self._reader = Latest(self)
        self._reader.failed.connect(self.failed)

    def reload(self) -> None:
        """Read the project again after a change, and then signal `changed`."""
        self._is_stale = True
        self.check()

    def check(self) -> None:
        """Signal `changed` if another program, or a station, has changed the project."""
        self._reader.ask(partial(Snapshot.read, self.project), self._take)

    def _take(self, snapshot: Snapshot) -> None:
        if self._is_stale or snapshot != self.now:
            self.now, self._is_stale = snapshot, False
            self.changed.emit()
