"""The choices that shape a training. The defaults serve every product."""

from dataclasses import dataclass, field, replace
from typing import Any

from inspector.settings.models import MODELS, OPTIONS, STANDARD
from inspector.support.errors import InspectorError

DETAILS = (1, 2, 3)
FEWEST_PHOTOS = 8  # five to learn from, and three to set the first threshold
CELLS = 400  # that a part is divided into, at the usual detail
PIXELS_PER_CELL = 7  # along a side, as the pixel models see it


@dataclass(frozen=True)
class Settings:
    model: str = STANDARD
    detail: int = 1  # how many times finer than usual the part is looked at, along each side
    whole_frame: bool = False  # inspect everything in view, without looking for a background
    effort: float = 1.0  # a factor on the length of the training
    seed: int = 0
    options: dict[str, Any] = field(default_factory=dict)  # the model's; the rest get defaults

    def __post_init__(self) -> None:
        if self.model not in MODELS:
            raise InspectorError(f"There is no model {self.model!r}; choose {', '.join(MODELS)}.")
        if self.detail not in DETAILS:
            raise InspectorError(f"The detail must be from {DETAILS[0]} to {DETAILS[-1]}.")
        if not 0.1 <= self.effort <= 10:
            raise InspectorError("The effort must be from 0.1 to 10.")
        if not 0 <= self.seed < 2**32:
            raise InspectorError(f"The seed must be from 0 to {2**32 - 1}.")
        # Written out, so that a version's record does not change when a default does.
        object.__setattr__(self, "options", MODELS[self.model] | self.options)
        for name, value in self.options.items():
            self._check(name, value)

    def __getitem__(self, option: str) -> Any:
        return self.options[option]

    def changed(self, model: str | None = None, **options: Any) -> "Settings":
        """Return a copy with these changes. Another model starts from its own default options."""
        kept = self.options if model in (None, self.model) else {}
        return replace(self, model=model or self.model, options=kept | options)

    def _check(self, name: str, value: Any) -> None:
        if name not in MODELS[self.model]:
            takes = ", ".join(MODELS[self.model]).replace("_", " ")
            raise InspectorError(
                f"The {self.model} model has no {name.replace('_', ' ')} option, only: {takes}."
            )
        option = OPTIONS[name]
        if name == "code" and isinstance(value, int):
            self._refuse_copying(value)
        if option.choices and value not in option.choices:
            raise InspectorError(f"The {name} is one of {', '.join(option.choices)}.")
        fits = type(value) in ((int, float) if option.kind is float else (option.kind,))
        if not fits or (option.high and not option.low <= value <= option.high):
            allowed = f"from {option.low:g} to {option.high:g}" if option.high else "on or off"
            raise InspectorError(f"The {name.replace('_', ' ')} must be {allowed}.")

    def _refuse_copying(self, code: int) -> None:
        pixels = CELLS * (self.detail * PIXELS_PER_CELL) ** 2
        if code >= pixels and not (self.options.get("strength") or self.options.get("dropout")):
            raise InspectorError(
                f"A code of {code:,} is as long as the input of about {pixels:,} pixels. With no "
                "noise or penalty the model could simply copy each photo, defects included, and "
                "would pass them all; choose a shorter code."
            )
