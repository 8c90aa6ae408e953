import re
import socket
import ssl
import subprocess
import sys
import threading
import time

import pytest
from rig import HOST, Mosquitto, Subscriber, free_port, program, until

from inspector import InspectorError
from inspector.inspection.inspector import Inspector
from inspector.line import Broker, modbus, mqtt
from inspector.line import station as stations
from inspector.line.backlog import records_of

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
    assert (heard.qos, records_of(project).count_unsent("one")) == ({1}, 0)
    until(
        lambda: (
            not [status for status in heard.statuses if status["station"] == "one"][-1]["online"]
        )
    )


@needs_mosquitto
# Paho leaves the socket of a failed handshake to the garbage collector.
@pytest.mark.filterwarnings("ignore:unclosed <ssl.SSLSocket:ResourceWarning")
def test_tls_a_password_and_the_last_will(
    start, project, inbox, good, tmp_path, closing, monkeypatch
):
    def openssl(words):
        subprocess.run(["openssl", *words.split()], check=True, capture_output=True, cwd=tmp_path)

    def as_strict_as_newer_pythons(*arguments, **options):
        context = usual(*arguments, **options)
        context.verify_flags |= ssl.VERIFY_X509_STRICT
        return context

    # An authority as plants make it, without the key usage that strict checking asks for.
    (tmp_path / "names").write_text(f"subjectAltName=IP:{HOST}")
    openssl("req -x509 -newkey rsa:2048 -nodes -subj /CN=plant -keyout ca.key -out ca.pem")
    openssl("req -newkey rsa:2048 -nodes -subj /CN=broker -keyout key.pem -out request")
    openssl("x509 -req -in request -CA ca.pem -CAkey ca.key -extfile names -out broker.pem")
    key, certificate, passwords = (tmp_path / name for name in ("key.pem", "ca.pem", "passwords"))
    usual = ssl.create_default_context
    monkeypatch.setattr(ssl, "create_default_context", as_strict_as_newer_pythons)
    subprocess.run(["mosquitto_passwd", "-c", "-b", passwords, "line", "s3cr3t-word"], check=True)
    lines = f"certfile {tmp_path}/broker.pem", f"keyfile {key}", f"password_file {passwords}"
    broker = closing(Mosquitto(tmp_path / "broker", *lines)).start()

    def sign_in(client):
        client.tls_set(str(certificate))
        client.username_pw_set("line", "s3cr3t-word")

    heard, url = closing(Subscriber(broker.port, sign_in)), f"mqtts://line@{HOST}:{broker.port}"
    for wrong, cause in (
        (Broker(url, "s3cr3t-word"), "not trusted"),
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


@needs_mosquitto
def test_a_result_that_the_broker_denies_waits_until_it_is_allowed(
    start, project, inbox, good, tmp_path, closing, monkeypatch
):
    monkeypatch.setattr(mqtt, "AFTER_DENIAL", 0.3)
    (rules := tmp_path / "rules").write_text("topic read #\ntopic write inspector/one/status\n")
    broker = closing(Mosquitto(tmp_path / "broker", "allow_anonymous true", f"acl_file {rules}"))
    heard = closing(Subscriber(broker.start().port))
    running = start(folder=str(inbox), station="one", mqtt=Broker(broker.url))
    for name in "ab":
        (inbox / f"{name}.jpg").write_bytes(good)
    until(lambda: "denies inspector/one/result" in (running.station.status.broker_fault or ""))
    time.sleep(1)
    assert (records_of(project).count_unsent("one"), heard.results) == (2, [])
    rules.write_text("topic readwrite #\n")
    broker.reload()
    until(lambda: records_of(project).count_unsent("one") == 0 and len(heard.results) == 2)
    until(lambda: running.station.status.broker_fault is None)


def test_a_broker_without_mqtt_5_is_spoken_to_in_the_older_protocol(start, inbox):
    with socket.create_server((HOST, 0)) as broker:
        broker.settimeout(30)
        running = start(folder=str(inbox), mqtt=Broker(f"mqtt://{HOST}:{broker.getsockname()[1]}"))
        for level, answer in ((5, 1), (4, 0)):
            with broker.accept()[0] as client:
                assert client.recv(999).partition(b"MQTT")[2][0] == level
                client.sendall(bytes([0x20, 2, 0, answer]))
                until(lambda refused=answer: refused or not running.station.status.broker_fault)


@needs_mosquitto
def test_a_station_that_hangs_is_not_ready(
    start, project, inbox, good, tmp_path, closing, monkeypatch
):
    heard = closing(Subscriber((broker := closing(Mosquitto(tmp_path / "broker")).start()).port))
    monkeypatch.setattr(stations, "STALLED", 1)
    inspect, released = Inspector.inspect, threading.Event()
    monkeypatch.setattr(Inspector, "inspect", lambda *given: released.wait(60) and inspect(*given))
    start(folder=str(inbox), mqtt=Broker(broker.url))
    until(lambda: heard.statuses and heard.statuses[-1]["ready"])
    (inbox / "a.jpg").write_bytes(good)
    until(
        lambda: (
            (heard.statuses[-1]["ready"], heard.statuses[-1]["fault"]) == (False, stations.HANGS)
        )
    )
    released.set()
    until(lambda: heard.results and heard.statuses[-1]["ready"])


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
@pytest.mark.parametrize("names", ["abcd", "aaaa"])
def test_only_a_photo_from_after_the_trigger_answers_it(
    start, inbox, good, stained, any_disk, names
):
    plc = Plc()
    running = start(folder=str(inbox), modbus=str(plc.port), hold=60)
    for number, (early, late) in enumerate([names[:2], names[2:]], 1):
        (inbox / f"{early}.jpg").write_bytes(good)
        assert plc.write(number)
        running.wait_for(2 * number - 1)
        assert plc.read("verdict", "answered") == (0, 0)
        (inbox / f"{late}.jpg").write_bytes(stained)
        running.wait_for(2 * number)
        assert plc.read("verdict", "answered") == (2, number)


def test_on_windows_the_port_is_claimed_and_not_shared(monkeypatch):
    monkeypatch.setattr(socket, "SO_EXCLUSIVEADDRUSE", socket.SO_KEEPALIVE, raising=False)
    with modbus.claim_port(HOST, 0) as port:
        options = socket.SO_EXCLUSIVEADDRUSE, socket.SO_REUSEADDR
        assert [bool(port.getsockopt(socket.SOL_SOCKET, o)) for o in options] == [True, False]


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
