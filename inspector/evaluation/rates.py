"""Confidence bounds for error rates, and what the rates mean on a production line."""

import math
from dataclasses import dataclass

RISK = 0.05  # that a true rate lies outside what is stated
PARTS = 10_000  # on the line, that a projection speaks of


@dataclass(frozen=True)
class Rate:
    count: int
    among: int

    @property
    def share(self) -> float | None:
        return self.count / self.among if self.among else None

    @property
    def interval(self) -> tuple[float, float]:
        """The exact (Clopper-Pearson) two-sided 95% interval."""
        others = Rate(self.among - self.count, self.among)
        return 1 - others.at_most(RISK / 2), self.at_most(RISK / 2)

    def at_most(self, risk: float = RISK) -> float:
        """Return the exact one-sided upper confidence bound of the rate."""
        from scipy.special import betaincinv  # slow to load, and inspecting never needs it

        if self.count == self.among:
            return 1.0
        return float(betaincinv(self.count + 1, self.among - self.count, 1 - risk))


def needed_to_show(share: float) -> int:
    """Return how many photos, with no error among them, show a rate under `share`."""
    return math.ceil(math.log(RISK) / math.log1p(-share))


@dataclass(frozen=True)
class Projection:
    """Expected counts among `PARTS` parts. Each `most_*` is the upper end of the 95% interval."""

    defect_rate: float
    defective: float
    escapes: float
    most_escapes: float
    false_rejects: float
    most_false_rejects: float
    precision: float | None  # the share of rejects that really are defective


def project(false_rejects: Rate, escapes: Rate, defect_rate: float) -> Projection | None:
    if false_rejects.share is None or escapes.share is None:
        return None
    defective, good = PARTS * defect_rate, PARTS * (1 - defect_rate)
    caught, scrapped = defective * (1 - escapes.share), good * false_rejects.share
    return Projection(
        defect_rate=defect_rate,
        defective=defective,
        escapes=defective - caught,
        most_escapes=defective * escapes.interval[1],
        false_rejects=scrapped,
        most_false_rejects=good * false_rejects.interval[1],
        precision=caught / (caught + scrapped) if caught + scrapped else None,
    )
