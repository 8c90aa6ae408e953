"""A station's inputs and outputs. These settings belong to the PC, not to a project."""

import os
import re
import socket
from dataclasses import dataclass, field
from urllib.parse import SplitResult, urlsplit

from inspector.support.errors import InspectorError

PASSWORD_VARIABLE = "INSPECTOR_MQTT_PASSWORD"
PORTS = {"mqtt": 1883, "mqtts": 8883}
LOOPBACK = "127.0.0.1"


@dataclass(frozen=True)
class Broker:
    url: str  # mqtt://[USER@]HOST[:PORT][/TOPIC], or mqtts:// for TLS
    password: str = field(default_factory=lambda: os.environ.get(PASSWORD_VARIABLE, ""), repr=False)
    ca_file: str = ""  # the certificate to trust, in place of the system's

    def __post_init__(self) -> None:
        try:
            valid = self.parts.scheme in PORTS and self.parts.hostname and self.port
        except ValueError:
            valid = False
        if not valid or re.search("[+#?]", self.url):
            raise InspectorError("Give the broker as mqtt://HOST or mqtts://USER@HOST:PORT/TOPIC.")
        if self.parts.password is not None:
            raise InspectorError(f"Give the password in {PASSWORD_VARIABLE}, not in the address.")
        if self.ca_file and self.parts.scheme != "mqtts":
            raise InspectorError("A certificate needs an address that starts with mqtts://.")

    @property
    def parts(self) -> SplitResult:
        return urlsplit(self.url)

    @property
    def port(self) -> int:
        return self.parts.port or PORTS[self.parts.scheme]


@dataclass(frozen=True)
class LineSettings:
    folder: str | None = None
    camera: str | None = None  # a number, the address of a stream, or a video file
    station: str = field(default_factory=socket.gethostname)
    lot_pattern: str = ""  # a regular expression on the file's name; its group is the lot
    deadline: float = 10.0  # seconds that a file may stay incomplete and unchanged
    skip_existing: bool = False  # skip the photos that are in the folder at the start
    after: str | None = None  # a project that watched the folder before; its photos are done
    at_rest: bool = True  # capture whenever a part stops moving
    camera_delay: float | None = None  # seconds until a frame reaches the PC; None for the usual
    collect: str | None = None  # a batch that captures go into, in place of being judged
    mqtt: Broker | None = None
    modbus: str | None = None  # PORT or HOST:PORT
    hold: float = 5.0  # seconds that a verdict stays in its Modbus register

    def __post_init__(self) -> None:
        if bool(self.folder) == bool(self.camera):
            raise InspectorError("A station needs either a folder or a camera.")
        if self.collect is not None and not (self.camera and self.collect.strip()):
            raise InspectorError("Collecting training photos needs a camera and a batch name.")
        if not self.station.strip() or re.search(r"[/+#\x00-\x1f]", self.station):
            raise InspectorError("A station needs a name without /, + or #.")
        if not (0 < self.deadline < 1e6 and 0 < self.hold < 1e6):
            raise InspectorError("The deadline and the hold time must be above 0 seconds.")
        if not 0 <= (self.camera_delay or 0) <= 60:
            raise InspectorError("The camera's delay must be from 0 to 60 seconds.")
        if re.fullmatch("'.*'", self.lot_pattern):  # cmd.exe passes single quotes on
            raise InspectorError(
                f"The lot pattern {self.lot_pattern} has single quotes around it, and would match "
                "no name. On the command line, use double quotes."
            )
        try:
            re.compile(self.lot_pattern)
        except re.error as error:
            raise InspectorError(
                f"The lot pattern is not a regular expression: {error}."
            ) from error
        if self.modbus and not 0 < self.modbus_address[1] < 65536:
            raise InspectorError(f"Modbus listens on PORT or HOST:PORT, not on {self.modbus}.")

    @property
    def modbus_address(self) -> tuple[str, int]:
        host, _, port = (self.modbus or "").rpartition(":")
        return host.strip("[]") or LOOPBACK, int(port) if port.isdecimal() else 0

    def lot_in(self, path: str) -> str | None:
        found = re.search(self.lot_pattern, os.path.basename(path)) if self.lot_pattern else None
        return found[1 if found.re.groups else 0] if found else None
