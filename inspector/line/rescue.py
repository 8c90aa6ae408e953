"""Saves the captures that are waiting when a station fails. They exist nowhere else."""

from collections.abc import Callable, Sequence
from pathlib import Path

from inspector import photos
from inspector.line.source import Arrival
from inspector.support import error_log
from inspector.support.errors import InspectorError

MOST_FAILURES = 2  # one photo may be the cause of one failure; after two, stop trying to record


def rescue(
    waiting: Sequence[Arrival], handle: Callable[[Arrival], object], cause: BaseException
) -> None:
    """Try to record each photo. If that fails, save it beside the log and raise an error.

    A file from a watched folder is not saved, because the next start finds it.
    """
    failed: list[Arrival] = []
    for arrival in waiting:
        try:
            if len(failed) < MOST_FAILURES:
                handle(arrival)
                continue
        except Exception as error:
            cause = cause if isinstance(cause, Exception) else error
        failed.append(arrival)
    frames = [a.capture for a in failed if a.done is None and a.capture.pixels is not None]
    if not frames:
        return
    folder = error_log.log_file().with_name("unrecorded")
    try:
        for number, capture in enumerate(frames, 1):
            assert capture.pixels is not None
            photos.write(folder / f"{Path(capture.path).stem}-{number}.png", capture.pixels)
        outcome = f"They are saved in {folder}."
    except OSError as error:
        outcome = f"They cannot be saved in {folder} either: {error.strerror}."
    raise InspectorError(
        f"{error_log.explain(cause)} Captures without a result: {len(frames)}. {outcome}"
    ) from cause
