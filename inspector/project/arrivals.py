"""What a station on the line keeps in the project, so that a restart loses and repeats nothing."""

from collections.abc import Iterable, Sequence

from inspector.project.base import Base
from inspector.storage import station as stations
from inspector.storage.history import Row
from inspector.storage.station import Done, Waiting


class Arrivals(Base):
    def done_among(self, paths: Sequence[str]) -> dict[str, Done]:
        with self._database.reading() as sql:
            return stations.done_among(sql, paths)

    def done_as(self, identity: str) -> list[Done]:
        with self._database.reading() as sql:
            return stations.done_as(sql, identity)

    def mark_done(self, files: Iterable[Done]) -> None:
        with self._database.writing() as sql:
            stations.mark_done(sql, files)

    def backlog(self, folder: str) -> dict[str, Waiting]:
        with self._database.reading() as sql:
            return stations.backlog(sql, folder)

    def set_backlog(self, folder: str, files: Iterable[Waiting]) -> None:
        with self._database.writing() as sql:
            stations.set_backlog(sql, folder, files)

    def unsent(self, station: str, after: int, count: int) -> list[Row]:
        with self._database.reading() as sql:
            return stations.unsent(sql, station, after, count)

    def count_unsent(self, station: str) -> int:
        with self._database.reading() as sql:
            return stations.count_unsent(sql, station)

    def mark_sent(self, inspections: Sequence[int]) -> None:
        if inspections:
            with self._database.writing() as sql:
                stations.mark_sent(sql, inspections)
