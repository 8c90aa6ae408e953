"""Counts errors under changes of conditions that training does not imitate one for one.

    python tests/benchmarks/shifts.py SET... [--projects DIR] [--peer "COMMAND"]

A SET holds train/good, test/good and test/<kind of defect>. The threshold is the one that passes
95% of the unchanged good photos. With --projects, trained projects are kept there and reused.
"""

import argparse
import json
import shlex
import subprocess
import tempfile
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from inspector import Project, photos

SAMPLE = 16  # good photos, and as many defective ones


def grid(photo):
    return (
        axis[..., None]
        for axis in np.meshgrid(*(np.linspace(-1, 1, n) for n in photos.size_of(photo)))
    )


def warp(photo, degrees=0, zoom=1, down=0):
    width, height = photos.size_of(photo)
    matrix = cv2.getRotationMatrix2D((width / 2, height / 2), degrees, zoom)
    matrix[1, 2] += down * height
    flags = {"flags": cv2.INTER_CUBIC, "borderMode": cv2.BORDER_REPLICATE}
    return cv2.warpAffine(photo, matrix, (width, height), **flags)


def vignette(photo, _):
    x, y = grid(photo)
    return photo * (1 - 0.18 * (x * x + y * y))


def shadow(photo, _):
    x, y = grid(photo)
    return photo * (0.86 + 0.14 * np.tanh(3 * (x + y - 0.3)))


def top_light(photo, _):
    return photo * (0.85 - 0.2 * list(grid(photo))[1])


def streaks(photo, belt):
    x, y = grid(photo)
    return photo + belt * 45 * (np.sin(9 * y + x) > 0.9) * np.sign(128 - photo.mean())


def weave(photo, belt):
    x, y = grid(photo)
    return photo * (1 + belt * (0.08 * np.sin(120 * x) * np.sin(120 * y) - 0.15))


def noise(photo, _):
    return photo + np.random.default_rng(0).normal(0, 4, photo.shape[:2])[..., None]


def compress(photo, _):
    return cv2.imdecode(cv2.imencode(".jpg", photo, [cv2.IMWRITE_JPEG_QUALITY, 60])[1], 1)


# The cause, and the change. Each takes the photo and a map that is 1 on the background.
CHANGES = {
    "unchanged": ("", lambda photo, _: photo),
    "turned 6 degrees": ("position", lambda photo, _: warp(photo, degrees=6)),
    "camera 5% further": ("position", lambda photo, _: warp(photo, zoom=0.95)),
    "camera 3% nearer": ("position", lambda photo, _: warp(photo, zoom=1.03)),
    "moved up 3%": ("position", lambda photo, _: warp(photo, down=-0.03)),
    "half the light": ("lighting", lambda photo, _: photo * 0.5),
    "cold lamp": ("lighting", lambda photo, _: photo * (1, 0.9, 0.72)),
    "light from above": ("lighting", top_light),
    "vignette": ("lighting", vignette),
    "soft shadow": ("lighting", shadow),
    "gamma 1.2": ("lighting", lambda photo, _: 255 * (photo / 255) ** 1.2),
    "haze": ("lighting", lambda photo, _: photo * 0.92 + 10),
    "blue belt": ("background", lambda p, belt: p + belt * (p * (0, -0.25, -0.4) + (25, 0, 0))),
    "woven belt": ("background", weave),
    "streaks under the part": ("background", streaks),
    "motion blur": ("focus", lambda photo, _: cv2.blur(photo, (max(photo.shape) // 200 | 1, 1))),
    "sensor noise": ("", noise),
    "JPEG quality 60": ("", compress),
    "dim and turned": ("lighting", lambda photo, _: warp(photo, degrees=-3, down=0.01) * 0.75),
}


def evenly(files):
    return [files[i] for i in np.unique(np.linspace(0, len(files) - 1, SAMPLE).astype(int))]


def belt_of(project, file, photo):
    part = np.zeros(photo.shape[:2], np.uint8)
    cv2.fillPoly(part, [p.round().astype(np.int32) for p in project.examine(file).outline], 1)
    return 1 - cv2.GaussianBlur(part.astype(np.float32), (0, 0), 1.5)[..., None]


def ours(project, files):
    """The score, infinite where it cannot be judged, and the main shift of each file."""
    found = [project.examine(file) for file in files]
    return [
        (np.inf if f.recapture_reason else f.score, f.shifts[0].cause if f.shifts else "")
        for f in found
    ]


def peers(command, project, files):
    rows = subprocess.check_output([*command, "inspect", project, *files, "--json"]).splitlines()
    return [(json.loads(row)["score"], "") for row in rows]


def measure(root, project, judge, scratch):
    """By change: false rejects, escapes, and the share of photos whose main shift is the cause."""
    good = sorted(root.glob("test/good/*"))
    bad = evenly(sorted(set(root.glob("test/*/*")) - set(good)))
    threshold = np.quantile([score for score, _ in judge(good)], 0.95, method="higher")
    sample = [(photos.read(file), file) for file in (*evenly(good), *bad)]
    sample = [(photo, belt_of(project, file, photo)) for photo, file in sample]
    table = {}
    for name, (cause, change) in CHANGES.items():
        if cause != "background" or project.version().has_background:
            files = [scratch / f"{number}.bmp" for number in range(len(sample))]
            for file, pair in zip(files, sample, strict=True):
                photos.write(file, change(*pair).round().clip(0, 255).astype(np.uint8))
            scores, causes = zip(*judge(files), strict=True)
            passed = np.array(scores) <= threshold
            named = np.mean([found == cause for found in causes])
            table[name] = [1 - passed[: -len(bad)].mean(), passed[-len(bad) :].mean(), named]
    return table


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("sets", nargs="+", type=Path)
    parser.add_argument("--projects", type=Path)
    parser.add_argument("--peer", type=shlex.split, help="measure this command instead")
    options, tables = parser.parse_args(), []
    with tempfile.TemporaryDirectory() as temporary:
        home = options.projects or Path(temporary)
        for root in options.sets:
            project = Project.create(home / root.name)
            if not project.versions():
                project.train(root / "train/good")
            judge = partial(ours, project)
            if options.peer:
                if not (trained := home / f"{root.name}-peer").exists():
                    subprocess.check_call([*options.peer, "train", trained, root / "train/good"])
                judge = partial(peers, options.peer, trained)
            tables.append(measure(root, project, judge, Path(temporary)))
    print("false rejects / escapes / named, in %:", *(root.name for root in options.sets), "mean")
    means = []
    for name in CHANGES:
        rows = [table.get(name) for table in tables]
        means.append(np.mean([row for row in rows if row] or [[np.nan] * 3], axis=0).tolist())
        print(line(name, [*rows, means[-1]]))
    print(line("all changes", [*[None] * len(tables), np.nanmean(means[1:], axis=0).tolist()]))


def line(name, rows):
    cells = ("{:3.0f}/{:3.0f}/{:3.0f}".format(*100 * np.array(r)) if r else "-" for r in rows)
    return f"{name:22}" + "".join(f"{cell:>14}" for cell in cells)


if __name__ == "__main__":
    main()
