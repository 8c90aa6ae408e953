import re
import socket
import ssl
import subprocess
import sys
import time

import pytest
from rig import HOST, Mosquitto, Subscriber, free_port, program, until

from inspector import InspectorError
from inspector.line import Broker

needs_mosquitto = pytest.mark.skipif(not program("mosquitto"), reason="install mosquitto")
needs_mbpoll = pytest.mark.skipif(not program("mbpoll"), reason="install mbpoll")


@pytest.fixture
def closing():
    opened = []
    yield lambda thing: opened.append(thing) or thing
    for thing in reversed(opened):
        thing.stop()


@needs_mosquitto
def test_results_wait_for_the_broker_and_survive_a_restart(
    start, project, labelled, inbox, good, stained, tmp_path, closing
):
    broker = closing(Mosquitto(tmp_path / "broker")).start()
    heard = closing(Subscriber(broker.port))
    (tmp_path / "other").mkdir()
    (tmp_path / "other/a.jpg").write_bytes(stained)
    start(
        on=labelled,
        folder=str(tmp_path / "other"),
        station="two",
        mqtt=Broker(broker.url + "/hall/7"),
    )
    settings = {"folder": str(inbox), "station": "one", "mqtt": Broker(broker.url)}
    running = start(**settings)
    (inbox / "1.jpg").write_bytes(good)
    until(lambda: len(heard.results) == 2)
    assert {(row["topic"], row["verdict"]) for row in heard.results} == {
        ("inspector/one/result", "pass"),
        ("hall/7/two/result", "defect"),
    }

    broker.stop()
    until(lambda: running.station.status.broker_fault)
    (inbox / "2.jpg").write_bytes(stained)
    running.wait_for(2)
    running.stop()
    assert running.station.unsent == 1
    (inbox / "3.jpg").write_bytes(good)
    (running := start(**settings)).wait_for(1)
    broker.start()
    until(lambda: {row["id"] for row in heard.results if row["station"] == "one"} == {1, 2, 3})
    running.stop()
    assert (heard.qos, project.count_unsent("one")) == ({1}, 0)
    until(
        lambda: (
            not [status for status in heard.statuses if status["station"] == "one"][-1]["online"]
        )
    )


@needs_mosquitto
def test_tls_a_password_and_the_last_will(
    start, project, inbox, good, tmp_path, closing, monkeypatch
):
    key, certificate, passwords = (tmp_path / name for name in ("key.pem", "cert.pem", "passwords"))
    request = [
        "req",
        "-x509",
        "-newkey",
        "rsa:2048",
        "-nodes",
        "-subj",
        "/CN=test",
        "-addext",
        f"subjectAltName=IP:{HOST}",
    ]
    subprocess.run(
        ["openssl", *request, "-keyout", key, "-out", certificate], check=True, capture_output=True
    )
    subprocess.run(["mosquitto_passwd", "-c", "-b", passwords, "line", "s3cr3t-word"], check=True)
    lines = f"certfile {certificate}", f"keyfile {key}", f"password_file {passwords}"
    broker = closing(Mosquitto(tmp_path / "broker", *lines)).start()

    def sign_in(client):
        client.tls_set_context(ssl.create_default_context(cafile=certificate))
        client.username_pw_set("line", "s3cr3t-word")

    heard, url = closing(Subscriber(broker.port, sign_in)), f"mqtts://line@{HOST}:{broker.port}"
    for wrong, cause in (
        (Broker(url, "s3cr3t-word"), "CERTIFICATE"),
        (Broker(url, "guess", str(certificate)), "refuses"),
    ):
        station = (running := start(folder=str(inbox), mqtt=wrong)).station
        until(lambda station=station, cause=cause: cause in (station.status.broker_fault or ""))
        running.stop()

    monkeypatch.setenv("INSPECTOR_MQTT_PASSWORD", "s3cr3t-word")
    (inbox / "a.jpg").write_bytes(good)
    words = ["watch", project.folder, inbox, "--mqtt", url, "--mqtt-ca", certificate]
    with subprocess.Popen([sys.executable, "-m", "inspector", *words]) as watch:
        try:
            until(lambda: heard.results and heard.statuses and heard.statuses[-1]["ready"])
        finally:
            watch.kill()
    until(lambda: not heard.statuses[-1]["online"])
    assert not any(b"s3cr3t" in file.read_bytes() for file in project.folder.glob("*.*"))


@pytest.mark.parametrize(
    "url", ["host", "http://host", "mqtt://user:word@host", "mqtt://host/#", "mqtt://host:x"]
)
def test_a_wrong_broker_address_is_refused(url):
    with pytest.raises(InspectorError):
        Broker(url)


class Plc:
    NAMES = ("ready", "beat", "high", "counter", "verdict", "score", "answered", "trigger")

    def __init__(self):
        self.port = free_port()

    def poll(self, *words):
        return subprocess.run(
            ["mbpoll", "-1", "-0", "-p", str(self.port), *map(str, words)],
            capture_output=True,
            text=True,
        )

    def read(self, *names):
        values = re.findall(r"^\[\d\]:\s+(\d+)", self.poll("-r", 0, "-c", 8, HOST).stdout, re.M)
        return tuple(int(values[self.NAMES.index(name)]) for name in names)

    def write(self, value, register=7):
        return self.poll("-r", register, HOST, value).returncode == 0


@needs_mbpoll
def test_a_verdict_is_gone_once_the_next_part_is_announced(start, inbox, good, stained):
    (inbox / "from before.jpg").write_bytes(good)
    plc = Plc()
    running = start(folder=str(inbox), modbus=str(plc.port), hold=60)
    running.wait_for(1)
    assert plc.read("ready", "counter", "verdict") == (1, 1, 0)
    beat = plc.read("beat")
    until(lambda: plc.read("beat") != beat)

    (inbox / "a.jpg").write_bytes(good)
    running.wait_for(2)
    assert plc.read("counter", "verdict", "score") == (2, 1, round(100 * running.results[1].score))
    assert plc.write(5)
    assert plc.read("verdict", "answered", "trigger") == (0, 0, 5)
    (inbox / "b.jpg").write_bytes(good)
    running.wait_for(3)
    assert plc.write(5)
    assert plc.read("verdict", "answered") == (1, 5)

    (inbox / "c.jpg").write_bytes(stained[:900])
    until(lambda: plc.read("verdict") == (0,))
    (inbox / "c.jpg").write_bytes(stained)
    running.wait_for(4)
    assert not plc.write(1, register=4)
    assert plc.poll("-t", 0, "-r", 4, HOST, 1).returncode != 0
    assert plc.read("counter", "verdict") == (4, 2)


@needs_mbpoll
def test_the_plc_triggers_the_camera_and_a_verdict_expires(start, noisy_video):
    plc = Plc()
    running = start(camera=str(noisy_video), at_rest=False, modbus=str(plc.port), hold=1)
    until(lambda: plc.read("ready") == (1,))
    assert plc.write(9)
    assert until(lambda: (found := plc.read("verdict", "answered"))[0] and found) == (1, 9)
    time.sleep(1)
    assert (plc.read("verdict"), len(running.results)) == ((0,), 1)


def test_modbus_listens_on_loopback_and_names_a_taken_port(start, inbox):
    with (
        socket.create_server((HOST, 0)) as taken,
        pytest.raises(InspectorError, match=f"cannot listen on {HOST}"),
    ):
        start(folder=str(inbox), modbus=str(taken.getsockname()[1])).stop()
