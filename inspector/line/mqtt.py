"""Sends results and status to a broker. A result waits in the project until the broker has it."""

import hashlib
import json
import os
import queue
import ssl
import sys
import threading
import time
from typing import Any
from urllib.parse import unquote

from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion

from inspector.errors import InspectorError
from inspector.line.settings import Broker
from inspector.project import Project

USUAL_TOPIC = "inspector"
KEEPALIVE, STATUS_EVERY, SETTLE_EVERY, FAREWELL = 10, 10.0, 0.5, 2.0  # seconds
MOST_UNANSWERED = 50  # messages


class Publisher:
    def __init__(self, project: Project, broker: Broker, station: str) -> None:
        self._project, self._broker, self._station = project, broker, station
        self._topic = f"{unquote(broker.parts.path).strip('/') or USUAL_TOPIC}/{station}"
        self._about = {"station": station, "product": project.folder.name}
        self.fault: str | None = "Connecting to the MQTT broker."
        self.unsent = project.count_unsent(station)
        self._status: dict[str, Any] = {}
        self._status_due = 0.0
        self._answers = queue.SimpleQueue[int]()
        self._wake, self._stopped = threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._send_on, daemon=True)

        mark = hashlib.sha256(os.fsencode(f"{project.folder}{station}")).hexdigest()[:12]
        self._client = client = Client(CallbackAPIVersion.VERSION2, f"inspector-{mark}")
        if user := broker.parts.username:
            client.username_pw_set(unquote(user), broker.password or None)
        if broker.parts.scheme == "mqtts":
            try:
                client.tls_set_context(ssl.create_default_context(cafile=broker.ca_file or None))
            except OSError as error:
                raise InspectorError(
                    f"{broker.ca_file} is no certificate that can be read."
                ) from error
        self._offline = json.dumps(self._about | {"online": False, "ready": False})
        client.will_set(f"{self._topic}/status", self._offline, qos=1, retain=True)
        client.reconnect_delay_set(1, 4)
        client.max_inflight_messages_set(MOST_UNANSWERED + 10)
        client.on_connect, client.on_publish = self._on_connect, self._on_publish
        client.on_connect_fail = lambda *_: self._fail(f"cannot be reached ({sys.exception()})")
        client.on_disconnect = self._on_disconnect

    def start(self) -> None:
        self._client.connect_async(self._broker.parts.hostname or "", self._broker.port, KEEPALIVE)
        self._client.loop_start()
        self._thread.start()

    def stop(self) -> None:
        self._stopped.set()
        self._wake.set()
        self._thread.join(2 * FAREWELL)
        if self._client.is_connected():
            self._client.publish(f"{self._topic}/status", self._offline, qos=1, retain=True)
        self._client.disconnect()
        self._client.loop_stop()

    def posted(self) -> None:
        """A result has been put in the project's outbox."""
        self._wake.set()

    def show_status(self, status: dict[str, Any]) -> None:
        self._status, self._status_due = status, 0.0
        self._wake.set()

    def _fail(self, how: str) -> None:
        self.fault = f"The MQTT broker {how}; results wait on disk."

    def _on_connect(self, _: Client, __: Any, ___: Any, reason: Any, ____: Any) -> None:
        if reason.is_failure:
            self._fail(f"refuses us ({reason})")
        else:
            self.fault, self._status_due = None, 0.0
            self._wake.set()

    def _on_disconnect(self, *_: Any) -> None:
        if self.fault is None:
            self._fail("has gone")

    def _on_publish(self, _: Client, __: Any, message: int, *___: Any) -> None:
        self._answers.put(message)
        self._wake.set()

    def _send_on(self) -> None:
        unanswered: dict[int, int] = {}  # the inspection, by the number of its message
        answered, last, settled, until = list[int](), 0, 0.0, float("inf")
        while True:
            self._wake.wait(SETTLE_EVERY)
            self._wake.clear()
            now, connected = time.monotonic(), self._client.is_connected()
            until = min(until, now + FAREWELL) if self._stopped.is_set() else until
            while not self._answers.empty():
                answered += filter(None, [unanswered.pop(self._answers.get(), None)])
            try:
                if connected:
                    room = MOST_UNANSWERED - len(unanswered)
                    for row in self._project.unsent(self._station, last, room):
                        message = self._publish("result", row, retain=False)
                        unanswered[message] = last = row["id"]
                    if self._status and now >= self._status_due:
                        self._status_due = now + STATUS_EVERY
                        self._publish("status", {"online": True} | self._status, retain=True)
                leaving = self._stopped.is_set() and (
                    not unanswered or not connected or now > until
                )
                if leaving or now - settled > SETTLE_EVERY:
                    self._project.mark_sent(answered)
                    answered, settled = [], now
                    self.unsent = self._project.count_unsent(self._station)
            except InspectorError as error:
                self.fault, leaving = str(error), self._stopped.is_set()
            if leaving:
                return

    def _publish(self, kind: str, values: dict[str, Any], retain: bool) -> int:
        payload = json.dumps(values | self._about)
        return self._client.publish(f"{self._topic}/{kind}", payload, qos=1, retain=retain).mid
