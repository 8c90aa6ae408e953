"""Errors that a user can cause. Each carries one sentence that says what to do next."""


class InspectorError(Exception):
    """Shown to the user as it is, without a traceback."""


class PhotoError(InspectorError):
    """A file cannot be read as a photo."""


class UnclearLabels(InspectorError):
    """A person must say which of `labels` mean a good part."""

    def __init__(self, labels: list[str]) -> None:
        super().__init__(
            f"It is not clear which of {', '.join(labels)} means a good part; name it with --good."
        )
        self.labels = labels


class Cancelled(InspectorError):
    """Raised from a progress callback to stop the job that called it."""

    def __init__(self, message: str = "Cancelled.") -> None:
        super().__init__(message)
