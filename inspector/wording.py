"""Sentences that the window and the command line both use."""

from collections import Counter

from inspector.detection.verdict import Result
from inspector.evaluation.holdout import Report
from inspector.storage.album import Intake
from inspector.storage.versions import Version

THRESHOLD_SOURCES = {
    "first": "from good photos alone, so the escape rate is unknown",
    "holdout": "balanced on the holdout",
    "person": "chosen by a person",
}


def count(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"


def about_intake(intake: Intake) -> str:
    labels = Counter(photo.label for photo in intake.added if photo.label)
    kinds = ", ".join(f"{number} {label}" for label, number in labels.items())
    text = f"Added {count(len(intake.added), 'photo')}" + (f" ({kinds})." if kinds else ".")
    if intake.duplicates:
        text += f" Skipped {count(intake.duplicates, 'duplicate')}."
    if intake.refused:
        text += f" {count(len(intake.refused), 'file')} could not be used."
    return text


def about_version(version: Version) -> str:
    view = "the part, apart from its background" if version.has_background else "the whole frame"
    text = f"Trained on {count(version.photos, 'photo')}. It inspects {view}."
    if version.smallest_defect is None:
        return f"{text} It did not reliably find planted spots of any size."
    return (
        f"{text} The smallest spot that it reliably finds is {version.smallest_defect} px across."
    )


def about_threshold(version: Version) -> str:
    return f"Threshold {version.threshold:.3f}, {THRESHOLD_SOURCES[version.threshold_source]}."


def about_errors(report: Report) -> str:
    if not report.good + report.defective:
        return "There is no holdout yet."
    return (
        f"On the holdout: {count(report.false_rejects, 'false reject')} among {report.good} good, "
        f"{count(report.escapes, 'escape')} among {report.defective} defective."
    )


def about_shift(result: Result) -> str:
    named = zip(result.shift, result.shift_details, strict=True)
    return " ".join(f"{cause.capitalize()} shift: {details}." for cause, details in named)
