"""Rebuilds a set of photos as another kind of product, trains on it, and scores it.

    python tests/benchmarks/cases.py SET CASE... [--detail N] [--keep DIR]

A SET holds train/good, test/good and test/<kind of defect>. Errors are at the first threshold.
"""

import argparse
import tempfile
import time
from pathlib import Path

import cv2
import numpy as np
from sklearn.metrics import roc_auc_score
from speed import enlarged

from inspector import Project, Settings, photos

MOST_TRAINING, MOST_TESTED = 100, 40
PARTS = {"four-parts": 4, "one-of-four-missing": 4, "strip": 6}


def turned(photo, other, random):
    size = photos.size_of(photo)
    turn = cv2.getRotationMatrix2D((size[0] / 2, size[1] / 2), random.uniform(0, 360), 1)
    return cv2.warpAffine(photo, turn, size, flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)


def close_up(photo, other, random):
    height, width = photo.shape[:2]
    return photo[height // 7 : -height // 7, width // 7 : -width // 7]


def four(photo, other, random):
    a, b, c, d = random.permutation([photo, other(), other(), other()])
    return np.vstack([np.hstack([a, b]), np.hstack([c, d])])


def cut_out(photo, other, random):
    grey = cv2.GaussianBlur(cv2.cvtColor(photo, cv2.COLOR_BGR2GRAY), (0, 0), 5)
    mask = cv2.threshold(cv2.absdiff(grey, float(np.median(grey[:, :5]))), 0, 1, cv2.THRESH_OTSU)[1]
    contours = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    x, y, width, height = cv2.boundingRect(max(contours, key=cv2.contourArea))
    left, top, right, bottom = random.integers(15, 60, 4)
    return photo[max(0, y - top) : y + height + bottom, max(0, x - left) : x + width + right]


def large(photo, other, random):
    return enlarged(photo)


def speck(photo, random):
    """A spot 11 pixels across, somewhere in the middle of the frame."""
    x, y = (random.uniform(0.3, 0.7, 2) * photos.size_of(photo)).astype(int).tolist()
    shade = photo[y, x].mean() + (90 if photo[y, x].mean() < 128 else -90)
    return cv2.circle(photo, (x, y), 5, (float(shade),) * 3, -1)


def same(photo, other, random):
    return photo


# How each photo is rebuilt. `other` gives another good photo.
CASES = {
    "as-is": same,
    "ten-photos": same,
    "3%-defective": same,
    "any-angle": turned,
    "close-up": close_up,
    "grey": lambda photo, *_: cv2.cvtColor(photo, cv2.COLOR_BGR2GRAY),
    "four-parts": four,
    "one-of-four-missing": four,
    "strip": lambda p, other, random: np.hstack(
        random.permutation([p, *(other() for _ in "12345")])
    ),
    "cut-outs": cut_out,
    "12-megapixel-specks": large,
}


def build(root, case, folder):
    random = np.random.default_rng(0)
    training, good = sorted(root.glob("train/good/*")), sorted(root.glob("test/good/*"))
    bad = list(random.permutation(sorted(set(root.glob("test/*/*")) - set(good))))
    count = {"ten-photos": 10, "12-megapixel-specks": 30}.get(case, MOST_TRAINING)
    # Photos that share a part would flatter the first threshold, so training uses each once.
    spare = list(random.permutation(training))
    training = [spare.pop() for _ in range(min(count, len(spare) // PARTS.get(case, 1)))]
    slipped_in = bad[-3:] if case == "3%-defective" else []
    spoiled = case in ("one-of-four-missing", "12-megapixel-specks")
    sides = {
        "train": training,
        "good": good[:MOST_TESTED],
        "bad": (good if spoiled else bad[:-3])[:MOST_TESTED],
    }
    for side, files in (sides | {"train/slipped-in": slipped_in}).items():
        other = spare.pop if side == "train" else lambda: random.choice(good)
        for number, file in enumerate(files):
            photo = photos.read(file)
            if (side, case) == ("bad", "one-of-four-missing"):
                photo[:] = np.median(photo[:, :5], axis=(0, 1))
            photo = CASES[case](photo, lambda other=other: photos.read(other()), random)
            if (side, case) == ("bad", "12-megapixel-specks"):
                photo = speck(photo, random)
            photos.write(folder / side / f"{Path(side).name}-{number}.jpg", photo)


def measure(folder, detail):
    project, start = Project.create(folder / "project"), time.perf_counter()
    version = project.train(folder / "train", Settings(detail=detail)).version
    seconds = time.perf_counter() - start
    good, bad = (
        [(r.score, r.verdict == "pass", r.ms) for r in project.inspect(folder / side)]
        for side in ("good", "bad")
    )
    scores, passed, ms = np.array(good + bad).T
    defective = np.arange(len(scores)) >= len(good)
    odd = [photo.name for photo in project.training_photos() if photo.id in version.odd_photos]
    return (
        f"AUROC {roc_auc_score(defective, scores):.1%}, false rejects "
        f"{1 - passed[~defective].mean():.0%}, escapes {passed[defective].mean():.0%}, "
        f"background {version.has_background}, smallest spot {version.smallest_defect} px, "
        f"odd {odd}, {seconds:.0f} s to train, {np.median(ms):.0f} ms"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("set", type=Path)
    parser.add_argument("cases", nargs="+", choices=CASES, metavar="CASE")
    parser.add_argument("--detail", type=int, default=1)
    parser.add_argument("--keep", type=Path)
    options = parser.parse_args()
    for case in options.cases:
        with tempfile.TemporaryDirectory() as temporary:
            folder = (
                options.keep or Path(temporary)
            ) / f"{options.set.name}-{case}-{options.detail}"
            build(options.set, case, folder)
            print(f"{options.set.name}, {case}: {measure(folder, options.detail)}", flush=True)


if __name__ == "__main__":
    main()
