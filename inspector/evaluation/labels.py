"""Reads labels from the names of a holdout's folders."""

from pathlib import Path

from inspector import photos
from inspector.errors import InspectorError
from inspector.evaluation.holdout import GOOD
from inspector.photos import PathLike

GOOD_NAMES = ("good", "ok")
LAYOUT = "put good parts in a folder named good, and each kind of defect in a folder beside it"


def labels_in(folder: PathLike, needs_good: bool) -> dict[str, str]:
    """The label of each photo file, which is the name of its folder directly under `folder`."""
    if not Path(folder).is_dir():
        raise InspectorError(f"There is no folder {folder}.")
    labels = {}
    for path in photos.find(folder):
        folders = Path(path).relative_to(folder).parts[:-1]
        good = [name.strip().lower() in GOOD_NAMES for name in folders]
        if not folders:
            raise InspectorError(f"{path} has no label; {LAYOUT}.")
        if any(good) and not good[0]:
            inner = Path(folder, *folders[: good.index(True)])
            raise InspectorError(f"The folder of good parts lies deeper; choose {inner} instead.")
        labels[path] = GOOD if good[0] else folders[0]
    kinds = sorted(set(labels.values()))
    if needs_good and GOOD not in kinds and len(kinds) > 1:
        raise InspectorError(f"It is not clear which of {', '.join(kinds)} is good; {LAYOUT}.")
    return labels
