"""What people's names for good and defective parts mean, and labels read from folders."""

import re
import unicodedata
from collections.abc import Collection, Mapping
from pathlib import Path

from inspector import photos
from inspector.detection.verdict import GOOD as GOOD
from inspector.errors import InspectorError, UnclearLabels

DEFECTIVE = "defective"
GOOD_NAMES = (GOOD, "ok", "okay", "pass", "passed", "normal")
BAD_NAMES = (
    *(DEFECTIVE, "defect", "ng", "nok", "bad", "fail", "failed", "reject", "rejected", "scrap"),
    *("anomaly", "abnormal", "not ok", "not good", "no good"),
)
MVTEC_FOLDERS = {"train", "validation", "test", "ground_truth"}
LAYOUT = "put good parts in a folder named good, and each kind of defect in a folder beside it"


def plain(name: str) -> str:
    """Names that differ only in letter case, spacing or how Unicode writes them are the same."""
    return unicodedata.normalize("NFKC", " ".join(name.split())).lower()


def label_of(name: str, good: Collection[str] = ()) -> str:
    if not (label := plain(name)):
        raise InspectorError("A label is good, or the name of a kind of defect.")
    return GOOD if label in (*GOOD_NAMES, *map(plain, good)) else label


def understand(
    names: Mapping[str, str], good: Collection[str] | None, known: Collection[str | None]
) -> dict[str, str]:
    """From the name that each photo has been given to its label.

    `good` is a person's answer to which names mean good. `known` labels are in use already.
    """
    found = sorted({plain(name) for name in names.values()})
    if good is None:
        unknown = [name for name in found if name not in (*GOOD_NAMES, *BAD_NAMES, *known)]
        has_good = any(name in GOOD_NAMES for name in found)
        alone = len(found) == 1 and not re.fullmatch(r"\d+|true|false|yes|no", found[0])
        hinted = any({GOOD, "ok"} & set(re.split(r"[\W\d_]+", name)) for name in unknown)
        if hinted or (unknown and not has_good and not alone):
            raise UnclearLabels(found)
    elif absent := [name for name in good if plain(name) not in found]:
        raise InspectorError(f"There is no label {absent[0]}, only: {', '.join(found)}.")
    return {path: label_of(name, good or ()) for path, name in names.items()}


def names_in_folder(folder: Path) -> dict[str, str]:
    """For each photo file, the name of its folder directly under `folder`."""
    inner = {plain(path.name): path for path in folder.glob("[!.]*") if path.is_dir()}
    if "test" in inner and set(inner) <= MVTEC_FOLDERS:
        return names_in_folder(inner["test"])
    names, own = {}, folder.absolute().name
    for path in photos.find(folder):
        folders = Path(path).relative_to(folder).parts[:-1]
        if not folders and (inner or plain(own) not in (*GOOD_NAMES, *BAD_NAMES)):
            raise InspectorError(f"{path} has no label; {LAYOUT}.")
        good = [plain(name) in GOOD_NAMES for name in folders]
        if any(good) and not good[0]:
            deeper = Path(folder, *folders[: good.index(True)])
            raise InspectorError(f"The folder of good parts lies deeper; choose {deeper} instead.")
        names[path] = folders[0] if folders else own
    return names
