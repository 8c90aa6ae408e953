"""Errors that a user can cause. Each carries one sentence that says what to do next."""


class InspectorError(Exception):
    """Shown to the user as it is, without a traceback."""


class PhotoError(InspectorError):
    """A file cannot be read as a photo."""


class Cancelled(InspectorError):
    """Raised from a progress callback to stop the job that called it."""

    def __init__(self, message: str = "Cancelled.") -> None:
        super().__init__(message)
