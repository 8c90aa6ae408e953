"""What the threshold that a small holdout proposes does on all test photos.

    python tests/benchmarks/holdouts.py SET...

A SET holds train/good, test/good and test/<kind of defect>. Each is trained on 40 photos. Holdouts
are drawn from its test photos, and aim at weighing both errors alike.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np

from inspector import Goal, Project, photos
from inspector.evaluation import goals
from inspector.evaluation.ranks import SortedScores

TRAINING_PHOTOS, DRAWS, SIZES = 40, 200, (5, 10, 20)


def errors(folder):
    """False rejects and escapes, by size of the holdout and by way of choosing."""
    with tempfile.TemporaryDirectory() as temporary:
        project = Project.create(temporary)
        project.train(photos.find(folder / "train/good")[:TRAINING_PHOTOS])
        project.add_holdout(folder / "test")
        everything, first = project.holdout().ranks, project.version().threshold
    sides, random, table = (everything.good, everything.defective), np.random.default_rng(0), []
    for size in SIZES:
        drawn = [SortedScores(*(random.choice(side, size) for side in sides)) for _ in range(DRAWS)]
        chosen = [[first, goals.choose(d, Goal()), goals.choose(d, Goal(), first)] for d in drawn]
        counts = everything.errors(np.array(chosen))
        table.append([count.mean(0) / len(side) for count, side in zip(counts, sides, strict=True)])
    return np.array(table)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("sets", type=Path, nargs="+")
    means = 100 * np.mean(list(map(errors, parser.parse_args().sets)), axis=0)
    print("Photos a side; false rejects / escapes: first threshold, holdout alone, the proposal")
    for size, (false_rejects, escapes) in zip(SIZES, means, strict=True):
        print(size, *map("{:.1f} / {:.1f}".format, false_rejects, escapes), sep=" | ")


if __name__ == "__main__":
    main()
