"""Sentences and tables about inspections, their history and their trends."""

from collections import Counter

from inspector.evaluation import persistent_shift
from inspector.evaluation.rates import Rate
from inspector.evaluation.trends import Alarms, Trends
from inspector.inspection.result import Result
from inspector.reasons.sentences import place_name
from inspector.storage.history import Row
from inspector.storage.options import Options
from inspector.wording.numbers import Table, count, fraction, moment, percent


def about_shift(result: Result) -> str:
    named = zip(result.shift, result.shift_details, strict=True)
    return " ".join(f"{cause.capitalize()} shift: {details}." for cause, details in named)


def about_persistent_shift(shift: persistent_shift.PersistentShift) -> str:
    return (
        f"A persistent {shift.cause} shift shows in {shift.count} of the last "
        f"{persistent_shift.RECENT} photos. In the latest: {shift.details}."
    )


def about_alarms(alarms: Alarms) -> list[str]:
    said = []
    if alarms.rejects_in_a_row:
        said.append(f"Repeated rejects: the last {alarms.rejects_in_a_row:,} parts did not pass.")
    if alarms.shift:
        said.append(about_persistent_shift(alarms.shift))
    if wear := alarms.wear:
        said.append(
            f"Good parts' scores are rising steadily, and are now {wear.level:.2f}. They will "
            f"reach the threshold of {wear.threshold:.2f} in about {_duration(wear.hours_left)}. "
            "Some good parts will be rejected sooner."
        )
    return said


def _duration(hours: float) -> str:
    if hours < 1.5:
        return count(max(1, round(60 * hours)), "minute")
    return count(round(hours), "hour") if hours < 72 else count(round(hours / 24), "day")


def about_handed_back(photos: int) -> str:
    return f"{count(photos, 'photo')} from before the product change went to the earlier product."


def about_row(row: Row) -> str:
    lines = [
        f"No. {row['id']}: {row['verdict']} by version {row['version']} at a threshold of "
        f"{row['threshold']:.3f}. {row['reason'] or ''}",
        *(f"Shift: {details}." for details in row["shift_details"]),
    ]
    if row["label"]:
        lines.append(
            f"Labelled {row['label']} by {row['labelled_by']}, {moment(row['labelled_at'])}."
        )
    return "\n".join(lines)


def about_trends(trends: Trends) -> str:
    if trends.passing is None:
        return f"Charts need {2 * trends.group} inspections; there are {trends.parts}."
    return (
        f"The latest {count(trends.parts, 'inspection')}, {trends.group} per point. The limits "
        "are the mean of the first points ± 3 standard errors. "
        f"Scores: version {trends.version}."
    )


def charts(trends: Trends) -> Table:
    rows = [("Chart", "Latest", "Centre", "Limits", "Points outside")]
    for name, chart, shown in (
        ("Yield", trends.passing, percent),
        ("Score of passes", trends.score, "{:.3f}".format),
        ("Shifted", trends.shifted, percent),
    ):
        if chart:
            limits = f"{shown(chart.low)} to {shown(chart.high)}"
            beyond = fraction(Rate(sum(chart.beyond), len(chart.values)))
            rows.append((name, shown(chart.values[-1]), shown(chart.centre), limits, beyond))
    return rows


def about_places(trends: Trends) -> str:
    if not trends.places:
        return f"Version {trends.version} has found no defects."
    place, number = Counter(place_name(x, y) for x, y in trends.places).most_common(1)[0]
    share = fraction(Rate(number, len(trends.places)))
    return f"{share} defects lie at the {place} of the aligned part."


def about_reinspection(version: int, judged: int, changed: int, without_photo: int) -> str:
    text = f"Version {version} changes the verdict on {changed:,} of {count(judged, 'photo')}."
    return text + f" {without_photo:,} more have no kept photo." * bool(without_photo)


def about_keeping(options: Options, used: int) -> str:
    which = {"rejects": "of parts that do not pass", "all": "of all parts", "none": "of no parts"}
    return (
        f"The project keeps the photos {which[options.keep]}, and uses {used / 1e6:,.0f} of "
        f"{options.kept_megabytes:,} MB for them. When that is full, it deletes the oldest. "
        "It never deletes training or holdout photos."
    )
