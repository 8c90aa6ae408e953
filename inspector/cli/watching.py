"""The commands that run a station."""

import signal
import sys
import threading
from argparse import Namespace
from dataclasses import fields

from inspector import wording
from inspector.cli.console import print_json, result_line, say
from inspector.line import Broker, LineSettings, Station, Status
from inspector.project import Project, create_or_roll_back


def watch(options: Namespace) -> bool:
    return _run(Project(options.project), options)


def camera(options: Namespace) -> bool:
    if options.collect is None:
        return _run(Project(options.project), options)
    with create_or_roll_back(options.project) as project:
        return _run(project, options)


def _run(project: Project, options: Namespace) -> bool:
    given = {
        f.name: v for f in fields(LineSettings) if (v := getattr(options, f.name, None)) is not None
    }
    if options.mqtt:
        given["mqtt"] = Broker(options.mqtt, ca_file=options.mqtt_ca or "")
    station, complete = Station(project, LineSettings(**given), options.lot), True
    for ending in (signal.SIGINT, signal.SIGTERM):
        signal.signal(ending, lambda *_: station.stop())
    if options.keys or not station.settings.at_rest:
        threading.Thread(target=_follow_keys, args=[station], daemon=True).start()
    said: list[str] = []

    def tell(status: Status) -> None:
        nonlocal said
        # Print an alarm only when it is of a new kind, not when its numbers change.
        messages = {"".join(filter(str.isalpha, m[:24])): m for m in status.messages or ["Ready."]}
        for message in (messages[kind] for kind in messages if kind not in said):
            say(message)
        said = list(messages)

    for result in station.run(tell):
        print_json(result.row()) if options.json else print(result_line(result))
        complete &= result.verdict != "error"
    if station.settings.collect is not None:
        say(f"Added {wording.count(station.collected, 'photo')} to the batch {options.collect}.")
    if station.handed_back:
        say(wording.about_handed_back(station.handed_back))
    if station.unsent:
        say(f"{wording.count(station.unsent, 'result')} will go to the broker at the next start.")
    return complete


def _follow_keys(station: Station) -> None:
    """Read lot numbers from the keyboard or a scanner. Enter alone captures a photo."""
    # Unbuffered, because a thread that waits on the buffered input would block Python's exit.
    with open(sys.stdin.fileno(), "rb", buffering=0, closefd=False) as keys:
        for typed in keys:
            if lot := typed.decode(errors="replace").strip():
                station.set_lot(lot)
                say(f"Lot {lot}")
            else:
                station.capture()
