"""Why a photo did not pass, or how its conditions have shifted: a code with values."""

from dataclasses import dataclass, field
from typing import Any, Literal

from inspector.reasons import sentences

DefectCode = Literal["local_defect", "widespread_defect", "discoloured"]
RecaptureCode = Literal[
    "other_shape",
    "too_small",
    "white",
    "black",
    "blank",
    "no_part",
    "overexposed",
    "too_dark",
    "part_count",
    "outside_frame",
    "second_part",
    "blurred",
    "no_light_reference",
    "frozen_camera",
]
ErrorCode = Literal[
    "cannot_open",
    "empty_file",
    "not_a_photo",
    "damaged_file",
    "unsupported_format",
    "too_large",
    "unfinished_file",
    "file_gone",
    "out_of_memory",
    "no_frame",
    "station_behind",
    "other_product",
    "unexpected",
]
ShiftCode = Literal["lighting_shift", "background_shift", "position_shift", "focus_shift"]
Code = DefectCode | RecaptureCode | ErrorCode | ShiftCode


@dataclass(frozen=True)
class Reason:
    """`str` gives its sentence. The value `case` tells apart several causes under one code."""

    code: Code
    values: dict[str, Any] = field(default_factory=dict)  # plain values, as JSON can hold them

    @classmethod
    def of(cls, code: Code, **values: Any) -> "Reason":
        return cls(code, values)

    def __str__(self) -> str:
        return sentences.sentence(self.code, self.values)
