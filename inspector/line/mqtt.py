"""Sends results and status to a broker. A result waits in the project until the broker has it."""

import hashlib
import json
import math
import os
import queue
import ssl
import sys
import threading
import time
from collections.abc import Callable
from typing import Any
from urllib.parse import unquote

from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion, MQTTProtocolVersion

from inspector.line.settings import Broker
from inspector.project.station_records import StationRecords
from inspector.support.errors import InspectorError

USUAL_TOPIC = "inspector"
KEEPALIVE, STATUS_EVERY, SETTLE_EVERY, FAREWELL = 10, 10.0, 0.5, 2.0  # seconds
AFTER_DENIAL = 3.0  # seconds, until the results that the broker has denied are sent again
MOST_UNANSWERED = 50  # messages


class Publisher:
    def __init__(
        self,
        records: StationRecords,
        broker: Broker,
        station: str,
        status: Callable[[], dict[str, Any]],
    ) -> None:
        """Set up the client. Its own thread calls `status`, so that works even if judging hangs."""
        self._records, self._broker, self._station, self._status = records, broker, station, status
        self._topic = f"{unquote(broker.parts.path).strip('/') or USUAL_TOPIC}/{station}"
        self._about = {"station": station, "product": records.folder.name}
        self._offline = json.dumps(self._about | {"online": False, "ready": False})
        self._fault: str | None = "Connecting to the MQTT broker."
        self._denied: dict[str, str] = {}  # the broker's reason, for result and for status
        self.unsent = records.count_unsent(station)
        self._status_sent: dict[str, Any] = {}
        self._status_due, self._room, self._needs_old_protocol = 0.0, MOST_UNANSWERED, False
        self._answers = queue.SimpleQueue[tuple[int, str | None]]()  # with the reason for a denial
        self._wake, self._stopped = threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._send_on, daemon=True)
        # Only MQTT 5 says when the broker denies a message. 3.1.1 acknowledges it and drops it.
        self._client = self._new_client(MQTTProtocolVersion.MQTTv5)

    @property
    def fault(self) -> str | None:
        denials = (
            f"The MQTT broker denies {self._topic}/{kind} ({reason}); check its access list."
            + " Results wait on disk." * (kind == "result")
            for kind, reason in sorted(dict(self._denied).items())
        )
        return " ".join(filter(None, [*denials, self._fault])) or None

    def start(self) -> None:
        self._connect()
        self._thread.start()

    def stop(self) -> None:
        self._stopped.set()
        self._wake.set()
        self._thread.join(2 * FAREWELL)
        if self._client.is_connected():
            self._client.publish(f"{self._topic}/status", self._offline, qos=1, retain=True)
        self._disconnect()

    def wake(self) -> None:
        """Wake the sending thread, because there is a new result or a new status."""
        self._wake.set()

    def _new_client(self, protocol: MQTTProtocolVersion) -> Client:
        broker, name = self._broker, os.fsencode(f"{self._records.folder}{self._station}")
        mark = hashlib.sha256(name).hexdigest()[:12]
        client = Client(CallbackAPIVersion.VERSION2, f"inspector-{mark}", protocol=protocol)
        if user := broker.parts.username:
            client.username_pw_set(unquote(user), broker.password or None)
        if broker.parts.scheme == "mqtts":
            client.tls_set_context(_tls(broker.ca_file))
        client.will_set(f"{self._topic}/status", self._offline, qos=1, retain=True)
        client.reconnect_delay_set(1, 4)
        client.max_inflight_messages_set(MOST_UNANSWERED + 10)
        client.on_connect, client.on_publish = self._on_connect, self._on_publish
        client.on_connect_fail, client.on_disconnect = self._on_connect_fail, self._on_disconnect
        return client

    def _connect(self) -> None:
        self._client.connect_async(self._broker.parts.hostname or "", self._broker.port, KEEPALIVE)
        self._client.loop_start()

    def _disconnect(self) -> None:
        self._client.disconnect()
        self._client.loop_stop()

    def _fail(self, how: str) -> None:
        self._fault = f"The MQTT broker {how}; results wait on disk."

    def _on_connect(self, client: Client, _: Any, __: Any, reason: Any, properties: Any) -> None:
        if (
            reason == "Unsupported protocol version"
            and client.protocol == MQTTProtocolVersion.MQTTv5
        ):
            self._needs_old_protocol = True
        elif reason.is_failure:
            self._fail(f"refuses the connection ({reason})")
        else:
            taken = getattr(properties, "ReceiveMaximum", MOST_UNANSWERED)
            self._room = max(1, min(MOST_UNANSWERED, taken - 2))  # leave room for the status
            self._fault, self._status_due = None, 0.0
        self._wake.set()

    def _on_connect_fail(self, *_: Any) -> None:
        if isinstance(error := sys.exception(), ssl.SSLCertVerificationError):
            self._fail(
                f"has a certificate that is not trusted ({error.verify_message}). Give the "
                "certificate of the authority that signed it, and the host name that it states"
            )
        else:
            self._fail(f"cannot be reached ({error})")

    def _on_disconnect(self, *_: Any) -> None:
        if self._fault is None and not self._denied:  # some brokers disconnect after a denial
            self._fail("has disconnected")

    def _on_publish(self, _: Client, __: Any, message: int, reason: Any, ___: Any) -> None:
        self._answers.put((message, str(reason) if reason.is_failure else None))
        self._wake.set()

    def _send_on(self) -> None:
        unanswered: dict[int, int] = {}  # the inspection, by the number of its message
        taken, last, settled, until = list[int](), 0, 0.0, math.inf
        again: float | None = None  # when to start again with the oldest result
        while True:
            self._wake.wait(SETTLE_EVERY)
            self._wake.clear()
            if self._needs_old_protocol:
                self._disconnect()
                self._client = self._new_client(MQTTProtocolVersion.MQTTv311)
                self._needs_old_protocol = False
                self._connect()
            now, connected = time.perf_counter(), self._client.is_connected()
            until = min(until, now + FAREWELL) if self._stopped.is_set() else until
            while not self._answers.empty():
                message, denial = self._answers.get()
                inspection = unanswered.pop(message, None)
                if denial:
                    self._denied["result" if inspection else "status"] = denial
                    again = now + AFTER_DENIAL if inspection else again
                elif not (inspection and again):
                    self._denied.pop("result" if inspection else "status", None)
                if inspection and not denial:
                    taken.append(inspection)
            try:
                if again and now > again and not unanswered and not taken:
                    again, last = None, 0
                if connected:
                    self._send_status(now)
                    at_once = 1 if "result" in self._denied else self._room
                    room = 0 if again else max(0, at_once - len(unanswered))
                    for row in self._records.unsent(self._station, last, room):
                        message = self._publish("result", row, retain=False)
                        unanswered[message] = last = row["id"]
                leaving = self._stopped.is_set() and (
                    not unanswered or not connected or now > until
                )
                if leaving or now - settled > SETTLE_EVERY:
                    self._records.mark_sent(taken)
                    taken, settled = [], now
                    self.unsent = self._records.count_unsent(self._station)
            except InspectorError as error:
                self._fault, leaving = str(error), self._stopped.is_set()
            if leaving:
                return

    def _send_status(self, now: float) -> None:
        if (status := self._status()) != self._status_sent or now >= self._status_due:
            self._status_sent, self._status_due = status, now + STATUS_EVERY
            self._publish("status", {"online": True} | status, retain=True)

    def _publish(self, kind: str, values: dict[str, Any], retain: bool) -> int:
        payload = json.dumps(values | self._about)
        return self._client.publish(f"{self._topic}/{kind}", payload, qos=1, retain=retain).mid


def _tls(ca_file: str) -> ssl.SSLContext:
    try:
        context = ssl.create_default_context(cafile=ca_file or None)
    except OSError as error:
        raise InspectorError(f"{ca_file} is not a certificate that can be read.") from error
    # From Python 3.13, certificates need extensions that a plant's own authority usually lacks.
    # The signatures, the dates and the host name are still checked.
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT
    return context
