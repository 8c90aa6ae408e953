import threading

import pytest
from rig import until

from inspector.line import LineSettings, Station, watcher


class Running:
    """A station on a thread of its own."""

    def __init__(self, project, lot="", **settings):
        self.station = Station(project, LineSettings(**settings), lot)
        self.results, self.statuses, self._errors = [], [], []
        self.thread = threading.Thread(target=self._run)
        self.thread.start()
        until(lambda: self.statuses or not self.thread.is_alive())

    def _run(self):
        try:
            for result in self.station.run(self.statuses.append):
                self.results.append(result)
        except Exception as error:
            self._errors.append(error)

    def wait_for(self, count):
        until(lambda: len(self.results) >= count or self._errors)
        return [result.verdict for result in self.results]

    def stop(self):
        self.station.stop()
        self.thread.join()
        if self._errors:
            raise self._errors.pop()


@pytest.fixture
def start(project):
    started = []

    def run(on=project, **settings):
        started.append(Running(on, **settings))
        return started[-1]

    yield run
    for running in started:
        running.stop()


@pytest.fixture
def inbox(tmp_path):
    (folder := tmp_path / "inbox").mkdir()
    return folder


@pytest.fixture
def good(drawn):
    return (drawn / "new/02-good.jpg").read_bytes()


@pytest.fixture
def stained(drawn):
    return (drawn / "new/09-stain.jpg").read_bytes()


@pytest.fixture(params=["events", "share"])
def any_disk(request, monkeypatch):
    """A network share sends no events."""
    if request.param == "share":
        monkeypatch.setattr(watcher.FolderWatcher, "_listen", lambda *_: None)
