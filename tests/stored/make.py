"""Stores a small project of the current format, for all later releases to open.

    python tests/stored/make.py NAME [MODEL]

Run it once for each new format, and never again for a released one. The project has what users
have: two versions, zones, a holdout, a history, reviews and a PIN. The standard model makes it
large, so choose pca unless the files of a version have changed.
"""

import json
import lzma
import sqlite3
import sys
import tempfile
from contextlib import chdir, closing
from pathlib import Path

import cv2
import numpy as np

from inspector import Goal, Project, Settings, photos
from inspector.demo.drawing import draw


def main(name, model="standard"):
    random, here = np.random.default_rng(0), Path(__file__).resolve().parent
    with tempfile.TemporaryDirectory() as temporary, chdir(temporary):
        for folder, defect, count in (
            *(("Monday", None, 12), ("Tuesday", None, 1), ("Wednesday", None, 2)),
            *(("labelled/good", None, 5), ("labelled/stain", "stain", 3)),
            *(("labelled/chip", "chip", 2), ("new/a", "chip", 1), ("new/b", None, 2)),
        ):
            for number in range(count):
                small = cv2.resize(draw(random, defect), (280, 210), interpolation=cv2.INTER_AREA)
                photos.write(Path(folder, f"{number}.jpg"), small)
        project = Project.create("project")
        project.user = "quality"
        project.train(
            "Monday", Settings(model, effort=0.5, options={"code": 1} if model == "pca" else {})
        )
        project.add_photos("Tuesday")
        project.include_batch("Tuesday", False)
        project.add_holdout("labelled")
        drawn_on = project.training_photos()[0].id
        project.add_zone("ignore", drawn_on, [(122, 144), (158, 144), (158, 161), (122, 161)])
        project.set_smallest_area(150)
        project.set_keeping("all", 100)
        list(project.inspect(["new", "lost.png"], lot="L-1", station="press"))
        project.review(1, "chip", "holdout")
        project.review(2, "good", "training", "Confirmed")
        project.train("Wednesday", activate=True)
        project.add_zone("background", drawn_on, [(225, 80), (260, 80), (260, 130), (225, 130)])
        project.set_threshold(Goal("escapes", 0), review=50, note="audit")
        project.set_pin("2468")
        list(project.inspect("new", lot="L-2", station="press"))
        project.review(7, "scratch")
        with closing(sqlite3.connect("project/project.sqlite", isolation_level=None)) as sql:
            sql.executescript("UPDATE results SET file = NULL; VACUUM")  # this PC's paths
        project.export_to("exported.zip")
        # Packed as a whole, the backbone that both versions hold takes its room only once.
        packed = lzma.compress(Path("exported.zip").read_bytes(), preset=9)
        (here / f"{name}.zip.xz").write_bytes(packed)
        facts = facts_of(Project.import_from("exported.zip", "imported"))
    (here / f"{name}.json").write_text(json.dumps(facts, indent=1) + "\n", encoding="utf-8")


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
        "versions": [[v.number, v.based_on, v.photos, v.threshold] for v in project.versions()],
        "smallest_area": project.recipe().smallest_area,
    }


if __name__ == "__main__":
    main(*sys.argv[1:])
