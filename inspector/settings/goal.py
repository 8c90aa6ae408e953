"""What a threshold is chosen for."""

from dataclasses import dataclass
from typing import Literal, get_args

from inspector.support.errors import InspectorError

USUAL_DEFECT_RATE = 0.01  # of the parts on a line, until a person gives the real one

GoalKind = Literal["balanced", "false_rejects", "escapes", "f1", "cost"]


@dataclass(frozen=True)
class Goal:
    """What a threshold is chosen for. Unlike the threshold, it carries over to the next version."""

    kind: GoalKind = "balanced"
    # For false_rejects and escapes, the largest fraction. For cost, the number of false rejects
    # that cost as much as one escape.
    value: float = 0.0
    defect_rate: float = USUAL_DEFECT_RATE  # only the cost depends on it

    def __post_init__(self) -> None:
        if self.kind not in (kinds := get_args(GoalKind)):
            raise InspectorError(f"There is no goal {self.kind!r}; choose {', '.join(kinds)}.")
        if self.kind == "cost" and not 0 < self.value < 1e9:
            raise InspectorError(f"The cost of an escape must be above 0, not {self.value}.")
        if self.kind != "cost" and not 0 <= self.value <= 1:
            raise InspectorError(
                f"A goal is a fraction from 0 to 1, such as 0.02, not {self.value}."
            )
        check_defect_rate(self.defect_rate)

    def __str__(self) -> str:
        return {
            "balanced": "weighing both errors alike",
            "false_rejects": f"at most {100 * self.value:g}% false rejects",
            "escapes": f"at most {100 * self.value:g}% escapes",
            "f1": "best F1",
            "cost": f"least cost, with an escape as {self.value:g} false rejects and "
            f"{100 * self.defect_rate:g}% defective",
        }[self.kind]


def check_defect_rate(rate: float) -> None:
    if not 0 < rate < 1:
        raise InspectorError(f"A defect rate lies between 0 and 1, such as 0.01, not at {rate}.")
