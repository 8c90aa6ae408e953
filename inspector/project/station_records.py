"""What a station keeps in a project, so that a restart loses and repeats nothing."""

from collections.abc import Iterable, Sequence

from inspector.project.store import Store
from inspector.storage import station
from inspector.storage.history import Row
from inspector.storage.station import Done, Waiting


class StationRecords:
    def __init__(self, store: Store) -> None:
        self._store, self.folder = store, store.folder

    def done_among(self, paths: Sequence[str]) -> dict[str, Done]:
        with self._store.reading() as sql:
            return station.done_among(sql, paths)

    def done_as(self, identity: str) -> list[Done]:
        with self._store.reading() as sql:
            return station.done_as(sql, identity)

    def mark_done(self, files: Iterable[Done]) -> None:
        with self._store.writing() as sql:
            station.mark_done(sql, files)

    def backlog(self, folder: str) -> dict[str, Waiting]:
        with self._store.reading() as sql:
            return station.backlog(sql, folder)

    def set_backlog(self, folder: str, files: Iterable[Waiting]) -> None:
        with self._store.writing() as sql:
            station.set_backlog(sql, folder, files)

    def unsent(self, name: str, after: int, count: int) -> list[Row]:
        with self._store.reading() as sql:
            return station.unsent(sql, name, after, count)

    def count_unsent(self, name: str) -> int:
        with self._store.reading() as sql:
            return station.count_unsent(sql, name)

    def mark_sent(self, inspections: Sequence[int]) -> None:
        if inspections:
            with self._store.writing() as sql:
                station.mark_sent(sql, inspections)
