"""The choices that shape a training. The defaults serve every product."""

from dataclasses import dataclass

from inspector.errors import InspectorError

MODELS = ("standard",)
DETAILS = (1, 2, 3)
FEWEST_PHOTOS = 8  # five to learn from, and three to set the first threshold


@dataclass(frozen=True)
class Settings:
    model: str = MODELS[0]
    detail: int = 1  # how many times finer than usual the part is looked at, along each side
    whole_frame: bool = False  # inspect everything in view, without looking for a background
    effort: float = 1.0  # a factor on the length of the training
    seed: int = 0

    def __post_init__(self) -> None:
        if self.model not in MODELS:
            raise InspectorError(f"There is no model {self.model!r}; choose {', '.join(MODELS)}.")
        if self.detail not in DETAILS:
            raise InspectorError(f"The detail must be from {DETAILS[0]} to {DETAILS[-1]}.")
        if not 0.1 <= self.effort <= 10:
            raise InspectorError("The effort must be from 0.1 to 10.")
        if not 0 <= self.seed < 2**32:
            raise InspectorError(f"The seed must be from 0 to {2**32 - 1}.")
