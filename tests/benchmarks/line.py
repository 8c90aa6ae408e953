"""Sends photos through a watched folder to a subscriber, restarting broker and station midway.

    python tests/benchmarks/line.py PROJECT PHOTOS [--count N]

PROJECT is copied first. PHOTOS are repeated under new names, in bursts of 1,000. The station is
killed, not stopped. Needs Linux and mosquitto.
"""

import argparse
import json
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from rig import Mosquitto, Subscriber, until

from inspector import Project, photos

BURST, TIMED = 1000, 60


def megabytes(process):
    return (
        int(re.search(r"VmRSS:\s+(\d+)", Path(f"/proc/{process.pid}/status").read_text())[1]) / 1024
    )


def start(project, inbox, broker, output):
    words = [sys.executable, "-m", "inspector", "watch", project.folder, inbox, "--json"]
    return subprocess.Popen(
        [*words, "--mqtt", broker.url], stdout=output, stderr=subprocess.DEVNULL
    )


def shift(project, inbox, broker, files, count):
    heard, memory = Subscriber(broker.port), []
    station, began = start(project, inbox, broker, subprocess.DEVNULL), time.perf_counter()

    def reach(rows):
        while sum(row["id"] for row in project.recent(1)) < rows:
            assert station.poll() is None
            time.sleep(0.2)

    for first in range(0, count, BURST):
        for number in range(first, last := min(count, first + BURST)):
            file = files[number % len(files)]
            shutil.copyfile(file, inbox / f"{number:06}{Path(file).suffix}")
        if first == count // 3 // BURST * BURST:
            reach(first + (last - first) // 3)
            broker.stop()
            reach(first + 2 * (last - first) // 3)
            broker.start()
        if first == count // 2 // BURST * BURST:
            reach((first + last) // 2)
            station.kill()
            station.wait()
            station = start(project, inbox, broker, subprocess.DEVNULL)
        reach(last)
        memory.append(round(megabytes(station)))
    seconds = time.perf_counter() - began
    until(lambda: len({row["id"] for row in heard.results}) >= count)
    time.sleep(3)
    station.terminate()
    station.wait()
    heard.stop()
    paths = [row["path"] for row in project.history()]
    print(f"{count} photos in {seconds:.0f} s: {len(paths)} rows of {len(set(paths))} files")
    ids = [row["id"] for row in heard.results]
    print(f"{len(set(ids))} reached the subscriber, in {len(ids)} messages")
    print("MB after each burst:", *memory)


def latency(project, inbox, broker, files):
    """In the folder that now holds all those photos."""
    delays = []
    with start(project, inbox, broker, subprocess.PIPE) as station:
        for number in range(-1, TIMED):
            file = files[number % len(files)]
            shutil.copyfile(file, inbox / f"timed-{number}{Path(file).suffix}")
            written = time.perf_counter()
            row = json.loads(station.stdout.readline())
            delays.append(1000 * (time.perf_counter() - written) - row["ms"])
            time.sleep(0.15)
        station.terminate()
    print("ms from a finished file to its verdict, less the inspection:", end=" ")
    print("median {:.0f}, most {:.0f}".format(*np.quantile(delays[1:], (0.5, 1))))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("project", type=Path)
    parser.add_argument("photos", type=Path)
    parser.add_argument("--count", type=int, default=10_000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        project = Project(shutil.copytree(options.project, Path(temporary, "project")))
        assert not project.recent(1), "the project must have no history yet"
        (inbox := Path(temporary, "inbox")).mkdir()
        broker, files = Mosquitto(Path(temporary, "broker")).start(), photos.find(options.photos)
        try:
            shift(project, inbox, broker, files, options.count)
            latency(project, inbox, broker, files)
        finally:
            broker.stop()


if __name__ == "__main__":
    main()
