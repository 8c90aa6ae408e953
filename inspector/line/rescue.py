"""Saves the captures that are waiting when a station fails. They exist nowhere else."""

from collections.abc import Callable, Sequence
from pathlib import Path

from inspector import faults, photos
from inspector.errors import InspectorError
from inspector.line.source import Arrival

MOST_FAILURES = 2  # one may be the fault of its photo; after that, the project is not tried again


def rescue(
    waiting: Sequence[Arrival], handle: Callable[[Arrival], object], cause: BaseException
) -> None:
    """Record each photo after all, or else save it beside the log and raise an error that says so.

    A watched file needs neither, because the next start finds it.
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
    frames = [a.shot for a in failed if a.done is None and a.shot.pixels is not None]
    if not frames:
        return
    folder = faults.log_file().with_name("unrecorded")
    try:
        for number, shot in enumerate(frames, 1):
            assert shot.pixels is not None
            photos.write(folder / f"{Path(shot.path).stem}-{number}.png", shot.pixels)
        outcome = f"They are saved in {folder}."
    except OSError as error:
        outcome = f"They cannot be saved in {folder} either: {error.strerror}."
    raise InspectorError(
        f"{faults.explain(cause)} Captures without a result: {len(frames)}. {outcome}"
    ) from cause
