"""The commands that judge photos and review their verdicts."""

import hashlib
import os
from argparse import Namespace
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from inspector import wording
from inspector.cli.console import print_json, print_row, progress_shown, result_line, say, tell
from inspector.inspection.result import Result
from inspector.project import Project
from inspector.reports.table import csv_file
from inspector.storage import outputs
from inspector.support.parallel import parallel_map


def inspect(options: Namespace) -> bool:
    project, complete, kept = Project(options.project), True, []
    results = project.inspect(options.photos, lot=options.lot, station=options.station)
    with ExitStack() as stack:
        for folder in filter(None, (options.maps, options.heatmaps, options.reconstructions)):
            outputs.check_outside_projects(folder)
            os.makedirs(folder, exist_ok=True)
        if options.report:
            project.save_report([], options.report)  # find a bad path before the work starts
        more = [name for name in ("map", "heatmap") if getattr(options, f"{name}s")]
        write = stack.enter_context(csv_file(options.csv, *more)) if options.csv else None
        each = parallel_map if options.heatmaps else map  # a PNG can take longer than a verdict
        for result, row in each(partial(_with_files, project, options), results):
            print_json(row) if options.json else print(result_line(result))
            if write:
                write(row)
            if options.report:
                kept.append(replace(result, map=None))
            complete &= result.verdict != "error"
    if options.report:
        project.save_report(kept, options.report)
    if found := project.lasting_shift():
        say(f"{wording.about_persistent_shift(found)} `inspector shift PROJECT` lists the photos.")
    return complete


def review(options: Namespace) -> bool:
    project = Project(options.project)
    project.user = options.name or project.user
    with progress_shown() as show:
        summary = project.review(options.ids, options.label, options.queue, options.batch, show)
    return tell(summary) if options.queue else True


def shift(options: Namespace) -> bool:
    if (found := Project(options.project).lasting_shift()) is None:
        say("Recent photos show no persistent shift.")
        return True
    for row in found.rows:
        print_row(row, options.json)
    say(wording.about_persistent_shift(found))
    say(
        "If the new conditions will stay, look at the parts, confirm the good ones, and train "
        "again: inspector review PROJECT good ID... --queue training --batch NAME"
    )
    return True


def _with_files(
    project: Project, options: Namespace, result: Result
) -> tuple[Result, dict[str, Any]]:
    """Save the requested files. Return the result and its row, which names those files."""
    row = result.row()
    if options.maps:
        row["map"] = _save_map(result, options.maps)
    if options.heatmaps:
        file = project.parts.exports.save_heatmap(result, options.heatmaps)
        row["heatmap"] = file and str(file)
    if options.reconstructions:
        file = project.parts.exports.save_reconstruction(result, options.reconstructions)
        row["reconstruction"] = file and str(file)
    return result, row


def _save_map(result: Result, folder: str) -> str | None:
    if result.map is None:
        return None
    # Photos in different folders may share a name, and a camera may use one name again.
    mark = hashlib.sha256(result.map[::8, ::8].tobytes()).hexdigest()[:10]
    file = os.path.join(folder, f"{Path(result.path).stem[:50]}-{mark}.npy")
    with outputs.writing(file, "map"):
        np.save(file, result.map)
    return file
