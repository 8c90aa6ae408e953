"""Errors that a user can cause. Each carries one sentence that says what to do next."""

from collections.abc import Mapping, Sequence
from typing import Any

from inspector.reasons import ErrorCode, Reason

NO_MEMORY = (
    "allocate memory",
    "out of memory",
    "insufficient memory",
    "bad_alloc",
    "failed to allocate",
)


class InspectorError(Exception):
    """Shown to the user as it is, without a traceback."""


class PhotoError(InspectorError):
    """A file cannot be read as a photo."""

    def __init__(self, code: ErrorCode, **values: Any) -> None:
        self.reason = Reason(code, values)
        super().__init__(str(self.reason))


class UnclearLabels(InspectorError):
    """A person must say which of `labels` mean a good part. Those in `good` are known to."""

    def __init__(
        self, labels: list[str], good: Sequence[str] = (), for_training: bool = False
    ) -> None:
        if for_training:
            message = (
                "Training takes only good parts, but the folder names suggest defective ones: "
                f"{_some(labels, 20)}. Name the folders of good parts with --good; the others are "
                "left out."
            )
        elif len(labels) == 1:
            message = (
                f"{labels[0]} could mean a good part or a kind of defect. For a good part, name it "
                "with --good; for a defect, give --good alone."
            )
        else:
            message = (
                f"It is not clear which of {_some(labels, 20)} means a good part. Name it with "
                "--good, or give --good alone if none does."
            )
        super().__init__(message)
        self.labels, self.good, self.for_training = labels, good, for_training


class UnclearLabelSource(InspectorError):
    """A person must say which column of a table, or which level of folders, holds the labels."""

    def __init__(self, what: str, choices: Mapping[str, Sequence[str]]) -> None:
        self.what = what
        self.choices = {name: _some(values, 4) or "empty" for name, values in choices.items()}
        listed = " or ".join(f"{name} ({values})" for name, values in self.choices.items())
        super().__init__(
            f"It is not clear which {what} holds the labels: {listed}. Name it with --labels-in."
        )


class Cancelled(InspectorError):
    """Raised from a progress callback to stop the job that called it."""

    def __init__(self, message: str = "Cancelled.") -> None:
        super().__init__(message)


def is_out_of_memory(error: BaseException) -> bool:
    """Whether the error means a lack of memory. Libraries have their own errors for that."""
    return isinstance(error, MemoryError) or any(words in str(error).lower() for words in NO_MEMORY)


def _some(names: Sequence[str], most: int) -> str:
    return ", ".join([*names[:most], *["…"] * (len(names) > most)])
