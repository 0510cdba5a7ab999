"""watzd, with a mock TEE, a real broker, and a verifier that does as each test says."""

import dataclasses
import os
import socket
import ssl
import stat
import threading
import time
from collections import defaultdict
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import paho.mqtt.client as paho
import pytest
from cryptography import x509
from cryptography.hazmat.primitives import serialization

from watz_provisioning import certificates
from watz_provisioning.broker import Broker
from watz_sdk.codes import Code
from watz_sdk.formats import enrolment, keys, mqtt
from watz_sdk.formats.desired_state import DesiredApp, DesiredState
from watz_sdk.formats.fields import sha256
from watz_sdk.formats.key_list import KeyList
from watz_sdk.formats.launch import LaunchRecord
from watz_sdk.formats.packing import pack


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class Enroller(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        if self.path == "/v1/enrol/challenge":
            answer = enrolment.Challenge(os.urandom(32)).encode()
        else:
            answer = self.server.fleet.enrol(enrolment.EnrolmentRequest.decode(body))
        self.send_response(200 if answer else 403)
        self.send_header("Watz-Code", str(Code.DEVICE_NOT_ENDORSED.value))
        self.send_header("Content-Length", str(len(answer)))
        self.end_headers()
        self.wfile.write(answer)

    def log_message(self, *_):
        pass


class Fleet:
    def __init__(self, board, stack):
        self.board, self.keys, self.wait_for = board, board.fleet, board.wait_for
        self.state_folder = board.folder / "state"
        self.endorsed, self.enrol_requests = True, 0
        self.bundles, self.held = {}, False
        self.received = defaultdict(list)
        self.broker = Broker(board.folder / "broker")
        self.client = None
        stack.callback(self.stop_broker)
        self.start_broker(free_port())

        https = stack.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), Enroller))
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(self.keys.online / "https.crt", self.keys.online / "https.key")
        https.socket, https.fleet = context.wrap_socket(https.socket, server_side=True), self
        threading.Thread(target=https.serve_forever, args=(0.01,)).start()
        stack.callback(https.shutdown)
        board.settings.write_text(
            f"verifier = https://127.0.0.1:{https.server_port}/\n"
            f"authority={self.keys.authority_file}\n  state = {self.state_folder}  \r\n"
        )

    def start_broker(self, port):
        self.port, subscribed = port, threading.Event()
        self.broker.start(port, self.keys)
        self.client = paho.Client(paho.CallbackAPIVersion.VERSION2)
        online = self.keys.online
        self.client.tls_set(
            self.keys.authority_file, online / "gateway.crt", online / "gateway.key"
        )
        self.client.on_connect = lambda client, *_: client.subscribe("watz/+/up/#", 1)
        self.client.on_subscribe = lambda *_: subscribed.set()
        self.client.on_message = self.on_message
        self.client.connect("127.0.0.1", self.broker.gateway_port)
        self.client.loop_start()
        assert subscribed.wait(60)

    def stop_broker(self):
        if self.client:
            self.client.disconnect()
            self.client.loop_stop()
        self.broker.stop()

    def enrol(self, request):
        self.enrol_requests += 1
        asked = x509.load_der_x509_csr(request.certificate_request)
        anchor = enrolment.enrolment_anchor(request.nonce, request.certificate_request)
        if not (self.endorsed and asked.is_signature_valid and request.evidence == anchor):
            return b""
        issuer = (self.keys.online / "client-authority.key").read_bytes()
        certificate = certificates.client_certificate(
            asked,  # only its public_key() is used
            self.board.id,
            self.keys.client_authority_file.read_bytes(),
            serialization.load_pem_private_key(issuer, None),
        )
        authority = self.keys.authority_file.read_text()
        return enrolment.Enrolment(certificate.decode(), authority, "127.0.0.1", self.port).encode()

    def on_message(self, _client, _data, message):
        subject = message.topic.removeprefix(f"watz/{self.board.id}/up/")
        decode = {"state": mqtt.State.decode, "fetch": mqtt.Fetch.decode, "log": mqtt.Log.decode}
        item = decode.get(subject, bytes)(message.payload)
        self.received[subject].append(item)
        if subject == "fetch" and not self.held:
            self.send("chunk", self.chunk(item).encode())

    def chunk(self, fetch):
        data = self.bundles[fetch.bundle_hash][fetch.offset : fetch.offset + mqtt.CHUNK_SIZE]
        return mqtt.Chunk(fetch.bundle_hash, fetch.offset, pack(data))

    def send(self, subject, payload):
        self.client.publish(f"watz/{self.board.id}/down/{subject}", payload, qos=1)

    def app(self, script, sequence=1, size=0):
        bundle = f"{script}\n".encode() + os.urandom(size)
        name, digest = script.split()[0], sha256(bundle)
        self.bundles[digest] = bundle
        launch = LaunchRecord(self.board.id, name, sequence, digest).sign(self.keys.release_key)
        return DesiredApp(name, launch, digest, digest, len(bundle))

    def desire(self, sequence, *apps, device=None, key=None, key_list=None):
        state = DesiredState(device or self.board.id, sequence, apps)
        signed = state.sign(key or self.keys.release_key)
        self.send("desired", mqtt.Desired(key_list or self.keys.key_list, signed).encode())

    def start_agent(self):
        self.received["state"].clear()
        with (self.board.folder / "watzd.log").open("ab") as log:
            self.agent = self.board.start("watzd", stderr=log)

    def bring_online(self):
        self.start_agent()
        self.wait_for(lambda: self.received["state"])

    def stop_agent(self):
        self.received["offline"].clear()
        self.agent.terminate()
        assert self.agent.wait(30) == 0
        assert self.wait_for(lambda: self.received["offline"]) == [b""]

    def agent_log(self):
        return (self.board.folder / "watzd.log").read_text()

    def wait_for_app(self, app, phase):
        def reported():
            states = (entry for state in self.received["state"] for entry in state.apps)
            return next((s for s in states if (s.release, s.phase) == (app.release, phase)), None)

        return self.wait_for(reported)

    def wait_for_sequence(self, sequence):
        self.wait_for(lambda: any(s.desired_sequence == sequence for s in self.received["state"]))

    def runs(self, name):
        """The output of each run, by offset."""
        runs = defaultdict(dict)
        for log in list(self.received["log"]):
            if log.app == name:
                runs[log.run][log.offset] = log.data
        return list(runs.values())

    def stored_bundles(self):
        return {path.name for path in (self.state_folder / "bundles").iterdir()}


@pytest.fixture
def fleet(mock_board):
    with ExitStack() as stack:
        fleet = Fleet(mock_board, stack)
        yield fleet
        print(fleet.agent_log())


def test_board_comes_online_once_endorsed_and_keeps_its_certificate(fleet):
    fleet.endorsed = False
    fleet.start_agent()
    fleet.wait_for(lambda: fleet.enrol_requests >= 2)
    fleet.endorsed = True
    assert fleet.wait_for(lambda: fleet.received["state"])[0] == mqtt.State(0)
    assert fleet.agent_log().count("not enrolled: device_not_endorsed") == 1
    files = [path for path in fleet.state_folder.iterdir() if path.is_file()]
    assert {stat.S_IMODE(path.stat().st_mode) for path in files} == {0o600}
    assert "another watzd" in fleet.board.run("watzd")[2]

    fleet.stop_agent()
    requests = fleet.enrol_requests
    fleet.bring_online()
    assert fleet.enrol_requests == requests


def test_board_attests_when_asked_and_renews_its_certificate_without_leaving(fleet):
    fleet.bring_online()
    certificate = fleet.state_folder / "certificate.pem"
    first, requests = certificate.read_bytes(), fleet.enrol_requests
    for _ in range(20):
        fleet.send("attest", b"")
    fleet.wait_for(lambda: certificate.read_bytes() != first)
    fleet.desire(1)
    fleet.wait_for_sequence(1)
    assert fleet.enrol_requests - requests < 20 and not fleet.received["offline"]


@pytest.mark.parametrize("fault", ["certificate", "key", "address"])
def test_board_enrols_again_when_what_it_has_stops_working(fleet, fault):
    fleet.bring_online()
    fleet.stop_agent()
    if fault == "certificate":
        key = (fleet.state_folder / "transport-key.pem").read_bytes()
        foreign = certificates.authority_certificate(
            serialization.load_pem_private_key(key, None), fleet.board.id
        )
        (fleet.state_folder / "certificate.pem").write_bytes(foreign)
    elif fault == "key":
        (fleet.state_folder / "transport-key.pem").write_text("damaged")
    else:
        port = free_port()
        fleet.stop_broker()
        fleet.start_broker(port)
    fleet.bring_online()
    assert fleet.enrol_requests == 2


def test_each_ending_is_reported_and_only_failures_start_again(fleet):
    fleet.bring_online()
    done, bad, trap = (fleet.app(s) for s in ("done cat 0", "bad exit 3", "trap trap 0"))
    refused = fleet.app("refused")
    fleet.desire(1, done, bad, trap, refused)

    assert fleet.wait_for_app(done, "exited").launch_sequence == 1
    assert fleet.wait_for_app(bad, "failed").exit_status == 3
    trapped = fleet.wait_for_app(trap, "failed")
    assert (trapped.code, trapped.detail) == (Code.TRAPPED, "out of? bounds")
    assert fleet.wait_for_app(refused, "failed").code == Code.CODE_ALTERED
    fleet.wait_for(lambda: len(fleet.runs("bad")) >= 3)
    assert fleet.runs("done") == [{0: b"done cat 0\n"}]
    reported = [app for state in fleet.received["state"] for app in state.apps]
    assert "running" not in {app.phase for app in reported if app.name == "refused"}


def test_bundle_arrives_despite_lost_repeated_reordered_and_damaged_chunks(fleet):
    fleet.bring_online()
    fleet.held, fetches = True, fleet.received["fetch"]
    app = fleet.app("app exit 0", size=3 * mqtt.CHUNK_SIZE)
    fleet.desire(1, app)
    fleet.wait_for(lambda: len(fetches) >= 4)
    first, *rest = (fleet.chunk(fetch) for fetch in fetches[:4])
    outside = dataclasses.replace(first, offset=4096 * mqtt.CHUNK_SIZE)
    short = dataclasses.replace(first, packed=pack(b"short"))
    for chunk in (outside, short, *reversed(rest), *rest):
        fleet.send("chunk", chunk.encode())
    fleet.wait_for(lambda: len(fetches) > 4)
    assert fetches[4].offset == 0

    fleet.send("chunk", dataclasses.replace(first, packed=pack(bytes(mqtt.CHUNK_SIZE))).encode())
    fleet.wait_for(
        lambda: any("another hash" in s.apps[0].detail for s in fleet.received["state"] if s.apps)
    )
    fleet.held = False
    fleet.wait_for_app(app, "exited")
    assert fleet.stored_bundles() == {app.bundle_hash.hex()}


def test_old_version_runs_until_the_new_bundle_is_there_even_across_a_restart(fleet):
    fleet.bring_online()
    old, new = fleet.app("app spin 1"), fleet.app("app spin 2", 2, size=9 * mqtt.CHUNK_SIZE)
    fleet.desire(1, old)
    fleet.wait_for_app(old, "running")
    fleet.held = True
    fleet.desire(2, new)
    fleet.wait_for_app(new, "fetching")
    assert fleet.board.has_instance("app")

    fleet.stop_agent()
    assert not fleet.board.has_instance("app")
    fleet.bring_online()
    fleet.wait_for(lambda: fleet.runs("app") == [{0: b"app spin 1\n"}] * 2)
    fleet.held = False
    fleet.wait_for_app(new, "running")
    fleet.wait_for(lambda: fleet.runs("app")[2:] == [{0: b"app spin 2\n"}])
    assert fleet.stored_bundles() == {new.bundle_hash.hex()}

    fleet.desire(3)
    fleet.wait_for(lambda: not fleet.board.has_instance("app") and not fleet.stored_bundles())


def test_an_old_version_restarts_under_the_newest_key_list(fleet):
    listed = KeyList.verify(fleet.keys.key_list, fleet.keys.fleet_root_point)
    newer = dataclasses.replace(listed, serial=listed.serial + 1).sign(fleet.keys.fleet_root_key)
    old, new = fleet.app("app spin 1"), fleet.app("app spin 2", 2)
    fleet.bring_online()
    fleet.desire(1, old)
    fleet.wait_for_app(old, "running")
    fleet.held = True
    fleet.desire(2, new, key_list=newer)
    fleet.wait_for_app(new, "fetching")

    fleet.stop_agent()
    fleet.bring_online()
    fleet.wait_for(lambda: fleet.runs("app") == [{0: b"app spin 1\n"}] * 2)
    assert (fleet.board.tee / "app.keys").read_bytes() == newer


def test_sixteen_apps_give_way_to_sixteen_others_and_an_unchanged_one_goes_on(fleet):
    fleet.bring_online()
    kept = fleet.app("kept spin 0")
    for sequence, prefix in enumerate("ab", 1):
        apps = [kept, *(fleet.app(f"{prefix}{n} spin 0") for n in range(15))]
        fleet.desire(sequence, *apps)
        for app in apps:
            fleet.wait_for_app(app, "running")
    fleet.wait_for(lambda: fleet.stored_bundles() == {app.bundle_hash.hex() for app in apps})
    assert not any(fleet.board.has_instance(f"a{n}") for n in range(15))
    assert fleet.agent_log().count("kept: starting") == 1


def test_no_false_or_old_desired_state_is_taken(fleet):
    fleet.bring_online()
    fleet.desire(5)
    fleet.wait_for_sequence(5)
    app, stranger = fleet.app("app spin 0"), keys.new_key()
    own, foreign = [keys.point_of(fleet.keys.release_key)], [keys.point_of(stranger)]

    fleet.desire(4, app)
    fleet.desire(6, app, device="0" * 32)
    fleet.desire(6, app, key=stranger)
    fleet.desire(
        6, app, key=stranger, key_list=KeyList(2, foreign, foreign, foreign).sign(stranger)
    )
    fleet.desire(6, app, key_list=KeyList(0, own, own, own).sign(fleet.keys.fleet_root_key))
    fleet.desire(6, app, app)
    fleet.desire(6, dataclasses.replace(app, name="other"))
    fleet.desire(6, dataclasses.replace(app, release=bytes(32)))
    fleet.desire(6, dataclasses.replace(app, bundle_size=2**40))
    for noise in (b"", b"noise", bytes(900_000)):
        fleet.send("desired", noise)
        fleet.send("chunk", noise)
    fleet.desire(7)
    fleet.wait_for_sequence(7)
    assert fleet.agent_log().count("watzd: refused") == 12
    assert {state.desired_sequence for state in fleet.received["state"]} == {0, 5, 7}


def test_output_over_the_log_rate_is_dropped(fleet):
    with fleet.board.settings.open("a") as settings:
        settings.write("log_rate = 100\n")
    fleet.bring_online()
    fleet.desire(1, fleet.app("app flood 80"))
    fleet.wait_for((fleet.board.tee / "app.spinning").exists)
    fleet.wait_for(lambda: sum(len(log.data) for log in fleet.received["log"]) >= 1600)
    assert "app writes faster than log_rate allows" in fleet.agent_log()
    fleet.stop_agent()
    # The burst, and ten minutes at that rate, are far from the 5 MiB that it wrote.
    assert sum(len(log.data) for log in fleet.received["log"]) < 1600 + 600 * 100


def test_apps_start_with_no_network_and_their_newest_output_follows(fleet):
    fleet.bring_online()
    with fleet.board.settings.open("a") as settings:
        settings.write("log_rate = 10000000\n")
    blocks, script = 80, "app flood 80"
    app = fleet.app(script)
    fleet.desire(1, app)
    fleet.wait_for_app(app, "running")
    fleet.stop_agent()
    fleet.stop_broker()
    fleet.received.clear()
    (spinning := fleet.board.tee / "app.spinning").unlink(missing_ok=True)

    fleet.start_agent()
    fleet.wait_for(spinning.exists)
    # The gateway must be there before the board is, or the broker drops what the board sends.
    fleet.endorsed = False
    fleet.start_broker(free_port())
    fleet.endorsed = True
    whole = f"{script}\n".encode() + b"".join(bytes([n + 1]) * 65536 for n in range(blocks))
    logs = fleet.received["log"]
    fleet.wait_for(lambda: logs and logs[-1].offset + len(logs[-1].data) == len(whole))
    [run] = fleet.runs("app")
    kept = b"".join(data for _, data in sorted(run.items()))
    assert kept == whole[min(run) :]
    assert 3 << 20 < len(kept) <= 4 << 20


def test_board_reconnects_and_then_rests(fleet):
    fleet.bring_online()
    fleet.stop_broker()
    fleet.received.clear()
    fleet.start_broker(fleet.port)
    fleet.wait_for(lambda: fleet.received["state"])

    def cpu_seconds():
        fields = Path(f"/proc/{fleet.agent.pid}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    before = cpu_seconds()
    time.sleep(1)
    assert cpu_seconds() - before < 0.2


def test_apps_do_not_outlive_a_killed_agent_and_a_damaged_bundle_is_fetched_again(fleet):
    fleet.bring_online()
    app = fleet.app("app spin 0")
    fleet.desire(1, app)
    fleet.wait_for_app(app, "running")
    fleet.agent.kill()
    fleet.wait_for(lambda: fleet.received["offline"] and not fleet.board.has_instance("app"))

    (fleet.state_folder / "bundles" / app.bundle_hash.hex()).write_bytes(b"damaged")
    fleet.bring_online()
    fleet.wait_for_app(app, "running")


def test_instance_from_before_is_stopped(fleet):
    fleet.bring_online()
    app = fleet.app("app spin 0")
    files = [fleet.board.folder / name for name in ("list", "launch", "bundle")]
    for file, content in zip(files, (b"", app.launch, fleet.bundles[app.release]), strict=True):
        file.write_bytes(content)
    orphan = fleet.board.start("watzctl", "run", *files)
    assert orphan.stdout.readline() == b"app spin 0\n"
    fleet.desire(1, app)
    fleet.wait_for_app(app, "running")
    assert orphan.wait(30) == 143
