"""Sentences and tables that the window, the command line and the reports all use."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from inspector.detection.verdict import Result
from inspector.evaluation import lasting
from inspector.evaluation.comparison import Comparison
from inspector.evaluation.experiment import NEW, OLD, Experiment
from inspector.evaluation.holdout import Report
from inspector.evaluation.rates import PARTS, Rate, needed_to_show
from inspector.storage.album import Intake
from inspector.storage.thresholds import Change
from inspector.storage.versions import Version

Table = Sequence[Sequence[str]]  # the headings come first
USUAL_AIM = 0.02  # of escapes, against which a holdout's size is explained
ZONE_NAMES = {"ignore": "Ignored", "part": "Added to the part", "background": "Not part"}


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"


def percent(share: float | None, decimals: int = 1) -> str:
    """A share that is not quite 0 or 100% is never rounded to that."""
    if share is None:
        return "-"
    step = 10.0**-decimals
    shown = min(max(100 * share, step), 100 - step) if 0 < share < 1 else 100 * share
    return f"{round(shown, decimals):g}%"


def fraction(rate: Rate) -> str:
    return f"{rate.count:,} of {rate.among:,}"


def interval(rate: Rate) -> str:
    if not rate.among:
        return "no photos"
    return "{} (95% interval {} to {})".format(*map(percent, (rate.share, *rate.interval)))


def moment(time: str) -> str:
    return time[:19].replace("T", " ")


def about_intake(intake: Intake) -> str:
    labels = Counter(photo.label for photo in intake.added if photo.label)
    kinds = ", ".join(f"{number} {label}" for label, number in labels.items())
    text = f"Added {count(len(intake.added), 'photo')}" + (f" ({kinds})" if kinds else "")
    batch = next((photo.batch for photo in intake.added), None)
    text += f" to the batch {batch}." if batch else "."
    if intake.duplicates:
        text += f" Skipped {count(intake.duplicates, 'duplicate')}."
    if intake.refused:
        text += f" {len(intake.refused):,} could not be used."
    return text


def about_version(version: Version) -> str:
    view = "the part, apart from its background" if version.has_background else "the whole frame"
    base = f", building on version {version.based_on}" if version.based_on else ""
    text = f"Trained on {count(version.photos, 'photo')}{base}. It inspects {view}."
    if version.smallest_defect is None:
        return f"{text} It did not reliably find planted spots of any size."
    return (
        f"{text} The smallest spot that it reliably finds is {version.smallest_defect} px across."
    )


def about_settings(version: Version) -> str:
    named = (f"{name.replace('_', ' ')} {value}" for name, value in vars(version.settings).items())
    return f"Made {moment(version.created)} with {', '.join(named)}."


def about_threshold(version: Version) -> str:
    source = {
        "first": "from good photos alone, so the escape rate is unknown",
        "holdout": f"chosen on the holdout for {version.goal}",
        "person": "chosen by a person",
    }[version.threshold_source]
    review = version.review_threshold
    zone = f" Scores from there up to {review:.3f} go to review." if review else ""
    return f"Threshold {version.threshold:.3f}, {source}.{zone}"


def about_errors(report: Report) -> str:
    if not report.good + report.defective:
        return "There is no holdout yet."
    return (
        f"On the holdout: {count(report.false_rejects, 'false reject')} among {report.good} good, "
        f"{count(report.escapes, 'escape')} among {report.defective} defective."
    )


def figures(report: Report) -> Table:
    rows = [
        ("Figure", "Value"),
        ("Escapes", f"{fraction(report.escape_rate)}: {interval(report.escape_rate)}"),
        (
            "False rejects",
            f"{fraction(report.false_reject_rate)}: {interval(report.false_reject_rate)}",
        ),
        ("Precision", percent(report.precision)),
        ("Recall", percent(report.recall)),
        ("Accuracy", percent(report.accuracy)),
        ("AUROC", percent(report.auroc)),
    ]
    return rows + [(f"Caught: {k}", fraction(rate)) for k, rate in report.caught_by_kind.items()]


def confusion(report: Report) -> Table:
    def line(name: str, passed: int, review: int, total: int) -> tuple[str, ...]:
        counts = [passed, review, total - passed - review] if zone else [passed, total - passed]
        return name, *(f"{number:,}" for number in counts)

    zone = report.review_threshold is not None
    return [
        ("", "Pass", *["Review"] * zone, "Reject"),
        line("Good", report.good - report.false_rejects, report.good_to_review, report.good),
        line("Defective", report.escapes, report.defective_to_review, report.defective),
    ]


def about_proof(report: Report) -> str:
    if not report.defective:
        return "With no defective photos, nothing is known about escapes."
    bound = report.escape_rate.at_most()
    text = (
        f"{count(report.escapes, 'escape')} among {count(report.defective, 'defect')} shows only "
        f"that the escape rate is at most {percent(bound)}, with 95% confidence."
    )
    if bound > USUAL_AIM:
        needed = needed_to_show(USUAL_AIM)
        text += f" Showing under {USUAL_AIM:.0%} takes {needed} defects with none missed."
    return text


def about_line(report: Report, defect_rate: float) -> str:
    if (line := report.on_the_line(defect_rate)) is None:
        return "A projection to the line needs good and defective holdout photos."
    text = (
        f"Of {PARTS:,} parts with {100 * defect_rate:g}% defective, about {_amount(line.escapes)} "
        f"defects would escape (at worst {_amount(line.most_escapes)}) and "
        f"{_amount(line.false_rejects)} good parts be rejected (at worst "
        f"{_amount(line.most_false_rejects)})."
    )
    if line.precision is None:
        return text
    return f"{text} Of the rejects, {percent(line.precision, 0)} would really be defective."


def _amount(number: float) -> str:
    return f"{number:,.0f}" if number >= 10 else f"{number:.2g}"


def about_cross_validation(estimate: tuple[Rate, Rate] | None) -> str:
    if estimate is None:
        return "The holdout is too small for a cross-validated estimate."
    false_rejects, escapes = estimate
    return (
        "Photos flatter the threshold that they chose. Cross-validated, it gives "
        f"{fraction(escapes)} escapes ({percent(escapes.share)}) and {fraction(false_rejects)} "
        f"false rejects ({percent(false_rejects.share)})."
    )


def changes(log: Iterable[Change]) -> Table:
    def lines(value: float | None, review: float | None) -> str:
        return "" if value is None else f"{value:.3f}" + (f" to {review:.3f}" if review else "")

    return [("Time", "Name", "Version", "Old", "New", "Note")] + [
        (
            moment(change.time),
            change.who or "automatic",
            str(change.version),
            lines(change.old, change.old_review),
            lines(change.new, change.new_review),
            change.note or (f"For {change.goal}" if change.source == "holdout" else ""),
        )
        for change in log
    ]


def compared(comparison: Comparison) -> Table:
    def column(version: Version, report: Report) -> tuple[str, ...]:
        return (
            f"Version {version.number}{' (in use)' * version.active}",
            fraction(report.escape_rate),
            fraction(report.false_reject_rate),
            percent(report.auroc),
            f"{version.threshold:.3f}",
            f"{version.smallest_defect} px" if version.smallest_defect else "-",
            f"{version.photos:,}",
        )

    names = ("", "Escapes", "False rejects", "AUROC", "Threshold", "Smallest spot", "Photos")
    columns = {
        comparison.active.number: column(comparison.active, comparison.before),
        comparison.other.number: column(comparison.other, comparison.after),
    }
    return list(zip(names, *columns.values(), strict=True))


def four_sets(experiment: Experiment) -> Table:
    headings = ("Conditions", "Parts", "Judged wrongly", "Shift reported", "Score", "Part")
    return [(*headings, "Background")] + [
        (
            {OLD: "Old", NEW: "New"}.get(row.condition, f"  {row.condition}"),
            "good" if row.good else "defective",
            fraction(row.wrong),
            fraction(row.shifted),
            f"{row.score:.2f}",
            f"{row.part_residual:.1f}×",
            "none" if row.background_residual is None else f"{row.background_residual:.1f}×",
        )
        for row in experiment.table()
    ]


def about_shift(result: Result) -> str:
    named = zip(result.shift, result.shift_details, strict=True)
    return " ".join(f"{cause.capitalize()} shift: {details}." for cause, details in named)


def about_lasting_shift(shift: lasting.LastingShift) -> str:
    return (
        f"A lasting {shift.cause} shift shows in {shift.count} of the last {lasting.RECENT} "
        f"photos; the latest: {shift.details}."
    )


def yield_of(verdicts: Mapping[str, int]) -> str:
    """The share of all photos that passed."""
    return percent(Rate(verdicts.get("pass", 0), sum(verdicts.values())).share)
