"""Making versions, comparing them, and choosing the one that judges."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from sqlite3 import Connection

from inspector.detection.detector import Detector
from inspector.detection.zones import Zone
from inspector.evaluation.comparison import Comparison, compare
from inspector.photos import PathLike
from inspector.project.base import Sources
from inspector.project.holdout import score
from inspector.project.thresholds import Thresholds
from inspector.settings import FEWEST_PHOTOS, Settings
from inspector.settings.models import STANDARD
from inspector.storage import batches, dataset, thresholds, versions
from inspector.storage.dataset import ImportSummary, Photo
from inspector.storage.files import workspace
from inspector.storage.versions import Scores, Version
from inspector.support.errors import InspectorError
from inspector.support.progress import OnProgress, silent

MOST_GROWTH = 1.35  # of the photos of the last training afresh; beyond it, training starts afresh


@dataclass(frozen=True)
class Training:
    version: Version
    summary: ImportSummary


@dataclass(frozen=True)
class _Earlier:
    version: Version
    folder: Path  # whose files are whole


class Versions(Thresholds):
    def train(
        self,
        sources: Sources = (),
        settings: Settings | None = None,
        *,
        batch: str | None = None,
        good: Collection[str] | None = None,
        activate: bool = False,
        afresh: bool = False,
        backbone: PathLike | None = None,
        on_progress: OnProgress = silent,
    ) -> Training:
        """Add `sources` as a batch, and make a new version from all included batches.

        Without `settings`, those of the active version stay. Unless `afresh`, a few more photos are
        learned on top of an earlier version. `backbone` is a folder with the pretrained weights.
        `good` is as in `add_photos`.
        """
        from inspector.training.pretrained import find_weights

        (paths, left_out), settings = self._good_photos(sources, good), settings or self.settings()
        if batch is not None:
            self._require_included(batch)
        with workspace(self._database) as work:
            summary = self._take_in(dict.fromkeys(paths), work, on_progress)
            # In the order of their content, so that names do not shape the model.
            chosen = sorted([*self.training_photos(), *summary.added], key=lambda photo: photo.id)
            _require_enough(chosen, summary)
            weights = find_weights(backbone, on_progress)

            from inspector.training import pipeline, plan

            zones, known = list(self.zones().values()), self._photos()
            request = plan.TrainingRequest(
                chosen, settings, weights, [(z, known[z.photo]) for z in zones]
            )
            earlier = None if afresh else self._head_start(chosen, settings, zones)
            if earlier and settings.model == STANDARD:
                with self._database.reading() as sql:
                    roles = versions.photos_of(sql, earlier.version.number)
                kept = {key for key, validation in roles.items() if validation}
                base = plan.BaseVersion(
                    earlier.folder, list(roles), kept, earlier.version.odd_photos
                )
                request = replace(request, base=base)
            elif earlier:
                request = replace(request, view=earlier.folder)
            (trained := work / "version").mkdir()
            outcome = pipeline.train(request, trained, on_progress)
            scores = self._score_new(trained, chosen, zones, on_progress)

            with self._database.writing() as sql:
                _require_outside_holdout(chosen, dataset.every(sql, self.folder))
                self._keep_batch(sql, summary, batch, paths)
                active = [version for version in versions.every(sql) if version.active]
                ids = [photo.id for photo in chosen]
                on = earlier.version.number if earlier and outcome.built_on_base else None
                number = versions.add(sql, self.folder, trained, outcome, ids, settings, zones, on)
                versions.record_scores(sql, number, scores)
                self._give_threshold(sql, number, outcome.first_threshold, *active)
                if activate or not active:
                    versions.activate(sql, number)
        return Training(self.version(number), replace(summary, left_out=left_out))

    def settings(self) -> Settings:
        """Those of the active version, or else the defaults."""
        return next((version.settings for version in self.versions() if version.active), Settings())

    def compare(self, number: int, on_progress: OnProgress = silent) -> Comparison:
        """This version beside the active one, on the holdout."""
        active, other = self.version(), self.version(number)
        before, after = (self.holdout(version.number, on_progress) for version in (active, other))
        return compare(active, before, other, after)

    def activate(self, number: int, on_progress: OnProgress = silent) -> None:
        """Make this the version that judges photos."""
        self._detector(self.version(number).number)
        self.holdout(number, on_progress)
        with self._database.writing() as sql:
            versions.activate(sql, number)

    def roll_back(self, on_progress: OnProgress = silent) -> None:
        """Activate the version that was active before the present one."""
        if (previous := self.options().previous_version) is None:
            raise InspectorError(
                "No other version has been active, so there is none to go back to."
            )
        self.activate(previous, on_progress)

    def _require_included(self, name: str) -> None:
        name = batches.checked_name(name)
        if any(batch.name == name and not batch.included for batch in self.batches()):
            raise InspectorError(f"The batch {name} is left out; include it, or name another.")

    def _head_start(
        self, good: Sequence[Photo], settings: Settings, zones: list[Zone]
    ) -> _Earlier | None:
        """The latest version that this training can take something over from."""
        ids = {photo.id for photo in good}
        for version in reversed(self.versions()):
            alike = _corrections(version.zones) == _corrections(zones)
            if alike and self._is_of_use(version, ids, settings):
                with suppress(InspectorError):  # training is the way out of a damaged version
                    return _Earlier(version, self._checked_folder(version.number))
        return None

    def _is_of_use(self, version: Version, ids: set[str], settings: Settings) -> bool:
        """The standard model builds on a version that lacks a few photos and has no others.

        A pixel model takes over the view from a version of these very photos.
        """
        own = {photo.id for photo in self.version_photos(version.number)}
        if settings.model != STANDARD:
            as_asked = replace(version.settings, model=settings.model, options=settings.options)
            return as_asked == settings and own == ids
        root = version
        while root.based_on:
            root = self.version(root.based_on)
        return version.settings == settings and own < ids and len(ids) <= MOST_GROWTH * root.photos

    def _score_new(
        self, trained: Path, good: Sequence[Photo], zones: list[Zone], on_progress: OnProgress
    ) -> Scores:
        if not (holdout := self.holdout_photos()):
            return {}
        strict = Detector.load(trained, [photo.size for photo in good])
        detector = self._with_ignore_rules(strict, zones, self.options().smallest_area)
        return score(detector, holdout, on_progress)

    def _give_threshold(
        self, sql: Connection, number: int, first: float, active: Version | None = None
    ) -> None:
        """The goal that a person applied carries over, and so does the review zone's share."""
        zone, goal = None, None
        if active and active.review_threshold and active.threshold:
            zone = active.review_threshold / active.threshold
        if active and active.goal and thresholds.was_applied_by_a_person(sql, active.goal):
            goal = active.goal
        note = "From good photos alone"
        thresholds.record(sql, number, first, zone and zone * first, "first", goal, note=note)
        if goal:
            try:
                value = self._holdout(sql, number).suggest(goal)
            except InspectorError:  # the holdout lacks a side that the goal needs
                return
            note = f"Chosen for {goal}"
            thresholds.record(sql, number, value, zone and zone * value, "holdout", goal, note=note)


def _corrections(zones: Sequence[Zone]) -> list[Zone]:
    return [zone for zone in zones if zone.kind != "ignore"]


def _require_outside_holdout(trained_on: Sequence[Photo], known: Mapping[str, Photo]) -> None:
    for photo in (known[p.id] for p in trained_on if p.id in known and known[p.id].label):
        raise InspectorError(
            f"A review has put {photo.name} into the holdout, as {photo.label}, while this "
            "training learned from it. Train again."
        )


def _require_enough(good: Sequence[Photo], summary: ImportSummary) -> None:
    if len(good) < FEWEST_PHOTOS:
        left_out = [f"{summary.duplicates} were duplicates"] if summary.duplicates else []
        for path, reason in list(summary.refused.items())[:1]:
            left_out.append(
                f"{len(summary.refused)} could not be used, such as {path}: {reason[:-1]}"
            )
        raise InspectorError(
            f"Training needs at least {FEWEST_PHOTOS} different photos of good parts, some to "
            f"learn from and some to set the threshold, but there are {len(good)}"
            + (f" ({'; '.join(left_out)})." if left_out else ".")
        )
