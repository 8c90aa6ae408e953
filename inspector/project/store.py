"""What all the parts of a project share: its folder, its records, and who is working on it."""

import getpass
from contextlib import suppress
from pathlib import Path

from inspector.storage import history, kept, options
from inspector.storage.database import Database
from inspector.storage.files import tidy
from inspector.storage.options import Options
from inspector.support.errors import InspectorError


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder = folder.absolute()
        self.database = Database(self.folder)
        self.reading, self.writing = self.database.reading, self.database.writing
        self.user = "unnamed"  # the name that goes on record with changes and reviews
        with suppress(KeyError, OSError):  # an account need not have a name
            self.user = getpass.getuser()
        self.pin: str | None = None  # as it was entered
        self._delete_leftovers()

    def options(self) -> Options:
        with self.reading() as sql:
            return options.read(sql)

    def _delete_leftovers(self) -> None:
        tidy(self.database)
        with self.reading() as sql:
            unrecorded = kept.candidates(self.folder, history.last_id(sql) + 1)
        if unrecorded:  # or another program is about to record it, which the lock waits for
            with suppress(InspectorError, OSError), self.writing() as sql:
                for file in kept.candidates(self.folder, history.last_id(sql) + 1):
                    file.unlink()
