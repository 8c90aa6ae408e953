"""The commands that measure a version on labelled photos, and set its threshold."""

from argparse import Namespace
from contextlib import suppress
from dataclasses import asdict

from inspector import wording
from inspector.cli.console import print_json, print_table, progress_shown, say, sign_in, tell
from inspector.evaluation.holdout import Proposal
from inspector.project import Project
from inspector.settings import Goal
from inspector.support.errors import InspectorError


def holdout(options: Namespace) -> bool:
    project = Project(options.project)
    with progress_shown() as show:
        if options.label is None:
            summary = project.add_holdout(
                options.source, options.good, show, labels_in=options.labels_in
            )
        else:
            summary = project.label_photos(options.source, options.label, show)
    complete = tell(summary)
    if project.versions():
        print(wording.about_threshold(project.version()), wording.about_errors(project.report()))
        with suppress(InspectorError):  # the holdout lacks good or defective photos
            _propose(project.propose_threshold())
    return complete


def _propose(proposal: Proposal) -> None:
    print(wording.about_proposal(proposal))
    if proposal.after.threshold != proposal.before.threshold:
        print(wording.about_move(proposal.before, proposal.after))
        goal = proposal.goal
        option = {
            "balanced": "--balanced",
            "false_rejects": f"--max-false-rejects {goal.value:g}",
            "escapes": f"--max-escapes {goal.value:g}",
            "f1": "--best-f1",
            "cost": f"--least-cost {goal.value:g} --defect-rate {goal.defect_rate:g}",
        }[goal.kind]
        say(f"To apply it: inspector threshold PROJECT {option}")


def threshold(options: Namespace) -> bool:
    project = sign_in(Project(options.project), options)
    version = project.version()
    if options.log:
        log = project.threshold_log()
        print_json(*log) if options.json else print_table(wording.changes(log))
        return True
    if options.photos:
        _list_photos(project, options.json)
        return True
    rate = project.options().defect_rate if options.defect_rate is None else options.defect_rate
    choice, review = _choice(options, rate), options.review
    if review is None and not options.no_review:
        review = version.review_threshold
    moves = choice is not None or review != version.review_threshold
    locks = options.lock is not None or options.unlock
    if (options.undo or locks) and (moves or options.dry_run):
        raise InspectorError("Give --undo, --lock or --unlock without other changes or --dry-run.")
    choice = version.threshold if choice is None else choice

    if options.dry_run:
        value = project.holdout().suggest(choice) if isinstance(choice, Goal) else choice
        _show(project, options, value, review, choice if isinstance(choice, Goal) else None, rate)
        return True
    if options.undo:
        project.undo_threshold(options.note)
    elif locks:
        project.set_pin(options.lock)
    elif moves:
        project.set_threshold(choice, review, options.note)
    if options.defect_rate is not None:
        project.set_defect_rate(rate)
    version = project.version()
    _show(project, options, version.threshold, version.review_threshold, version.chosen_for, rate)
    return True


def _list_photos(project: Project, as_json: bool) -> None:
    version, keys = project.version(), ("score", "verdict", "label", "name")
    rows = [
        (
            s.score,
            s.verdict(version.rule),
            s.photo.label,
            s.photo.name,
        )
        for s in sorted(project.holdout().photos, key=lambda scored: scored.score)
    ]
    if as_json:
        print_json(*(dict(zip(keys, row, strict=True)) for row in rows))
    else:
        print_table([keys, *((f"{score:.3f}", *map(str, rest)) for score, *rest in rows)])


def _choice(options: Namespace, defect_rate: float) -> float | Goal | None:
    if options.max_false_rejects is not None:
        return Goal("false_rejects", options.max_false_rejects)
    if options.max_escapes is not None:
        return Goal("escapes", options.max_escapes)
    if options.least_cost is not None:
        return Goal("cost", options.least_cost, defect_rate)
    if options.best_f1 or options.balanced:
        return Goal("f1" if options.best_f1 else "balanced")
    return options.set


def _show(
    project: Project,
    options: Namespace,
    value: float,
    review: float | None,
    goal: Goal | None,
    defect_rate: float,
) -> None:
    labelled, locked = project.holdout(), project.options().pin is not None
    figures, estimate = labelled.report(value, review), labelled.cross_validated(value, goal)
    in_use = project.version().threshold
    if options.json:
        rates = {"false_reject": figures.false_reject_rate, "escape": figures.escape_rate}
        crossed = estimate and {"false_rejects": estimate[0].count, "escapes": estimate[1].count}
        print_json(
            asdict(figures)
            | {f"{name}_interval": r.interval if r.among else None for name, r in rates.items()}
            | {"cross_validated": crossed, "line": figures.on_the_line(defect_rate)}
            | {"locked": locked, "threshold_in_use": in_use}
        )
        return
    if options.dry_run:
        print(wording.about_move(labelled.report(in_use), figures))
    else:
        about = wording.about_threshold(project.version()) + " It is locked." * locked
        print(about, wording.about_errors(figures))
    if labelled.photos:
        print_table(wording.figures(figures)[1:])
        print_table(wording.confusion(figures))
        print(wording.about_proof(figures))
        print(wording.about_cross_validation(estimate))
        print(wording.about_line(figures, defect_rate))


def recipes(options: Namespace) -> bool:
    log = Project(options.project).recipe_log()
    print_json(*log) if options.json else print_table(wording.recipes(log))
    return True


def experiment(options: Namespace) -> bool:
    project = Project(options.project)
    with progress_shown() as show:
        done = project.experiment(options.new, options.good, show, labels_in=options.labels_in)
    if options.json:
        print_json({"table": done.table(), "trials": done.trials})
    else:
        print_table(wording.four_sets(done))
    return True


def report(options: Namespace) -> bool:
    with progress_shown() as show:
        Project(options.project).save_validation(options.file, options.version, show)
    return True
