"""A broker and a subscriber on loopback, for the tests and the benchmark of the line."""

import getpass
import json
import os
import shutil
import signal
import socket
import subprocess
import time

from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion

HOST = "127.0.0.1"


def program(name):
    return shutil.which(name, path=os.pathsep.join([os.environ["PATH"], "/usr/sbin"]))


def free_port():
    with socket.create_server((HOST, 0)) as probe:
        return probe.getsockname()[1]


def until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it did not happen"
        time.sleep(0.01)
    return value


class Mosquitto:
    """It keeps its subscribers' messages over a restart."""

    def __init__(self, folder, *lines):
        folder.mkdir(exist_ok=True)
        self.port, self._config, self._process = free_port(), folder / "mosquitto.conf", None
        usual = f"user {getpass.getuser()}", "persistence true", f"persistence_location {folder}/"
        listener = "max_queued_messages 0", f"listener {self.port} {HOST}"
        self._config.write_text(
            "\n".join([*usual, *listener, *(lines or ["allow_anonymous true"]), ""])
        )
        self.url = f"mqtt://{HOST}:{self.port}"

    def start(self):
        self._process = subprocess.Popen(
            [program("mosquitto"), "-c", self._config], stderr=subprocess.DEVNULL
        )

        def listens():
            with socket.socket() as probe:
                return probe.connect_ex((HOST, self.port)) == 0

        until(listens, 10)
        return self

    def reload(self):
        self._process.send_signal(signal.SIGHUP)

    def stop(self):
        if self._process:
            self._process.terminate()
            self._process.wait()


class Subscriber:
    def __init__(self, port, prepare=lambda client: None):
        self.results, self.statuses, self.qos, ready = [], [], set(), []
        self._client = client = Client(
            CallbackAPIVersion.VERSION2, "subscriber", clean_session=False
        )
        client.on_connect = lambda *_: client.subscribe("#", 1)
        client.on_subscribe = lambda *_: ready.append(True)
        client.on_message = self._receive
        client.reconnect_delay_set(1, 1)
        prepare(client)
        client.connect(HOST, port)
        client.loop_start()
        until(lambda: ready, 10)

    def _receive(self, _, __, message):
        self.qos.add(message.qos)
        kept = self.results if message.topic.endswith("/result") else self.statuses
        kept.append(json.loads(message.payload) | {"topic": message.topic})

    def stop(self):
        self._client.disconnect()
        self._client.loop_stop()
