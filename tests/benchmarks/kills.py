"""Kills the program at random moments, and checks that the project has lost nothing.

    python tests/benchmarks/kills.py [KILLS] [--seed N]

Each round starts an import of photos, a holdout, a training, an activation, an inspection or the
import of an exported project. It is killed at a random time after its work has begun.
"""

import argparse
import json
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import closing
from pathlib import Path

import numpy as np

from inspector import Project, Settings, demo, photos
from inspector.demo.drawing import draw

# The victim repeats its work until it is killed, and prints what it has finished.
VICTIM = """
import json, sys
from pathlib import Path
from inspector import Project
job, project, scratch = sys.argv[1], Project(sys.argv[2]), Path(sys.argv[3])
def say(*done): print(json.dumps(done), flush=True)
def late(progress):
    if progress.stage == sys.argv[4]: say("begun"); sys.argv[4] = None
files = sorted(scratch.glob("fresh/*"))
if job == "train":
    project.train(files[:2], activate=True, on_progress=late)
    say("version", project.version().number)
    sys.exit()
project.parts.versions.inspector()
say("begun")
for turn in range(10**6):
    some = files[2 * turn % len(files):][:2]
    if job == "add":
        for photo in project.add_photos(some).added: say("photo", photo.id)
    elif job == "holdout":
        for photo in project.label_photos(some, "good").added: say("photo", photo.id)
    elif job == "activate":
        project.activate(1 + turn % len(project.versions()))
    elif job == "inspect":
        for result in project.inspect(scratch / "new"): say("result", result.id, result.score)
    elif job == "import":
        Project.import_from(scratch / "project.zip", scratch / "imported" / str(turn))
"""
# The most seconds until the kill. A training is killed in one of its stages, the last most often.
JOBS = {"add": 0.08, "holdout": 0.3, "activate": 0.15, "inspect": 0.5, "import": 0.2, "train": 1.0}
STAGES = [
    "Adding photos",
    "Learning the scene",
    "Studying the photos",
    *["Scoring the holdout"] * 4,
]


def prepare(base, scratch):
    """`base` is a project trained on the demo's photos."""
    random = np.random.default_rng(99)
    for number in range(16):
        photos.write(scratch / "fresh" / f"{number}.jpg", draw(random))
    for number, defect in enumerate([None, "stain", "chip"]):
        photos.write(scratch / "new" / f"{number}.jpg", draw(random, defect))
    project = Project(shutil.copytree(base, scratch / "base"))
    project.label_photos(scratch / "new" / "1.jpg", "stain")
    if len(project.versions()) < 2:
        project.train(settings=Settings(effort=0.1))
    project.export_to(scratch / "project.zip")


def kill(job, scratch, random, stage=None):
    """Returns the project's folder, and what the victim had reported."""
    for name in ("victim", "imported"):
        shutil.rmtree(scratch / name, ignore_errors=True)
    folder = shutil.copytree(scratch / "base", scratch / "victim")
    words = [sys.executable, "-c", VICTIM, job, folder, scratch, stage or random.choice(STAGES)]
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True) as victim:
        assert victim.stdout.readline() == '["begun"]\n'
        time.sleep(
            random.uniform(0, 0.09 if words[-1] == STAGES[-1] and job == "train" else JOBS[job])
        )
        victim.kill()
        return folder, [json.loads(line) for line in victim.stdout if line.endswith("\n")]


def check(folder, reported, scratch):
    project = Project(folder)
    with closing(sqlite3.connect(folder / "project.sqlite")) as sql:
        assert sql.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        recorded = {
            place: {str(name) for (name,) in sql.execute(f"SELECT {column} FROM {place}")}
            for place, column in (("photos", "file"), ("kept", "file"), ("versions", "number"))
        }
    for place, names in recorded.items():
        assert {path.name for path in (folder / place).glob("*")} == names, place
    assert not (folder / "work").exists()

    present = {photo.id: photo for photo in (*project.training_photos(), *project.holdout_photos())}
    scores = {row["id"]: row["score"] for row in project.history()}
    for kind, *facts in reported:
        if kind == "photo":
            assert present[facts[0]].read().size
        elif kind == "result":
            assert scores[facts[0]] == facts[1]
        else:
            assert project.version().number == facts[0]
    assert len(project.holdout().photos) == len(project.holdout_photos())
    assert next(project.inspect(scratch / "new" / "1.jpg")).verdict == "defect"
    for imported in (scratch / "imported").glob("[0-9]*"):
        Project(imported).parts.versions.inspector()


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("kills", nargs="?", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    options, done = parser.parse_args(), Counter()
    random = np.random.default_rng(options.seed)
    with tempfile.TemporaryDirectory() as temporary:
        drawn, scratch = demo.draw_photos(Path(temporary, "drawn")), Path(temporary)
        Project.create(scratch / "trained").train(drawn / "train", Settings(effort=0.2))
        prepare(scratch / "trained", scratch)
        for job in np.resize(list(JOBS), options.kills).tolist():
            folder, reported = kill(job, scratch, random)
            done[job] += 1
            done["left something to tidy"] += (folder / "work").exists()
            done["inside a transaction"] += (folder / "project.sqlite-journal").exists()
            check(folder, reported, scratch)
    print(f"{options.kills} kills, nothing lost:", dict(done))


if __name__ == "__main__":
    main()
