"""How counts, shares and times are written."""

from collections.abc import Mapping, Sequence

from inspector.evaluation.rates import Rate

Table = Sequence[Sequence[str]]  # the headings come first


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"


def percent(share: float | None, decimals: int = 1) -> str:
    """Write a share as a percentage. Only exactly 0 and 1 become 0% and 100%."""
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


def yield_of(verdicts: Mapping[str, int]) -> str:
    """Return the percentage of all photos that passed."""
    return percent(Rate(verdicts.get("pass", 0), sum(verdicts.values())).share)
