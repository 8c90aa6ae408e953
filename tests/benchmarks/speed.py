"""Times training and inspection on any photos, and a peer beside them in the same run.

    python tests/benchmarks/speed.py SET... [--peer "COMMAND"] [OPTION...]

A SET holds train/good and test; any other folder of photos serves as both. The peer must accept
the same `train` and `inspect --json`. The two inspect in turn, and each figure is the median of
those rounds. Needs a Unix, for the peak memory.
"""

import argparse
import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import cv2
import numpy as np

from inspector import Project, photos

OURS = [sys.executable, "-m", "inspector"]
AVX2 = {"ONEDNN_MAX_CPU_ISA": "AVX2", "OV_CPU_MAX_ISA": "AVX2", "OPENCV_CPU_DISABLE": "AVX512-SKX"}
AVX2 |= {"ATEN_CPU_CAPABILITY": "avx2", "MKL_ENABLE_INSTRUCTIONS": "AVX2"}
FOLDER, HELD = 300, 60  # photos; of those, under AVX2
SHOW = """
import sys
from inspector.cli import main
from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QApplication
QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, sys.argv[1])
QApplication.exec = lambda *_: QApplication.processEvents() or __import__("os")._exit(0)
main(sys.argv[1:])
"""


def timed(*words, **variables):
    """Seconds, peak megabytes, and the rows that were printed."""
    start = time.perf_counter()
    with subprocess.Popen(
        list(map(str, words)),
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=os.environ | variables,
    ) as child:
        lines = child.stdout.readlines()
        _, status, usage = os.wait4(child.pid, 0)
    assert status == 0, words[:4]
    rows = [json.loads(line) for line in lines if line.startswith(b"{")]
    return time.perf_counter() - start, usage.ru_maxrss / 1024, rows


def sides(root):
    return (root / "train/good", root / "test") if (root / "train/good").is_dir() else (root, root)


def training(command, root, project, **variables):
    seconds, megabytes, _ = timed(*command, "train", project, good := sides(root)[0], **variables)
    return {f"training on {len(photos.find(good))}, s": seconds, "training, MB": megabytes}


def inspection(command, files, project):
    """The figures, and the rows."""
    first, _, _ = timed(*command, "inspect", project, files[0], "--json")
    folder, _, rows = timed(*command, "inspect", project, *files, "--json")
    middle, slowest = np.quantile([row["ms"] for row in rows], (0.5, 0.99))
    return rows, {
        "first verdict, s": first,
        f"{FOLDER} photos, s": folder,
        "median photo, ms": middle,
        "99th percentile / median": slowest / middle,
    }


def held_to_avx2(command, rows, project):
    rows = rows[:HELD]
    held = timed(*command, "inspect", project, *(row["path"] for row in rows), "--json", **AVX2)[2]
    pairs = list(zip(held, rows, strict=True))
    return {
        "AVX2: median photo, ms": np.median([row["ms"] for row in held]),
        "AVX2: scores differ by at most, %": max(
            100 * abs(a["score"] / b["score"] - 1) for a, b in pairs
        ),
        f"AVX2: other verdicts among {HELD}": sum(a["verdict"] != b["verdict"] for a, b in pairs),
    }


def measure(commands, root, home, options):
    """The figures of each command, whose project in `home` has its name."""
    figures = {name: training(command, root, home / name) for name, command in commands.items()}
    files = np.resize(photos.find(sides(root)[1]), FOLDER).tolist()
    rounds = [
        {name: inspection(command, files, home / name) for name, command in commands.items()}
        for _ in range(options.rounds)
    ]
    for name, (rows, first) in rounds[0].items():
        figures[name] |= {key: np.median([r[name][1][key] for r in rounds]) for key in first}
        if options.avx2:
            figures[name] |= held_to_avx2(commands[name], rows, home / name)
    if options.avx2_training:  # ours only; held like this, the peer trains for over 20 minutes
        held = training(OURS, root, home / "held", **AVX2)
        figures["ours"] |= {f"AVX2: {key}": value for key, value in held.items()}
    return figures


def enlarged(photo):
    """To 12 megapixels."""
    scale = np.sqrt(12e6 / photo[..., 0].size)
    return cv2.resize(photo, None, fx=scale, fy=scale, interpolation=cv2.INTER_CUBIC)


def large_photo(root, project):
    """The first test photo, enlarged to 12 megapixels."""
    photo = photos.read(small := photos.find(sides(root)[1])[0])
    photos.write(large := project.parent / "large.jpg", enlarged(photo))
    opened, decoding = Project(project), []
    for _ in range(9):
        start = time.perf_counter()
        photos.read(large)
        decoding.append(1000 * (time.perf_counter() - start))
    took = [np.median([next(opened.inspect(file)).ms for _ in range(9)]) for file in (small, large)]
    return {
        "12 MP, ms": took[1],
        "12 MP: decoding + 2 small photos, ms": np.median(decoding) + 2 * took[0],
    }


def growth(root, folder):
    """Trains on more and more photos, made by turning the set's own a little."""
    files, random = photos.find(sides(root)[0]), np.random.default_rng(0)
    for count in (200, 2000):
        for number in range(count):
            photo = photos.read(files[number % len(files)])
            width, height = photos.size_of(photo)
            turn = cv2.getRotationMatrix2D((width / 2, height / 2), random.uniform(-2, 2), 1)
            turned = cv2.warpAffine(photo, turn, (width, height), borderMode=cv2.BORDER_REPLICATE)
            photos.write(folder / f"many/{number}.jpg", turned)
        seconds, megabytes, _ = timed(*OURS, "train", folder / f"on-{count}", folder / "many")
        print(f"  training on {count}: {seconds:.0f} s, {megabytes:.0f} MB", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("sets", nargs="+", type=Path)
    parser.add_argument("--peer", type=shlex.split)
    parser.add_argument("--avx2", action="store_true", help="also hold the runtime to AVX2")
    parser.add_argument("--avx2-training", action="store_true", help="also train that way")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--growth", action="store_true", help="also train on 200 and 2,000 photos")
    parser.add_argument("--features", action="store_true", help="also run features.py")
    parser.add_argument("--keep", type=Path, help="copy the trained projects there")
    options = parser.parse_args()
    commands = {"ours": OURS} | ({"peer": options.peer} if options.peer else {})
    for root in options.sets:
        print(root.name, flush=True)
        with tempfile.TemporaryDirectory() as temporary:
            figures = measure(commands, root, home := Path(temporary), options)
            project = home / "ours"
            ours, peer = figures["ours"] | large_photo(root, project), figures.get("peer", {})
            ours["--help, s"] = timed(*OURS, "--help")[0]
            show = sys.executable, "-c", SHOW, project
            ours["window shown, s"] = timed(*show, QT_QPA_PLATFORM="offscreen")[0]
            for name, value in ours.items():
                theirs = peer.get(name)
                beside = f"  peer {theirs:7.2f}  ratio {value / theirs:.2f}" if theirs else ""
                print(f"  {name:40}{value:8.2f}{beside}", flush=True)
            if options.keep:
                shutil.copytree(project, options.keep / root.name)
            if options.growth:
                growth(root, home)
            if options.features:
                script = Path(__file__).with_name("features.py")
                subprocess.run([sys.executable, script, project, sides(root)[1]], check=True)


if __name__ == "__main__":
    main()
