"""One function for each command. Each returns whether all of its work was done."""

import hashlib
import json
import os
from argparse import Namespace
from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path

import numpy as np

from inspector import wording
from inspector.cli.console import progress_shown, say
from inspector.detection.verdict import Result
from inspector.evaluation.table import csv_file
from inspector.project import Project
from inspector.settings import Settings
from inspector.storage.album import Intake


def window(options: Namespace) -> bool:
    from inspector.gui import launch

    project = Project(options.project) if options.project else None
    return launch.run(project)


def demo(options: Namespace) -> bool:
    from inspector import demo
    from inspector.gui import launch

    folder = Path(options.project) if options.project else demo.usual_folder()
    if has_display := launch.has_display():
        launch.start_qt()  # before the training, in case a library is missing
    with progress_shown() as show:
        project = demo.build(folder, options.backbone, show)
    if has_display:
        return launch.run(project, [demo.samples(project)])
    results = list(project.inspect(demo.samples(project)))
    for result in results:
        print(_line(result))
    say(f"There is no display, so the heatmaps are in {demo.save_heatmaps(project, results)}")
    return all(result.verdict != "error" for result in results)


def train(options: Namespace) -> bool:
    settings = Settings(options.model, options.detail, options.whole_frame, seed=options.seed)
    with Project.on_trial(options.project) as project, progress_shown() as show:
        training = project.train(
            options.photos,
            settings,
            activate=options.activate,
            backbone=options.backbone,
            on_progress=show,
        )
    version = training.version
    complete = _tell(training.intake) if options.photos else True
    for photo in project.training_photos():
        if photo.id in version.odd_photos:
            say(
                f"{photo.name} looks unlike the other training photos; if it shows a defect, "
                "remove it on the window's Train page and train again."
            )
    state = "active" if version.active else "ready, but not active"
    print(f"Version {version.number} is {state}. {wording.about_version(version)}")
    print(wording.about_threshold(version))
    if not version.active:
        say(f"To use it: inspector versions PROJECT --activate {version.number}")
    return complete


def holdout(options: Namespace) -> bool:
    project = Project(options.project)
    with progress_shown() as show:
        intake = project.add_holdout(options.folder, show)
    complete = _tell(intake)
    if project.versions():
        print(wording.about_threshold(project.version()), wording.about_errors(project.report()))
    return complete


def threshold(options: Namespace) -> bool:
    project = Project(options.project)
    if options.set is not None:
        project.set_threshold(options.set)
    elif options.max_false_rejects is not None:
        project.set_threshold(project.holdout().for_false_rejects(options.max_false_rejects))
    elif options.max_escapes is not None:
        project.set_threshold(project.holdout().for_escapes(options.max_escapes))
    if options.json:
        print(json.dumps(asdict(project.report())))
    else:
        print(wording.about_threshold(project.version()), wording.about_errors(project.report()))
    return True


def inspect(options: Namespace) -> bool:
    results, complete = Project(options.project).inspect(options.photos), True
    with ExitStack() as stack:
        more = ["map"] if options.maps else []
        write = stack.enter_context(csv_file(options.csv, *more)) if options.csv else None
        if options.maps:
            os.makedirs(options.maps, exist_ok=True)
        for result in results:
            row = result.row() | ({"map": _save_map(result, options.maps)} if options.maps else {})
            print(json.dumps(row) if options.json else _line(result))
            if write:
                write(row)
            complete &= result.verdict != "error"
    return complete


def history(options: Namespace) -> bool:
    rows = Project(options.project).history()
    with ExitStack() as stack:
        write = stack.enter_context(csv_file(options.csv, "time")) if options.csv else None
        for row in rows:
            print(
                json.dumps(row) if options.json else "{time}  {verdict:9}  {path}".format_map(row)
            )
            if write:
                write(row)
    return True


def versions(options: Namespace) -> bool:
    project = Project(options.project)
    if options.activate is not None:
        with progress_shown() as show:
            project.activate(options.activate, show)
    active = project.version()
    for version in project.versions():
        print(
            f"Version {version.number}{' (active)' * (version == active)}, {version.created[:10]}"
        )
        print(f"  {wording.about_version(version)}\n  {wording.about_threshold(version)}")
    return True


def _tell(intake: Intake) -> bool:
    for path, reason in intake.refused.items():
        say(f"{path}: {reason}")
    say(wording.about_intake(intake))
    return not intake.refused


def _line(result: Result) -> str:
    score = "" if result.score is None else f"{result.score:.2f}"
    notes = " ".join(filter(None, [result.reason, wording.about_shift(result)]))
    return f"{result.verdict:9} {score:>5}  {result.path}  {notes}".rstrip()


def _save_map(result: Result, folder: str) -> str | None:
    if result.map is None:
        return None
    # Photos in different folders may share a name, and a camera may use one name again.
    mark = hashlib.sha256(result.map[::8, ::8].tobytes()).hexdigest()[:10]
    file = os.path.join(folder, f"{Path(result.path).stem[:50]}-{mark}.npy")
    np.save(file, result.map)
    return file
