"""A real broker, and a verifier that does as each test says."""

import os
import random
import socket
import ssl
import threading
from collections import defaultdict
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import paho.mqtt.client as paho
from cryptography import x509
from cryptography.hazmat.primitives import serialization

from watz_provisioning import certificates
from watz_provisioning.broker import Broker
from watz_provisioning.ports import free_port
from watz_sdk.codes import Code
from watz_sdk.formats import enrolment, mqtt, packing
from watz_sdk.formats.bundle import release_id, sign_bundle
from watz_sdk.formats.desired_state import DesiredApp, DesiredState
from watz_sdk.formats.fields import sha256
from watz_sdk.formats.keys import point_of
from watz_sdk.formats.launch import LaunchRecord
from watz_sdk.formats.manifest import Health, Manifest

from .link import Link

AT_ONCE = Health(period=0)
# No test waits this out, so it is the test that ends the trial.
NEVER = Health(period=3600, timeout=7200)


class Verifier(BaseHTTPRequestHandler):
    disable_nagle_algorithm = True
    protocol_version = "HTTP/1.1"

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        fleet = self.server.fleet
        if self.path == "/v1/attest/handshake":
            answer = b"" if fleet.launch_refusal else b"attested"
            self.answer(answer, fleet.launch_refusal)
        elif self.path == "/v1/enrol/challenge":
            self.answer(enrolment.Challenge(os.urandom(32)).encode(), Code.OK)
        else:
            self.answer(fleet.enrol(enrolment.EnrolmentRequest.decode(body)), fleet.enrol_refusal)

    def answer(self, answer, refusal):
        self.send_response(200 if answer else 403)
        self.send_header("Watz-Code", str(refusal.value))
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
        self.enrol_refusal, self.launch_refusal = Code.DEVICE_NOT_ENDORSED, Code.OK
        self.bundles, self.held, self.deaf = {}, False, False
        self.desired, self.desired_sequence = None, 0
        self.received = defaultdict(list)
        self.broker = Broker(board.folder / "broker")
        self.client = None
        self.link = stack.enter_context(Link())
        stack.callback(self.stop_broker)
        self.start_broker()

        https = stack.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), Verifier))
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(self.keys.online / "https.crt", self.keys.online / "https.key")
        https.socket, https.fleet = context.wrap_socket(https.socket, server_side=True), self
        threading.Thread(target=https.serve_forever, args=(0.01,)).start()
        stack.callback(https.shutdown)
        board.settings.write_text(
            f"verifier = https://127.0.0.1:{https.server_port}/\n"
            f"authority={self.keys.authority_file}\n  state = {self.state_folder}  \r\n"
        )

    def start_broker(self):
        port, subscribed = free_port(), threading.Event()
        self.broker.start(port, self.keys)
        self.client = paho.Client(paho.CallbackAPIVersion.VERSION2)
        online = self.keys.online
        self.client.tls_set(
            self.keys.authority_file, online / "gateway.crt", online / "gateway.key"
        )
        self.client.on_connect = lambda client, *_: client.subscribe("watz/+/up/#", 1)
        self.client.on_subscribe = lambda *_: subscribed.set()
        self.client.on_message = self.on_message
        self.client.on_socket_open = lambda _client, _data, opened: opened.setsockopt(
            socket.IPPROTO_TCP, socket.TCP_NODELAY, 1
        )
        self.client.connect("127.0.0.1", self.broker.gateway_port)
        self.client.loop_start()
        assert subscribed.wait(60)
        self.link.target = port
        self.link.mend()

    def stop_broker(self):
        self.link.cut()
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
        return enrolment.Enrolment(
            certificate.decode(), authority, "127.0.0.1", self.link.port
        ).encode()

    def on_message(self, _client, _data, message):
        subject = message.topic.removeprefix(f"watz/{self.board.id}/up/")
        decode = {"state": mqtt.State.decode, "fetch": mqtt.Fetch.decode, "log": mqtt.Log.decode}
        item = decode.get(subject, bytes)(message.payload)
        self.received[subject].append(item)
        if subject == "fetch" and not self.held:
            self.send("chunk", self.chunk(item).encode())
        if subject == "state" and not self.deaf:
            if self.desired and item.desired_sequence < self.desired_sequence:
                self.send("desired", self.desired)
            else:
                self.send("heard", sha256(message.payload))

    def chunk(self, fetch):
        piece = self.bundles[fetch.bundle_hash][fetch.offset : fetch.offset + mqtt.CHUNK_SIZE]
        prefix = self.bundles[fetch.base][packing.reach(fetch.offset)] if fetch.base else b""
        return mqtt.Chunk(fetch.bundle_hash, fetch.offset, packing.pack(piece, prefix), fetch.base)

    def send(self, subject, payload):
        self.client.publish(f"watz/{self.board.id}/down/{subject}", payload, qos=1)

    def app(self, script, sequence=1, size=0, health=AT_ONCE, seed=None, **launch):
        """Bundles with one `seed` have all but their start in common."""
        code = f"script:{script}\n".encode() + random.Random(seed or script).randbytes(size)
        manifest, key = Manifest(health=health), self.keys.release_key
        bundle = sign_bundle(key, wasm_hash=sha256(code), manifest=manifest, aot=code)
        name, release = script.split()[0], release_id(sha256(code), manifest)
        self.bundles[sha256(bundle)] = bundle
        record = LaunchRecord(self.board.id, name, sequence, release, **launch)
        return DesiredApp(name, record.sign(key), release, sha256(bundle), len(bundle))

    def signed(self, sequence, *apps, device=None, key=None, key_list=None):
        state = DesiredState(device or self.board.id, sequence, apps)
        signed = state.sign(key or self.keys.release_key)
        return mqtt.Desired(key_list or self.keys.key_list, signed).encode()

    def desire(self, sequence, *apps, **signing):
        self.desired, self.desired_sequence = self.signed(sequence, *apps, **signing), sequence
        self.send("desired", self.desired)

    def install(self, app, sequence=1):
        self.desire(sequence, app)
        self.wait_for_app(app, "running")
        self.wait_for(lambda: self.starts(app.name))
        return app

    def start_agent(self, **options):
        self.received["state"].clear()
        with (self.board.folder / "watzd.log").open("ab") as log:
            self.agent = self.board.start("watzd", stderr=log, **options)

    def bring_online(self):
        self.start_agent()
        self.wait_for(lambda: self.received["state"])

    def end_agent(self):
        self.agent.terminate()
        assert self.agent.wait(60) == 0

    def stop_agent(self):
        self.received["offline"].clear()
        self.end_agent()
        assert self.wait_for(lambda: self.received["offline"]) == [b""]

    def agent_log(self):
        return (self.board.folder / "watzd.log").read_text()

    def reports_of(self, app):
        sequence = LaunchRecord.verify(app.launch, [point_of(self.keys.release_key)]).sequence
        entries = (entry for state in list(self.received["state"]) for entry in state.apps)
        return [e for e in entries if (e.release, e.launch_sequence) == (app.release, sequence)]

    def wait_for_app(self, app, phase, code=None):
        def is_it(entry):
            return entry.phase == phase and code in (None, entry.code)

        return self.wait_for(lambda: next(filter(is_it, self.reports_of(app)), None))

    def starts(self, name):
        """What the mock TEE has run, which a test can see while the board is offline."""
        file = self.board.tee / f"{name}.starts"
        return file.read_text().splitlines() if file.exists() else []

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
