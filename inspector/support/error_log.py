"""Turns any error into a sentence for the user, and keeps the unexpected ones in a rotating log."""

import logging
import os
from contextlib import closing, suppress
from logging.handlers import RotatingFileHandler
from pathlib import Path

import platformdirs

from inspector.reasons import Reason
from inspector.support.errors import InspectorError, PhotoError, is_out_of_memory

FOLDER_VARIABLE = "INSPECTOR_LOGS"
LOG_BYTES, OLD_LOGS = 1_000_000, 3


def log_file() -> Path:
    usual = platformdirs.user_log_path("anomaly-inspector", appauthor=False)
    return Path(os.environ.get(FOLDER_VARIABLE) or usual, "inspector.log")


def explain(error: BaseException) -> str:
    if isinstance(error, InspectorError):
        return str(error)
    where = f"The details are in {log_file()}" if _record(error) else "No log could be written."
    if is_out_of_memory(error):
        return f"The PC ran out of memory; close other programs or choose less detail. {where}"
    return f"Something unexpected went wrong ({type(error).__name__}: {str(error)[:200]}). {where}"


def reason_for(error: Exception) -> Reason:
    """Return the reason for the `error` verdict that this exception causes."""
    if isinstance(error, PhotoError):
        return error.reason
    if is_out_of_memory(error):
        return Reason("out_of_memory")
    return Reason.of("unexpected", details=explain(error))


def _record(error: BaseException) -> bool:
    """Log the error; return whether that worked. Processes share the file, so close it at once."""
    with suppress(OSError):
        log_file().parent.mkdir(parents=True, exist_ok=True)
        handler = RotatingFileHandler(
            log_file(), "a", LOG_BYTES, OLD_LOGS, "utf-8", errors="backslashreplace"
        )
        with closing(handler):
            handler.setFormatter(logging.Formatter("%(asctime)s process %(process)d: %(message)s"))
            details = type(error), error, error.__traceback__
            handler.handle(logging.makeLogRecord({"msg": "unexpected error", "exc_info": details}))
        return True
    return False
