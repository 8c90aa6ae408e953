"""Sentences and tables that compare models and describe their codes."""

from collections import Counter
from collections.abc import Sequence

from inspector.evaluation.codes import CodeLength, DefectClassifier, EncodedPhoto, Groups
from inspector.evaluation.comparison import Ranked
from inspector.wording.numbers import Table, count, fraction, percent

RANKING = (
    "Escapes and false rejects are at the threshold that rejects at most 5% of the holdout's good "
    "photos. The shifts are simulated. On a small holdout, 1 or 2 points of AUROC may be chance."
)


def ranking(ranked: Sequence[Ranked]) -> Table:
    headings = (
        "Model",
        "Version",
        "AUROC",
        "Escapes",
        "Rejects under shift",
        "Per photo",
        "Training",
    )
    return [headings] + [
        (
            entry.version.settings.model,
            str(entry.version.number),
            percent(entry.auroc),
            fraction(entry.escapes),
            fraction(entry.false_rejects_under_shift),
            f"{entry.ms:.0f} ms",
            f"{entry.version.seconds:.0f} s",
        )
        for entry in ranked
    ]


def code_lengths(points: Sequence[CodeLength]) -> Table:
    return [("Code", "Squared error", "Variance kept", "Holdout AUROC")] + [
        (str(p.length), f"{p.error:.2g}", percent(p.kept_variance), percent(p.auroc))
        for p in points
    ]


def about_group(members: Sequence[EncodedPhoto]) -> str:
    labels = Counter(photo.label or "unlabelled" for photo in members).most_common()
    return f"{count(len(members), 'photo')}: {', '.join(f'{n} {label}' for label, n in labels)}"


def about_groups(groups: Groups) -> str:
    text = f"The rejected photos form {count(len(groups.members), 'group')}."
    if groups.purity is None:
        return f"{text} None has a label, so their agreement is unknown."
    return (
        f"{text} Agreement: {percent(groups.purity, 0)} of the labelled photos have the most "
        "common label of their group."
    )


def about_head(head: DefectClassifier) -> str:
    text = (
        f"Cross-validated on {count(head.on_codes.among, 'labelled defect')} of {len(head.kinds)} "
        f"kinds, the kind is right in {percent(head.on_codes.share, 0)} from the code, in "
        f"{percent(head.on_pixels.share, 0)} from raw pixels, and in "
        f"{percent(head.chance, 0)} by guessing."
    )
    if head.beats_chance:
        return text
    return f"{text} That is not clearly better than chance, so no kinds are suggested."
