"""The commands that manage training photos, zones and versions."""

from argparse import Namespace
from dataclasses import asdict, replace

from inspector import photos as photo_files
from inspector import wording
from inspector.cli.console import print_json, print_table, progress_shown, say, sign_in, tell
from inspector.cli.studying import model_options
from inspector.project import Project, create_or_roll_back
from inspector.support.errors import InspectorError

SHORT_ID = 10  # characters


def train(options: Namespace) -> bool:
    names = ("detail", "whole_frame", "seed")
    given = {name: value for name in names if (value := getattr(options, name)) is not None}
    with create_or_roll_back(options.project) as project, progress_shown() as show:
        training = sign_in(project, options).train(
            options.photos,
            replace(project.settings(), **given).changed(options.model, **model_options(options)),
            batch=options.batch,
            good=options.good,
            activate=options.activate,
            afresh=options.afresh,
            backbone=options.backbone,
            on_progress=show,
        )
    version = training.version
    complete = tell(training.summary) if options.photos else True
    for photo in project.training_photos():
        if photo.id in version.odd_photos:
            say(
                f"{photo.name} differs from the other training photos. If it shows a defect, run "
                f"`inspector photos PROJECT --remove {photo.id[:SHORT_ID]}` and train again."
            )
    state = "active" if version.active else "ready, but not active"
    print(f"Version {version.number} is {state}. {wording.about_version(version)}")
    print(wording.about_threshold(version))
    if not version.active:
        if project.holdout_photos():
            try:
                _compare(project, version.number, as_json=False)
            except InspectorError as error:  # the active version may be damaged
                say(str(error))
        say(f"To use it: inspector versions PROJECT --activate {version.number}")
    return complete


def batches(options: Namespace) -> bool:
    complete = True
    if options.add:
        with create_or_roll_back(options.project) as project, progress_shown() as show:
            complete = tell(project.add_photos(options.add, options.batch, show, good=options.good))
    project = Project(options.project)
    if options.rename:
        project.rename_batch(*options.rename)
    elif (name := options.include or options.leave_out) is not None:
        project.include_batch(name, options.include is not None)
    if options.json:
        print_json(*project.batches())
    else:
        rows = [
            (
                b.name,
                wording.moment(b.added),
                str(b.photos),
                "included" if b.included else "left out",
            )
            for b in project.batches()
        ]
        print_table([("Batch", "Added", "Photos", "Training"), *rows])
    return complete


def photos(options: Namespace) -> bool:
    project = Project(options.project)
    if options.remove:
        project.remove_photos(ids := [project.photo(name).id for name in options.remove])
        say(f"Removed {wording.count(len(ids), 'photo')}.")
        return True
    if options.relabel:
        project.relabel(key := project.photo(options.relabel[0]).id, options.relabel[1])
        listed = [project.photo(key)]
    elif options.nearest:
        listed = [project.nearest_good(photo_files.read(options.nearest)).photo]
    elif options.version is not None:
        listed = project.version_photos(options.version)
    else:
        listed = [*project.training_photos(left_out_too=True), *project.holdout_photos()]
    if options.json:
        print_json(*listed)
    else:
        rows = [(p.id[:SHORT_ID], p.batch or "", p.label or "", p.name) for p in listed]
        print_table([("Id", "Batch", "Holdout label", "Name"), *rows])
    return True


def versions(options: Namespace) -> bool:
    project = sign_in(Project(options.project), options)
    if options.compare is not None:
        _compare(project, options.compare, options.json)
        return True
    with progress_shown() as show:
        if options.activate is not None:
            project.activate(options.activate, show)
        elif options.roll_back:
            project.roll_back(show)
    active = project.version()
    for version in project.versions():
        if options.json:
            print_json(version)
            continue
        print(f"Version {version.number}{' (active)' * (version == active)}")
        for about in (wording.about_version, wording.about_settings, wording.about_threshold):
            print(f"  {about(version)}")
    return True


def _compare(project: Project, number: int, as_json: bool) -> None:
    with progress_shown() as show:
        comparison = project.compare(number, show)
    if as_json:
        print_json(comparison)
        return
    print_table(wording.compared(comparison))
    print(f"The verdict changes on {wording.count(len(comparison.changed), 'holdout photo')}.")
    for change in comparison.changed:
        photo = change.photo
        print(f"  {photo.name} ({photo.label}): {change.before} -> {change.after}, {change.effect}")


def zones(options: Namespace) -> bool:
    project = sign_in(Project(options.project), options)
    with progress_shown() as show:
        for kind in ("ignore", "part", "background"):
            if points := getattr(options, kind):
                if options.on is None:
                    raise InspectorError(
                        "Name the training photo that the points lie on with --on."
                    )
                project.add_zone(kind, project.photo(options.on).id, points, show)
        if options.remove is not None:
            project.remove_zone(options.remove, show)
        elif options.smallest_area is not None:
            project.set_smallest_area(options.smallest_area, show)
    drawn, area = project.zones(), project.recipe().smallest_area if project.versions() else 0
    if options.json:
        listed = [{"number": number} | asdict(zone) for number, zone in drawn.items()]
        print_json({"smallest_area": area, "zones": listed})
        return True
    print(f"Smallest defect area: {area} pixels.")
    for number, zone in drawn.items():
        corners = " ".join(f"{x:.0f},{y:.0f}" for x, y in zone.points)
        print(f"{number}  {wording.ZONE_NAMES[zone.kind]}: {corners} on {zone.photo[:SHORT_ID]}")
    if options.part or options.background:
        say("Train again to use the corrected outline.")
    return True
