"""Records which product the photos belong to that still wait in a folder when a station stops."""

import os
from collections.abc import Callable, Mapping

from inspector.line.watcher import listing
from inspector.project import Project
from inspector.project.station_records import StationRecords
from inspector.storage.station import Waiting

OWN = ""  # a project does not name its own folder, because that may be moved or copied


def records_of(project: Project) -> StationRecords:
    return StationRecords(project.parts.store)


def note(records: StationRecords, folder: str, lot_of: Callable[[str], str] = lambda _: "") -> None:
    """Record that the folder's photos without a verdict belong to this project's product."""
    present = listing(root := os.path.realpath(folder), records.folder)
    done, noted = records.done_among(list(present)), records.backlog(root)
    rest = {p: state for p, state in present.items() if p not in done or done[p].state != state}
    records.set_backlog(
        root,
        (
            noted[path]
            if path in noted and _is_same(noted[path], state, path in done)
            else Waiting(path, state, OWN, lot_of(path))
            for path, state in rest.items()
        ),
    )


def take_over(
    records: StationRecords, root: str, present: Mapping[str, str], earlier: str | None
) -> dict[str, Waiting]:
    """Mark the photos that other projects have judged as done. Return the waiting ones by path."""
    waiting = records.backlog(root)
    others = {earlier, *(each.project for each in waiting.values())} - {str(records.folder)}
    had_rows = set(records.done_among(list(waiting)))
    for other in (
        records_of(Project(folder)) for folder in others if folder and Project.exists(folder)
    ):
        if root in other.backlog(root):
            # Its station was killed, so we assume that the product did not change before now.
            note(other, root)
        theirs = other.done_among(list(present))
        records.mark_done(done for done in theirs.values() if done.state == present[done.path])
        for path, each in other.backlog(root).items():
            owner = each.project or str(other.folder)
            waiting[path] = each._replace(project=OWN if owner == str(records.folder) else owner)
        had_rows |= set(theirs)
    done = records.done_among(list(waiting))
    waiting = {
        path: each
        for path, each in waiting.items()
        if path in present
        and (path not in done or done[path].state != present[path])
        and _is_same(each, present[path], path in had_rows)
    }
    # The folder itself stays in the list while a station watches it.
    records.set_backlog(root, [*waiting.values(), Waiting(root, "", OWN, "")])
    return waiting


def _is_same(noted: Waiting, state: str, name_is_reused: bool) -> bool:
    """Return whether the file is still the photo that was recorded as waiting.

    A changed file was still being written, unless the camera reuses its name.
    """
    return noted.state == state or not name_is_reused
