"""The public face of a project. Each method hands its work to one of the parts."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Self

from inspector import photos
from inspector.detection.detector import Finding
from inspector.detection.zones import Kind, Zone
from inspector.evaluation.codes import CodeBook, CodeLength
from inspector.evaluation.comparison import Comparison, Ranked
from inspector.evaluation.experiment import Experiment
from inspector.evaluation.holdout import Holdout, Proposal, Report
from inspector.evaluation.persistent_shift import PersistentShift
from inspector.evaluation.trends import Alarms, Trends
from inspector.inspection.recipe import Recipe
from inspector.inspection.result import Result
from inspector.photos import Array, PathLike
from inspector.project.dataset import Dataset, Good, Sources
from inspector.project.exports import Exports
from inspector.project.history import History, Reinspection
from inspector.project.holdout import HoldoutScores
from inspector.project.models import LENGTHS, Models
from inspector.project.recipes import Recipes
from inspector.project.reviews import Queue, Reviews
from inspector.project.store import Store
from inspector.project.training import Trainer, Training
from inspector.project.versions import Neighbour, Versions
from inspector.settings import Goal, Settings
from inspector.storage import archive, database
from inspector.storage.batches import Batch
from inspector.storage.dataset import ImportSummary, Photo
from inspector.storage.files import discard
from inspector.storage.history import ALL, Row, Search
from inspector.storage.options import Keep, Options
from inspector.storage.recipes import Entry, ThresholdChange
from inspector.storage.versions import Version
from inspector.support.progress import OnProgress, silent


class Parts:
    """The objects that do a project's work. They are for this program's own use."""

    def __init__(self, folder: Path) -> None:
        self.store = store = Store(folder)
        self.dataset = dataset = Dataset(store)
        self.versions = versions = Versions(store, dataset)
        self.holdout = holdout = HoldoutScores(store, dataset, versions)
        self.recipes = recipes = Recipes(store, dataset, versions, holdout)
        self.trainer = Trainer(store, dataset, versions, holdout, recipes)
        self.history = History(store, versions)
        self.reviews = Reviews(store, dataset, versions, holdout)
        self.models = Models(dataset, versions, holdout, self.history, self.trainer)
        self.exports = Exports(store, versions, holdout, recipes, self.models)


class Project:
    """A folder with photos, trained versions, recipes and a history.

    Long calls block. Their `on_progress` receives reports and may raise `Cancelled`; a call that
    fails or is cancelled changes nothing. `number` names a version; without it, the active one.
    """

    def __init__(self, folder: PathLike) -> None:
        """Open the project that is in `folder`."""
        self.parts = Parts(Path(folder))
        self.folder = self.parts.store.folder

    @classmethod
    def create(cls, folder: PathLike) -> Self:
        """Make a project in a new or empty folder, or open the one that is there."""
        if not cls.exists(folder):
            database.Database.create(Path(folder))
        return cls(folder)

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

    @property
    def user(self) -> str:
        """The name that goes on record with changes and reviews."""
        return self.parts.store.user

    @user.setter
    def user(self, name: str) -> None:
        self.parts.store.user = name or "unnamed"

    def options(self) -> Options:
        return self.parts.store.options()

    # The dataset

    def add_photos(
        self,
        sources: Sources,
        batch: str | None = None,
        on_progress: OnProgress = silent,
        *,
        good: Good = None,
    ) -> ImportSummary:
        """Add photos of good parts to the named batch, or to a new one named after their folder.

        Raises `UnclearLabels` if folder names suggest defective parts, until `good` names the
        folders of good parts.
        """
        return self.parts.dataset.add_good(sources, batch, good, on_progress)

    def add_holdout(
        self,
        source: PathLike,
        good: Good = None,
        on_progress: OnProgress = silent,
        *,
        labels_in: str | None = None,
    ) -> ImportSummary:
        """Add the photos of a folder of labelled folders, of an MVTec set, or of a table.

        Nothing is guessed. `UnclearLabelSource` asks for the column or the level of folders that
        holds the labels, as `labels_in`. `UnclearLabels` asks for those that mean `good`.
        """
        return self.parts.holdout.add(source, good, labels_in, on_progress)

    def label_photos(
        self, sources: Sources, label: str, on_progress: OnProgress = silent
    ) -> ImportSummary:
        """Add photos to the holdout, all as good or as one kind of defect."""
        return self.parts.holdout.add_as(sources, label, on_progress)

    def batches(self) -> list[Batch]:
        return self.parts.dataset.batches()

    def include_batch(self, name: str, included: bool = True) -> None:
        """Say whether future trainings use this batch."""
        self.parts.dataset.include_batch(name, included)

    def rename_batch(self, name: str, new_name: str) -> None:
        self.parts.dataset.rename_batch(name, new_name)

    def training_photos(self, left_out_too: bool = False) -> list[Photo]:
        """List the photos of the included batches, or of all batches."""
        return self.parts.dataset.training_photos(left_out_too)

    def holdout_photos(self) -> list[Photo]:
        return self.parts.dataset.holdout_photos()

    def photo(self, name: str) -> Photo:
        """Find the training or holdout photo with this file name, or whose id starts like this."""
        return self.parts.dataset.find(name)

    def remove_photos(self, ids: Iterable[str]) -> None:
        """Take photos out of the holdout, or out of future trainings."""
        self.parts.dataset.remove(ids)

    def relabel(self, photo_id: str, label: str) -> None:
        self.parts.dataset.relabel(photo_id, label)

    # Versions

    def train(
        self,
        sources: Sources = (),
        settings: Settings | None = None,
        *,
        batch: str | None = None,
        good: Good = None,
        activate: bool = False,
        afresh: bool = False,
        backbone: PathLike | None = None,
        on_progress: OnProgress = silent,
    ) -> Training:
        """Add `sources` as a batch, and make a new version from all included batches.

        Without `settings`, those of the active version stay. A few more photos are learned on top
        of an earlier version, unless `afresh` asks for a training from scratch. `backbone` is a
        folder with the pretrained weights. `good` is as in `add_photos`.
        """
        return self.parts.trainer.train(
            sources,
            settings or self.settings(),
            batch=batch,
            good=good,
            activate=activate,
            from_scratch=afresh,
            backbone=backbone,
            on_progress=on_progress,
        )

    def versions(self) -> list[Version]:
        return self.parts.versions.every()

    def version(self, number: int | None = None) -> Version:
        return self.parts.versions.get(number)

    def settings(self) -> Settings:
        """The settings of the active version, or else the defaults."""
        return self.parts.versions.settings()

    def version_photos(self, number: int | None = None) -> list[Photo]:
        """List the photos that a version was trained on, in the order of their ids."""
        return self.parts.versions.photos(number)

    def nearest_good(self, pixels: Array, number: int | None = None) -> Neighbour:
        """Find the training photo that looks most like this BGR photo."""
        return self.parts.versions.nearest_good(pixels, number)

    def examine(self, photo: PathLike | Array, number: int | None = None) -> Finding:
        """Measure a file or BGR pixels, with no verdict and no record."""
        pixels = photos.read(photo) if isinstance(photo, str | os.PathLike) else photo
        return self.parts.versions.inspector(number).examine(pixels)

    # Measuring on the holdout

    def holdout(self, number: int | None = None, on_progress: OnProgress = silent) -> Holdout:
        """The holdout, as a version scores it."""
        return self.parts.holdout.get(number, on_progress)

    def report(self, number: int | None = None) -> Report:
        """A version's threshold, and its errors on the holdout."""
        return self.parts.holdout.report(number)

    def propose_threshold(self, goal: Goal | None = None) -> Proposal:
        """Say what the holdout suggests for this goal, or else the last one. Nothing is changed."""
        return self.parts.holdout.propose(goal)

    def compare(self, number: int, on_progress: OnProgress = silent) -> Comparison:
        """Compare a version with the active one."""
        return self.parts.holdout.compare(number, on_progress)

    def experiment(
        self,
        new: PathLike | None = None,
        good: Good = None,
        on_progress: OnProgress = silent,
        *,
        labels_in: str | None = None,
    ) -> Experiment:
        """Judge good and defective parts under the holdout's conditions and under new ones.

        These are simulated, unless `new` holds labelled photos that were taken under them.
        """
        return self.parts.holdout.experiment(new, good, labels_in, on_progress)

    # The recipe. Each change is logged, and needs the PIN if one is set.

    def recipe(self) -> Recipe:
        """The recipe in use."""
        return self.parts.versions.recipe()

    def recipe_log(self) -> list[Entry]:
        """List every recipe, oldest first."""
        return self.parts.recipes.log()

    def threshold_log(self) -> list[ThresholdChange]:
        """List every threshold of every version, oldest first."""
        return self.parts.recipes.threshold_log()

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
        self.parts.recipes.set_threshold(choice, review, note, number)
        return self.report()

    def undo_threshold(self, note: str = "") -> Report:
        """Go back to the threshold before the last change. Each call goes back one more."""
        self.parts.recipes.undo_threshold(note)
        return self.report()

    def activate(self, number: int, on_progress: OnProgress = silent) -> None:
        """Make this the version that judges photos."""
        self.parts.recipes.activate(number, on_progress)

    def roll_back(self, on_progress: OnProgress = silent) -> None:
        """Activate the version that was active before the present one."""
        self.parts.recipes.roll_back(on_progress)

    def zones(self) -> dict[int, Zone]:
        """The zones in use, by number."""
        return self.parts.recipes.zones()

    def add_zone(
        self,
        kind: Kind,
        photo_id: str,
        points: Iterable[Sequence[float]],
        on_progress: OnProgress = silent,
    ) -> None:
        """Add a polygon that was drawn on a training photo. It follows the part in any other.

        An `ignore` zone acts at once. `part` and `background` correct the next version's outline.
        """
        self.parts.recipes.add_zone(kind, photo_id, points, on_progress)

    def remove_zone(self, number: int, on_progress: OnProgress = silent) -> None:
        """Remove the zone with this number."""
        self.parts.recipes.remove_zone(number, on_progress)

    def set_smallest_area(self, pixels: int, on_progress: OnProgress = silent) -> None:
        """Let a part pass whose defects all cover fewer pixels of a training photo than this."""
        self.parts.recipes.set_smallest_area(pixels, on_progress)

    def set_defect_rate(self, rate: float) -> None:
        """Say what share of the line's parts is defective, for the projected figures."""
        self.parts.recipes.set_defect_rate(rate)

    def set_pin(self, pin: str | None) -> None:
        """Lock the recipe with a PIN, or take the lock off with None."""
        self.parts.recipes.set_pin(pin)

    def enter_pin(self, pin: str | None) -> None:
        """Let this object change a locked recipe, until None is entered."""
        self.parts.recipes.enter_pin(pin)

    # Inspecting, and the history

    def inspect(
        self,
        sources: Sources,
        on_progress: OnProgress = silent,
        *,
        lot: str = "",
        station: str | None = None,
        with_map: bool = True,
    ) -> Iterator[Result]:
        """Yield a result for each photo, once it is in the history."""
        return self.parts.history.inspect(sources, lot, station, with_map, on_progress)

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
        return self.parts.reviews.record(inspections, label, queue, batch, on_progress)

    def history(self, search: Search = ALL) -> Iterator[Row]:
        """Yield the row of every inspection that fits the search, oldest first."""
        return self.parts.history.rows(search)

    def recent(self, count: int, search: Search = ALL, before: int | None = None) -> list[Row]:
        """List the latest rows, newest first. `before` is the id at which the last page ended."""
        return self.parts.history.recent(count, search, before)

    def counts(self, search: Search = ALL) -> dict[str, int]:
        """Count the inspections by verdict."""
        return self.parts.history.counts(search)

    def reopen(self, inspection: int) -> tuple[Array, Result]:
        """Read an inspection's photo, and judge it again by the recipe of that time."""
        return self.parts.history.reopen(inspection)

    def reinspect(
        self, number: int, search: Search = ALL, on_progress: OnProgress = silent
    ) -> Reinspection:
        """Judge stored photos with another version. Nothing goes on record."""
        return self.parts.history.reinspect(number, search, on_progress)

    def trends(self, search: Search = ALL) -> Trends:
        """Chart the latest inspections that fit. Scores and places are those of one version."""
        return self.parts.history.trends(search)

    def alarms(self) -> Alarms:
        """Say what needs a person's attention now."""
        return self.parts.history.alarms()

    def lasting_shift(self) -> PersistentShift | None:
        """Find a persistent shift: one that most recent photos show."""
        return self.parts.history.persistent_shift()

    def set_keeping(self, keep: Keep, megabytes: int) -> None:
        """Say which inspected photos are kept, and in how much room. The oldest are deleted."""
        self.parts.history.set_keeping(keep, megabytes)

    # Other models

    def compare_models(
        self,
        choices: Sequence[Settings],
        backbone: PathLike | None = None,
        on_progress: OnProgress = silent,
    ) -> list[Ranked]:
        """Make a version of each, unless there is one already, and rank them, the best first.

        None becomes active. Those that are finished stay if the work is cancelled.
        """
        return self.parts.models.compare(choices, backbone, on_progress)

    def code_lengths(
        self, settings: Settings, lengths: Sequence[int] = LENGTHS, on_progress: OnProgress = silent
    ) -> tuple[list[Array], list[CodeLength]]:
        """Try a pixel model with each length. Returns example parts, and a point for each."""
        return self.parts.models.code_lengths(settings, lengths, on_progress)

    def codes(self, number: int | None = None, on_progress: OnProgress = silent) -> CodeBook:
        """Encode the version's training photos, the holdout, and the latest kept rejects."""
        return self.parts.models.codes(number, on_progress)

    # Files for people

    def save_table(self, results: Iterable[Result], file: PathLike) -> None:
        """Save results as CSV."""
        self.parts.exports.save_table(results, file)

    def save_history(self, file: PathLike, search: Search = ALL) -> None:
        """Save the history as CSV."""
        self.parts.exports.save_history(file, search)

    def save_heatmaps(
        self, results: Sequence[Result], folder: PathLike, on_progress: OnProgress = silent
    ) -> None:
        """Save each photo with its heatmap, as PNG."""
        self.parts.exports.save_heatmaps(results, folder, on_progress)

    def save_report(
        self, results: Sequence[Result], file: PathLike, on_progress: OnProgress = silent
    ) -> None:
        """Save one HTML file about these results."""
        self.parts.exports.save_report(results, file, on_progress)

    def save_validation(
        self, file: PathLike, number: int | None = None, on_progress: OnProgress = silent
    ) -> None:
        """Save one HTML file about how a version does on the holdout."""
        self.parts.exports.save_validation(file, number, on_progress)

    def export_to(self, file: PathLike, on_progress: OnProgress = silent) -> None:
        """Pack the whole project into one file, for `import_from`."""
        archive.pack(self.parts.store.database, Path(file), on_progress)


@contextmanager
def create_or_roll_back(folder: PathLike) -> Iterator[Project]:
    """Like `Project.create`, but a project that is new is deleted again if the block fails."""
    had_folder, had_project = os.path.exists(folder), Project.exists(folder)
    project = Project.create(folder)
    try:
        yield project
    except BaseException:
        if not had_project:
            discard(project.folder, keep_folder=had_folder)
        raise
