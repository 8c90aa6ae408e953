"""The commands on the history, and on the project as a whole."""

from argparse import Namespace
from dataclasses import fields

from inspector import wording
from inspector.cli.console import print_json, print_row, print_table, progress_shown, say
from inspector.project import Project
from inspector.storage.history import Search
from inspector.support.errors import InspectorError


def history(options: Namespace) -> bool:
    project, search, complete = Project(options.project), _search(options), True
    if options.csv:
        project.save_history(options.csv, search)
    rows = project.recent(options.last, search)[::-1] if options.last else project.history(search)
    for row in rows:
        if options.heatmaps:
            try:
                file = project.parts.exports.save_heatmap(
                    project.reopen(row["id"])[1], options.heatmaps
                )
                row["heatmap"] = str(file)
            except InspectorError as error:
                say(f"{row['path']}: {error}")
                complete = False
        print_row(row, options.json)
    return complete


def trends(options: Namespace) -> bool:
    project = Project(options.project)
    found, alarms = project.trends(_search(options)), wording.about_alarms(project.alarms())
    if options.json:
        print_json(vars(found) | {"alarms": alarms})
        return True
    print(wording.about_trends(found))
    if found.passing:
        print_table(wording.charts(found))
    print(*filter(None, [wording.about_places(found), *alarms]), sep="\n")
    return True


def reinspect(options: Namespace) -> bool:
    with progress_shown() as show:
        again = Project(options.project).reinspect(options.number, _search(options), show)
    for row, verdict, score in again.changed:
        if options.json:
            print_json(row | {"new_verdict": verdict, "new_score": score})
        else:
            print(f"{row['id']:6}  {row['verdict']} -> {verdict}  {row['path']}")
    say(
        wording.about_reinspection(
            again.version, again.judged, len(again.changed), again.without_photo
        )
    )
    return True


def keep(options: Namespace) -> bool:
    project = Project(options.project)
    if options.which or options.megabytes is not None:
        before = project.options()
        room = before.kept_megabytes if options.megabytes is None else options.megabytes
        project.set_keeping(options.which or before.keep, room)
    print(wording.about_keeping(project.options(), project.parts.history.kept_bytes()))
    return True


def export(options: Namespace) -> bool:
    with progress_shown() as show:
        Project(options.project).export_to(options.file, show)
    return True


def import_(options: Namespace) -> bool:
    if Project.exists(options.project):
        raise InspectorError(f"{options.project} holds a project already. Choose a new folder.")
    with progress_shown() as show:
        Project.import_from(options.file, options.project, show)
    return True


def _search(options: Namespace) -> Search:
    return Search(**{field.name: getattr(options, field.name) for field in fields(Search)})
