"""A station on the line: it takes in photos automatically and sends results to other machines."""

from inspector.line.settings import Broker, LineSettings
from inspector.line.station import Station, Status

__all__ = ["Broker", "LineSettings", "Station", "Status"]
