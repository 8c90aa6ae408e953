"""Sentences and tables about added photos, versions and their thresholds."""

from collections import Counter
from collections.abc import Iterable

from inspector.evaluation.comparison import Comparison
from inspector.evaluation.holdout import Report
from inspector.settings.models import STANDARD
from inspector.storage.dataset import ImportSummary
from inspector.storage.recipes import Entry, ThresholdChange
from inspector.storage.versions import Version
from inspector.wording.numbers import Table, count, fraction, moment, percent

ZONE_NAMES = {"ignore": "Ignored", "part": "Added to the part", "background": "Not part"}


def about_import(summary: ImportSummary) -> str:
    labels = Counter(photo.label for photo in summary.added if photo.label)
    kinds = ", ".join(
        f"{number} {label}" if label[0].isalpha() else f'{number} "{label}"'
        for label, number in labels.items()
    )
    text = f"Added {count(len(summary.added), 'photo')}" + (f" ({kinds})" if kinds else "")
    batch = next((photo.batch for photo in summary.added), None)
    text += f" to the batch {batch}." if batch else "."
    if summary.duplicates:
        text += f" Skipped {count(summary.duplicates, 'duplicate')}."
    if summary.refused:
        text += f" {len(summary.refused):,} could not be used."
    if summary.left_out:
        text += f" Left out {count(sum(summary.left_out.values()), 'photo')} that may be defective"
        text += f", in {', '.join(summary.left_out)}."
    if summary.label_source:
        names = ", ".join(f'"{name}"' for name in summary.good_names) or "none of them"
        text += f" The labels come from {summary.label_source}; good means {names}."
    return text


def about_version(version: Version) -> str:
    view = "the part without its background" if version.has_background else "the whole frame"
    base = f", starting from version {version.based_on}" if version.based_on else ""
    model = "" if version.settings.model == STANDARD else f"The {version.settings.model} model. "
    text = f"{model}Trained on {count(version.photos, 'photo')}{base}. It inspects {view}."
    if version.smallest_defect is None:
        return f"{text} It did not reliably find simulated spots of any size."
    return (
        f"{text} The smallest spot that it reliably finds is {version.smallest_defect} px across."
    )


def about_settings(version: Version) -> str:
    chosen = vars(version.settings) | version.settings.options
    del chosen["options"]
    chosen |= {name: "on" if on else "off" for name, on in chosen.items() if isinstance(on, bool)}
    named = (f"{name.replace('_', ' ')} {value}" for name, value in chosen.items())
    return f"Made {moment(version.created)} with {', '.join(named)}."


def about_threshold(version: Version) -> str:
    source = {
        "first": "from good photos alone, so the escape rate is unknown",
        "holdout": f"chosen on the holdout for {version.goal}",
        "person": "chosen by a person",
    }[version.threshold_source]
    review = version.review_threshold
    zone = f" Higher scores up to {review:.3f} go to review." if review else ""
    return f"Threshold {version.threshold:.3f}, {source}.{zone}"


def changes(log: Iterable[ThresholdChange]) -> Table:
    return [("Time", "Name", "Version", "Old", "New", "Note")] + [
        (
            moment(change.time),
            change.who or "automatic",
            str(change.version),
            _thresholds(change.old, change.old_review),
            _thresholds(change.new, change.new_review),
            change.note or (f"For {change.goal}" if change.source == "holdout" else ""),
        )
        for change in log
    ]


def recipes(log: Iterable[Entry]) -> Table:
    headings = "Recipe", "Time", "Name", "Change", "Version", "Threshold", "Zones", "Smallest area"
    return [(*headings, "Note")] + [
        (
            str(entry.recipe.number),
            moment(entry.time),
            entry.who or "automatic",
            entry.change.replace("_", " "),
            str(entry.recipe.version),
            _thresholds(entry.recipe.rule.threshold, entry.recipe.rule.review_threshold),
            ", ".join(str(number) for number, _ in entry.recipe.zones),
            str(entry.recipe.smallest_area),
            entry.note,
        )
        for entry in log
    ]


def _thresholds(value: float | None, review: float | None) -> str:
    return "" if value is None else f"{value:.3f}" + (f" to {review:.3f}" if review else "")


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
