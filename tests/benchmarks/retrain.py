"""Retrains after a new batch a tenth the size, beside the first training and one afresh.

    python tests/benchmarks/retrain.py SET... [--variant]

A SET holds train/good, test/good and test/<kind of defect>. Times are of the whole command. With
--variant, the new batch shows a variant: the part bears a printed mark and has another hue.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import cv2
import numpy as np
from sklearn.metrics import roc_auc_score

from inspector import Project, photos
from inspector.detection.geometry import apply, fill


def train(*words):
    start = time.perf_counter()
    command = [sys.executable, "-m", "inspector", "train", *words]
    subprocess.run(command, capture_output=True, check=True)
    return time.perf_counter() - start


def variant(project, file, folder):
    photo = photos.read(file)
    found = project.examine(photo, 1)
    part = cv2.blur(fill(np.zeros(photo.shape[:2], np.float32), found.outline, 1), (5, 5))
    photo = (photo * (1 + part[..., None] * (0, -0.08, -0.2))).astype(np.uint8)
    mark = np.divide(found.heatmap.cells.shape[::-1], 2) + np.array([(-1, -1), (1, -1), (0, 1)])
    fill(photo, [apply(found.heatmap.to_photo[0], mark)], (40, 40, 200))
    photos.write(changed := folder / f"{file.parent.name}-{file.stem}.png", photo)
    return changed


def figures(project, number, good, bad):
    found = [project.examine(file, number) for file in (*good, *bad)]
    scores = np.array([1e9 if finding.recapture_reason else finding.score for finding in found])
    defective = np.arange(len(scores)) >= len(good)
    passed = scores <= project.version(number).threshold
    return (
        f"AUROC {roc_auc_score(defective, scores):.1%}, good passed {passed[~defective].mean():.0%}"
        f", escapes {passed[defective].mean():.0%}"
    )


def measure(root, folder, with_variant):
    files = list(np.random.default_rng(0).permutation(sorted(root.glob("train/good/*"))))
    new, old = np.split(files, [round(len(files) / 11)])
    good = sorted(root.glob("test/good/*"))
    bad = sorted(set(root.glob("test/*/*")) - set(good))
    seconds = [train(home := folder / "project", *old)]
    project, tested = Project(home), {"": (good, bad)}
    if with_variant:
        new = [variant(project, file, folder / "new") for file in new]
        tested["; variant: "] = [
            [variant(project, f, folder / "test") for f in s] for s in (good, bad)
        ]
    seconds += [train(home, *new), train(home, "--afresh")]
    for version, name in zip(project.versions(), ("first", "further", "afresh"), strict=True):
        took = seconds[version.number - 1]
        print(
            f"{root.name}, {name} (on {version.based_on}): {took:.0f} s, {took / seconds[0]:.2f},",
            *(text + figures(project, version.number, *sides) for text, sides in tested.items()),
            flush=True,
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("sets", nargs="+", type=Path)
    parser.add_argument("--variant", action="store_true")
    options = parser.parse_args()
    for root in options.sets:
        with tempfile.TemporaryDirectory() as folder:
            measure(root, Path(folder), options.variant)


if __name__ == "__main__":
    main()
