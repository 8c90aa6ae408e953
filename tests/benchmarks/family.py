"""Ranks every model on each set, with the set's test photos as the holdout.

    python tests/benchmarks/family.py SET... [--projects DIR]

A SET holds train/good, test/good and test/<kind of defect>. With --projects, trained projects are
kept there and reused.
"""

import argparse
import tempfile
from pathlib import Path

from inspector import Project, Settings
from inspector.settings.models import MODELS


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("sets", nargs="+", type=Path)
    parser.add_argument("--projects", type=Path)
    options = parser.parse_args()
    print("set, model, AUROC %, escapes %, false rejects under shift %, ms, s")
    with tempfile.TemporaryDirectory() as temporary:
        for root in options.sets:
            project = Project.create((options.projects or Path(temporary)) / root.name)
            if not project.versions():
                project.train(root / "train/good")
            project.add_holdout(root)
            for entry in project.compare_models([Settings(name) for name in MODELS]):
                shares = entry.auroc, entry.escapes.share, entry.false_rejects_under_shift.share
                figures = *(100 * share for share in shares), entry.ms, entry.version.seconds
                print(
                    root.name,
                    entry.version.settings.model,
                    *(f"{x:.1f}" for x in figures),
                    sep=", ",
                    flush=True,
                )


if __name__ == "__main__":
    main()
