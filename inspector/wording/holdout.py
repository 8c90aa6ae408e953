"""Sentences and tables about a version's results on labelled photos."""

from inspector.evaluation.experiment import NEW, OLD, Experiment
from inspector.evaluation.holdout import Proposal, Report
from inspector.evaluation.rates import PARTS, Rate, needed_to_show
from inspector.wording.numbers import Table, count, fraction, interval, percent

USUAL_AIM = 0.02  # the escape rate that is used to explain how large a holdout must be


def about_errors(report: Report) -> str:
    if not report.good + report.defective:
        return "There is no holdout yet."
    return (
        f"On the holdout: {count(report.false_rejects, 'false reject')} among {report.good} good, "
        f"{count(report.escapes, 'escape')} among {report.defective} defective."
    )


def about_move(before: Report, after: Report) -> str:
    """Compare a threshold that is not applied with the one in use."""
    return (
        f"Threshold {after.threshold:.3f} is not applied; {before.threshold:.3f} is in use. On the "
        f"holdout, false rejects would go from {before.false_rejects} to {after.false_rejects} of "
        f"{after.good}, and escapes from {before.escapes} to {after.escapes} of {after.defective}."
    )


def about_proposal(proposal: Proposal) -> str:
    old, new = proposal.before.threshold, proposal.after.threshold
    if new == old:
        text = f"For {proposal.goal}, the holdout proposes to keep {old:.3f}."
    else:
        text = f"For {proposal.goal}, the holdout proposes {new:.3f} in place of {old:.3f}."
    few = " The holdout is small, so the validation photos count too."
    return text + few * proposal.from_few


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
        f"that the escape rate is at most {percent(bound)} (one-sided bound, 95% confidence)."
    )
    if bound > USUAL_AIM:
        needed = needed_to_show(USUAL_AIM)
        text += f" To show under {USUAL_AIM:.0%}, you need {needed} defects and no escape."
    return text


def about_line(report: Report, defect_rate: float) -> str:
    if (line := report.on_the_line(defect_rate)) is None:
        return "An estimate for the line needs good and defective holdout photos."
    text = (
        f"Of {PARTS:,} parts with {100 * defect_rate:g}% defective, expect "
        f"{_amount(line.escapes)} escapes (two-sided 95% interval: up to "
        f"{_amount(line.most_escapes)} parts) and {_amount(line.false_rejects)} false rejects "
        f"(up to {_amount(line.most_false_rejects)} parts)."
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
        "Error rates look too good on the photos used to choose the threshold. "
        "Cross-validation gives "
        f"{fraction(escapes)} escapes ({percent(escapes.share)}) and {fraction(false_rejects)} "
        f"false rejects ({percent(false_rejects.share)})."
    )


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
