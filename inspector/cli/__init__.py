"""The `inspector` command."""

import io
import os
import sys
from collections.abc import Sequence

from inspector.cli.arguments import parse
from inspector.support.errors import InspectorError


def main(words: Sequence[str] | None = None) -> int:
    """Run a command. Return 0 if all work was done, or 1 if not. Wrong usage exits with 2."""
    options = parse(sys.argv[1:] if words is None else words)
    if isinstance(sys.stdout, io.TextIOWrapper):
        at_once = options.command != "history"  # another program may be waiting for a verdict
        sys.stdout.reconfigure(errors="backslashreplace", line_buffering=at_once)
    try:
        from inspector.cli import commands  # after parsing, so that --help is quick

        complete = commands.BY_NAME[options.command](options)
        sys.stdout.flush()
        return 0 if complete else 1
    except InspectorError as error:
        print(error, file=sys.stderr)
    except BrokenPipeError:  # the reader has closed the pipe, as with `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        print(f"{error.filename or 'A file'} cannot be written: {error.strerror}.", file=sys.stderr)
    except KeyboardInterrupt:
        print("Cancelled.", file=sys.stderr)
    except Exception as error:
        from inspector.support import error_log

        print(error_log.explain(error), file=sys.stderr)
    return 1
