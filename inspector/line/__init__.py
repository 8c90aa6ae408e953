"""A station on the line: photos come in by themselves, and results go out to other machines."""

from inspector.line.settings import Broker, LineSettings
from inspector.line.station import Station, Status

__all__ = ["Broker", "LineSettings", "Station", "Status"]
