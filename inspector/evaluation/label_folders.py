"""Reads labels from the names of folders."""

import os
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

from inspector import photos
from inspector.evaluation.labels import (
    BAD_NAMES,
    PERHAPS_BAD,
    KnownLabels,
    Named,
    key_of,
    plain,
    require_among,
)
from inspector.support.errors import InspectorError, UnclearLabels, UnclearLabelSource

MVTEC_FOLDERS = {"train", "validation", "test", "ground_truth"}
LAYOUT = "put good parts in a folder named good, and each kind of defect in a folder beside it"

Chain = tuple[str, ...]  # the folders on the way to a photo, the outermost first


def names_in_folder(folder: Path, known: KnownLabels, level: str | None = None) -> Named:
    """Name each photo after one of its folders. Level 1 lies directly under `folder`."""
    inner = {plain(path.name): path for path in folder.glob("[!.]*") if path.is_dir()}
    if "test" in inner and set(inner) <= MVTEC_FOLDERS:
        return names_in_folder(inner["test"], known, level)
    chains, own = {}, Path(os.path.abspath(folder)).name
    for path in photos.find(folder):
        chains[path] = Path(path).relative_to(folder).parts[:-1]
        if not chains[path] and (inner or not known.may_be_label(own)):
            raise InspectorError(f"{path} has no label; {LAYOUT}.")
    chains = {path: chain or (own,) for path, chain in chains.items()}
    distinct = set(chains.values())
    levels = {
        str(depth): sorted({chain[:depth][-1] for chain in distinct})
        for depth in range(1, max(map(len, distinct)) + 1)
    }
    if level is None and _has_labels_deeper(distinct, known):
        raise UnclearLabelSource(f"level of folders in {folder}", levels)
    if (level := level or "1") not in levels:
        raise InspectorError(f"{folder} has no level {level}, only: {', '.join(levels)}.")
    source = "the folder names" if len(levels) == 1 else f"the folder names at level {level}"
    return Named(source, [(path, chain[: int(level)][-1], "") for path, chain in chains.items()])


def _has_labels_deeper(chains: Collection[Chain], known: KnownLabels) -> bool:
    """Whether a folder below the first level may hold the labels, or say the opposite."""
    deeper = {name for chain in chains for name in chain[1:]}
    if not any(known.may_be_label(chain[0]) for chain in chains):
        return len(deeper) > 1 or any(map(known.may_be_label, deeper))
    kinds = {key_of(chain[0]) for chain in chains if not known.may_be_good(chain[0])}
    return any(
        known.may_be_defect(name) or key_of(name) in kinds
        if known.may_be_good(first)
        else known.may_be_good(name)
        for first, *rest in chains
        for name in rest
    )


def good_photos(
    sources: Iterable[str], good: Collection[str] | None, known: KnownLabels
) -> tuple[list[str], dict[str, int]]:
    """Return the photos that may be used for training, and how many each other folder holds.

    Where folders seem to sort good parts from defective ones, `good` must name the good ones.
    """
    found: list[tuple[str, Path]] = []
    folders: dict[Path, Chain] = {}  # of each photo's folder, from the source's own name
    for source in sources:
        root = Path(os.path.abspath(source if os.path.isdir(source) else os.path.dirname(source)))
        for path in photos.find(source):
            found.append((path, parent := Path(os.path.abspath(os.path.dirname(path)))))
            folders.setdefault(parent, (root.name, *parent.relative_to(root).parts))
    asked = _unclear_names(folders, known)
    if asked and good is None:
        sure = [name for name in asked if known.is_good(name)]
        raise UnclearLabels(asked, sure, for_training=True)
    if asked:
        require_among(good or (), asked)
    answer = KnownLabels().with_good(good or ())
    others = {name for name in asked if not answer.is_good(name)}
    paths, left_out = [], defaultdict[str, int](int)
    for path, parent in found:
        if name := next((name for name in map(plain, folders[parent]) if name in others), None):
            left_out[name] += 1
        else:
            paths.append(path)
    return paths, dict(left_out)


def _unclear_names(folders: Mapping[Path, Chain], known: KnownLabels) -> list[str]:
    """List the names of folders that may hold defective parts, and of the good ones beside them."""
    doubtful, beside = set(), defaultdict[Path, set[str]](set)
    for folder, (own, *below) in folders.items():
        # A person has chosen the source itself, so we ask only if its whole name suggests defects.
        if known.is_defect(own) or key_of(own) in BAD_NAMES | PERHAPS_BAD:
            doubtful.add(own)
        doubtful |= set(filter(known.may_be_defect, below))
        for parent, name in zip(folder.parents, reversed((own, *below)), strict=False):
            beside[parent].add(name)
    for names in beside.values():
        if any(map(known.may_be_good, names)) and (
            names & doubtful or not all(map(known.may_be_good, names))
        ):
            doubtful |= names
    return sorted(set(map(plain, doubtful)))
