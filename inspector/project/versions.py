"""The trained versions, their recipes, and the inspectors that are built from those."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from sqlite3 import Connection
from typing import TypeVar

import numpy as np

from inspector.detection.detector import Detector
from inspector.detection.manifest import EMBEDDINGS, Manifest
from inspector.inspection.inspector import Inspector
from inspector.inspection.recipe import Recipe
from inspector.photos import Array
from inspector.project.dataset import Dataset
from inspector.project.store import Store
from inspector.settings import Settings
from inspector.storage import recipes, versions
from inspector.storage.dataset import Photo
from inspector.storage.files import VERSIONS
from inspector.storage.recipes import Entry
from inspector.storage.versions import Version
from inspector.support.errors import InspectorError

Key = TypeVar("Key")
Value = TypeVar("Value")

MOST_LOADED = 2  # versions kept in memory: the active one, and one to compare it with


@dataclass(frozen=True)
class Neighbour:
    photo: Photo
    from_given: Array  # 3x3: from the given photo's pixels to the same place on this part


class Versions:
    def __init__(self, store: Store, dataset: Dataset) -> None:
        self._store, self._dataset = store, dataset
        self._detectors: dict[int, Detector] = {}
        self._inspectors: dict[Recipe, Inspector] = {}

    def every(self) -> list[Version]:
        with self._store.reading() as sql:
            return versions.every(sql)

    def get(self, number: int | None = None) -> Version:
        """The version with this number, or else the active one."""
        for version in self.every():
            if version.number == number or (number is None and version.active):
                return version
        raise self._missing(number)

    def settings(self) -> Settings:
        return next((version.settings for version in self.every() if version.active), Settings())

    def photos(self, number: int | None = None) -> list[Photo]:
        known = self._dataset.by_id()
        return [known[key] for key in self.roles(self.get(number).number)]

    def roles(self, number: int) -> dict[str, bool]:
        """For each photo of the version, by id: whether it was a validation photo."""
        with self._store.reading() as sql:
            return versions.photos_of(sql, number)

    def recipe(self, number: int | None = None) -> Recipe:
        """The recipe in use, or the one that activating version `number` would give."""
        with self._store.reading() as sql:
            return self.entry(sql, number).recipe

    def entry(self, sql: Connection, number: int | None = None) -> Entry:
        """Like `recipe`, with the origin of the threshold, inside a transaction."""
        if (in_use := recipes.in_use(sql)) is None:
            raise self._missing(None)
        if number in (None, in_use.recipe.version):
            return in_use
        if (own := recipes.latest_by_version(sql).get(number or 0)) is None:
            raise self._missing(number)
        recipe = replace(in_use.recipe, number=0, version=own.recipe.version, rule=own.recipe.rule)
        return replace(own, recipe=recipe)

    def inspector(self, number: int | None = None) -> Inspector:
        """The inspector of the recipe in use, or of another version."""
        return self.inspector_for(self.recipe(number))

    def inspector_for(self, recipe: Recipe) -> Inspector:
        def build() -> Inspector:
            odd = self.get(recipe.version).odd_photos
            typical = min(self.roles(recipe.version), key=odd.__contains__)
            return Inspector(recipe, self._detector(recipe.version), self.read_photo, typical)

        inspector, self._inspectors = _recent(self._inspectors, recipe, build)
        return inspector

    def read_photo(self, photo_id: str) -> Array:
        return self._dataset.by_id()[photo_id].read()

    def checked(self, number: int) -> tuple[Path, Manifest]:
        """A version's folder and manifest, once every file is known to be whole."""
        with self._store.reading() as sql:
            manifest = versions.manifest(sql, number)
        return versions.checked_folder(self._store.folder, number, manifest), manifest

    def nearest_good(self, pixels: Array, number: int | None) -> Neighbour:
        version = self.get(number)
        detector, good = self._detector(version.number), self.photos(version.number)
        embeddings = np.load(self._store.folder / VERSIONS / str(version.number) / EMBEDDINGS)
        embedding, given = detector.embedding(pixels)
        apart = np.square(embeddings.astype(np.float32) - embedding).sum(axis=1)
        # Photos that were since removed, or look odd, are no example of a good part.
        doubtful = [photo.batch is None or photo.id in version.odd_photos for photo in good]
        photo = good[np.lexsort((apart, doubtful))[0]]
        placement = detector.preprocess(photo.read()).placements[0]
        return Neighbour(photo, placement @ np.linalg.inv(given))

    def typical_part(self, number: int | None = None) -> Array:
        """The aligned crop of one good part."""
        inspector = self.inspector(number)
        crop = inspector.detector.preprocess(inspector.typical_photo()).crop
        return crop[: inspector.detector.calibration.setup.crop_area.size[1]]

    def _detector(self, number: int) -> Detector:
        detector, self._detectors = _recent(
            self._detectors, number, lambda: Detector.load(*self.checked(number))
        )
        return detector

    def _missing(self, number: int | None) -> InspectorError:
        lack = (
            "is not trained yet; train it first" if number is None else f"has no version {number}"
        )
        return InspectorError(f"The project at {self._store.folder} {lack}.")


def _recent(
    loaded: dict[Key, Value], key: Key, load: Callable[[], Value]
) -> tuple[Value, dict[Key, Value]]:
    """Look a value up or load it. The cache comes back as a copy, since other threads read it."""
    others = dict(loaded)
    value = others.pop(key, None) or load()
    return value, dict([*others.items(), (key, value)][-MOST_LOADED:])
