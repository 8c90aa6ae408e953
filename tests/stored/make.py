"""Stores a small project of the current format, for all later releases to open.

    python tests/stored/make.py

Run it once for each new format, and never again for a released one. To keep the file small, the
version is a pca model with a short code, on small drawn photos.
"""

import json
import sqlite3
import tempfile
from contextlib import chdir, closing
from pathlib import Path

import cv2
import numpy as np

from inspector import Goal, Project, Settings, photos
from inspector.demo.drawing import draw
from inspector.storage.database import FORMAT


def main():
    random, here = np.random.default_rng(0), Path(__file__).resolve().parent
    with tempfile.TemporaryDirectory() as temporary, chdir(temporary):
        for folder, defect, count in (
            *(("Monday", None, 9), ("Tuesday", None, 1), ("new", "chip", 1)),
            *(("labelled/good", None, 2), ("labelled/stain", "stain", 2)),
        ):
            for number in range(count):
                small = cv2.resize(draw(random, defect), (200, 150), interpolation=cv2.INTER_AREA)
                photos.write(Path(folder, f"{number}.jpg"), small)
        project = Project.create("project")
        project.user = "quality"
        project.train("Monday", Settings("pca", effort=0.5, options={"code": 1}))
        project.add_photos("Tuesday")
        project.include_batch("Tuesday", False)
        project.add_holdout("labelled")
        project.add_zone(
            "ignore", project.training_photos()[0].id, [(90, 104), (110, 104), (100, 114)]
        )
        project.set_threshold(Goal("escapes", 0), review=50, note="audit")
        project.set_pin("2468")
        list(project.inspect(["new", "lost.png"], lot="L-1", station="press"))
        project.review(1, "chip")
        with closing(sqlite3.connect("project/project.sqlite", isolation_level=None)) as sql:
            sql.executescript("UPDATE results SET file = NULL; VACUUM")  # this PC's paths
        project.export_to(file := here / f"format-{FORMAT}.zip")
        facts = facts_of(Project.import_from(file, "imported"))
    file.with_suffix(".json").write_text(json.dumps(facts, indent=1) + "\n", encoding="utf-8")


def facts_of(project):
    """What people have stored, as plain values."""
    version = project.version()
    return {
        "version": [version.number, version.settings.model, version.photos, str(version.goal)],
        "thresholds": [[c.who, c.note, c.new, c.new_review] for c in project.threshold_log()],
        "batches": [[batch.name, batch.photos, batch.included] for batch in project.batches()],
        "holdout": [[s.photo.id, s.photo.label, s.score] for s in project.holdout().photos],
        "zones": [[zone.kind, *map(list, zone.points)] for zone in project.zones().values()],
        "history": [
            [row[key] for key in ("time", "path", "verdict", "score", "lot", "station", "label")]
            for row in project.history()
        ],
    }


if __name__ == "__main__":
    main()
