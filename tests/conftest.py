import os
import shutil
import subprocess
import sys

import hypothesis
import pytest

from inspector import Project, demo

os.environ["QT_QPA_PLATFORM"] = "offscreen"
hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis.settings.load_profile("seeded")


@pytest.fixture(scope="session")
def drawn(tmp_path_factory):
    """The demo's photos, in train, holdout/<label> and new."""
    return demo.draw_photos(tmp_path_factory.mktemp("drawn"))


@pytest.fixture(scope="session")
def trained(drawn, tmp_path_factory):
    """A trained project with no holdout, for tests that change nothing in it."""
    project = Project.create(tmp_path_factory.mktemp("trained") / "flange")
    project.train(drawn / "train", demo.SETTINGS)
    return project


@pytest.fixture
def project(trained, tmp_path):
    """A copy of the trained project, as on another PC."""
    return Project(shutil.copytree(trained.folder, tmp_path / "kopie ü 检查"))


@pytest.fixture
def ten_photos(drawn):
    return sorted((drawn / "train").iterdir())[:10]


@pytest.fixture
def contents():
    """Everything in a project's folder, to show that nothing has changed."""

    def read(folder):
        files = (file for file in folder.rglob("*") if file.suffix != ".lock")
        return {file: file.is_file() and file.read_bytes() for file in files}

    return read


@pytest.fixture
def command():
    """Runs the real command in a process of its own."""

    def run(*words, **variables):
        arguments = [sys.executable, "-m", "inspector", *map(str, words)]
        environment = os.environ | {"PYTHONUTF8": "1"} | {k: str(v) for k, v in variables.items()}
        done = subprocess.run(arguments, capture_output=True, encoding="utf-8", env=environment)
        assert "Traceback" not in done.stderr
        return done

    return run
