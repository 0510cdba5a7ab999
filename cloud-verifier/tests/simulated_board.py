"""A board made of Python that speaks the real protocol, and can be told to lie."""

import os
import queue
import ssl
from dataclasses import replace

import httpx
import paho.mqtt.client as paho
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.x509.oid import NameOID

from watz_sdk.codes import Code
from watz_sdk.formats import handshake, keys, mqtt
from watz_sdk.formats.bundle import verify_bundle
from watz_sdk.formats.desired_state import DesiredState
from watz_sdk.formats.enrolment import Challenge, Enrolment, EnrolmentRequest, enrolment_anchor
from watz_sdk.formats.evidence import Evidence, Firmware, Kind, SealedIdentity
from watz_sdk.formats.key_list import KeyList
from watz_sdk.formats.launch import LaunchRecord
from watz_sdk.formats.packing import unpack
from watz_sdk.formats.refusal import Refusal

FIRMWARE = Firmware("test-board", 1, b"o" * 32, b"t" * 32)
PATIENCE = 90


def certificate_request(key, name="gateway"):
    """It asks for a name that it must not get."""
    subject = x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, name)])
    request = x509.CertificateSigningRequestBuilder().subject_name(subject)
    return request.sign(key, hashes.SHA256()).public_bytes(serialization.Encoding.DER)


class SimulatedBoard:
    def __init__(self, services, folder):
        self.key, self.transport_key = keys.new_key(), keys.new_key()
        self.point = keys.point_of(self.key)
        self.id = keys.device_id(self.point)
        self.identity = None
        self.credentials = folder / f"{self.id}.pem"
        self.trusted = KeyList.verify(services.keys.key_list, services.keys.fleet_root_point)
        self._root = services.keys.fleet_root_point
        self._url, self.http = services.url, None
        self.reopen_https(services.authority_file.read_text())
        self.mqtt = None
        self.inbox = queue.Queue()
        self.is_cut_off = False

    def reopen_https(self, authority):
        if self.http:
            self.http.close()
        tls = ssl.create_default_context(cadata=authority)
        self.http = httpx.Client(base_url=self._url, verify=tls, trust_env=False, timeout=60)

    def close(self):
        self.http.close()
        self.disconnect()

    def post(self, path, body=b""):
        response = self.http.post(path, content=body, headers={"Content-Type": "application/cbor"})
        if response.is_client_error:
            raise Refusal(Code(int(response.headers["Watz-Code"])))
        return response.raise_for_status().content

    def evidence(self, purpose, bound_to, **lies):
        identity = None if lies.get("kind", purpose) is Kind.PLATFORM else self.identity
        honest = {"anchor": bound_to, "kind": purpose, "identity": identity, "firmware": FIRMWARE}
        honest |= {"secure_boot": True, "emulated": False, "memory_protected": True}
        return Evidence(attestation_key=self.point, **honest | lies).sign(self.key)

    def seal(self, rollout, **lies):
        """Become an instance of a pushed release."""
        release, wasm_hash = (bytes.fromhex(rollout[name]) for name in ("release", "wasm_hash"))
        honest = SealedIdentity(rollout["app"], release, wasm_hash, bytes(32), bytes(32), 1, 0)
        self.identity = replace(honest, **lies)

    def handshake(self):
        ephemeral = keys.new_key()
        msg1 = self.post("/v1/attest/handshake", handshake.make_msg0(ephemeral))
        return handshake.accept_msg1(msg1, ephemeral, self.trusted.verifier_keys)

    def msg2(self, channel, secret="default", **lies):
        return channel.seal_msg2(secret, self.evidence(Kind.CHANNEL, channel.anchor, **lies))

    def finish(self, channel, msg2):
        return channel.open_msg3(self.post("/v1/attest/evidence", msg2))

    def attest(self, secret="default", **lies):
        """Return the secret's version and bytes."""
        channel = self.handshake()
        return self.finish(channel, self.msg2(channel, secret, **lies))

    def enrolment_request(self, request=None, **lies):
        request = request or certificate_request(self.transport_key)
        nonce = Challenge.decode(self.post("/v1/enrol/challenge")).nonce
        evidence = self.evidence(Kind.PLATFORM, enrolment_anchor(nonce, request), **lies)
        return EnrolmentRequest(nonce, request, evidence)

    def enrol(self, request=None, **lies):
        answer = self.post("/v1/enrol", self.enrolment_request(request, **lies).encode())
        enrolment = Enrolment.decode(answer)
        key = self.transport_key.private_bytes(
            serialization.Encoding.PEM,
            serialization.PrivateFormat.PKCS8,
            serialization.NoEncryption(),
        )
        self.credentials.write_bytes(enrolment.certificate.encode() + key)
        return enrolment

    def connect(self, client_id="", enrolment=None):
        """With `enrolment`, use the certificate from before."""
        enrolment = self.enrolment = enrolment or self.enrol()
        tls = ssl.create_default_context(cadata=enrolment.broker_authority)
        tls.load_cert_chain(self.credentials)
        self._answers = queue.Queue()
        self.mqtt = paho.Client(
            paho.CallbackAPIVersion.VERSION2,
            client_id,
            protocol=paho.MQTTv5,
            reconnect_on_failure=False,
        )
        self.mqtt.tls_set_context(tls)
        self.mqtt.will_set(f"watz/{self.id}/up/offline")
        self.mqtt.on_connect = self.mqtt.on_publish = self.mqtt.on_subscribe = (
            lambda _client, _data, _id, reason, _properties: self._answers.put(reason)
        )
        self.is_cut_off = False
        self.mqtt.on_disconnect = self._note_cut
        self.mqtt.on_message = lambda _client, _data, message: self.inbox.put(message)
        self.mqtt.connect(enrolment.broker_host, enrolment.broker_port)
        self.mqtt.loop_start()
        assert not self._answer().is_failure
        self.subscribe(f"watz/{self.id}/down/#")
        return self

    def _note_cut(self, *_):
        self.is_cut_off = True
        self._answers.put(None)

    def _answer(self):
        if (answer := self._answers.get(timeout=PATIENCE)) is None:
            raise ConnectionError("The broker ended the connection.")
        return answer

    def disconnect(self):
        if self.mqtt:
            with_will = paho.ReasonCode(paho.PacketTypes.DISCONNECT, "Disconnect with will message")
            self.mqtt.disconnect(with_will)
            self.mqtt.loop_stop()
            self.mqtt = None

    def subscribe(self, topic):
        self.mqtt.subscribe(topic)
        return not self._answer()[0].is_failure

    def publish(self, topic, payload):
        """Return whether the broker took it."""
        self.mqtt.publish(topic, payload, qos=1)
        return not self._answer().is_failure

    def send(self, subject, message):
        payload = message if isinstance(message, bytes) else message.encode()
        assert self.publish(f"watz/{self.id}/up/{subject}", payload)

    def receive(self, subject):
        while True:
            message = self.inbox.get(timeout=PATIENCE)
            if message.topic == f"watz/{self.id}/down/{subject}":
                return message.payload

    def next_desired(self, after=0):
        """The first desired state above this number, checked up to the fleet root."""
        while True:
            message = mqtt.Desired.decode(self.receive("desired"))
            self.trusted = KeyList.verify(message.key_list, self._root)
            state = DesiredState.verify(message.desired_state, self.trusted.release_keys)
            if state.sequence > after:
                return state

    def ask_desired(self, at_least):
        self.send("state", mqtt.State(0))
        return self.next_desired(after=at_least - 1)

    def launch_of(self, app):
        return LaunchRecord.verify(app.launch, self.trusted.release_keys)

    def download(self, app):
        data = b""
        while len(data) < app.bundle_size:
            self.send("fetch", mqtt.Fetch(app.bundle_hash, len(data)))
            data += unpack(mqtt.Chunk.decode(self.receive("chunk")))
        return data, verify_bundle(data, self.trusted.release_keys)

    def report(self, desired, phase, **outcome):
        apps = (
            mqtt.AppState(app.name, app.release, self.launch_of(app).sequence, phase, **outcome)
            for app in desired.apps
        )
        self.send("state", mqtt.State(desired.sequence, tuple(apps)))

    def write(self, app, *pieces):
        run, offset = os.urandom(8), 0
        for piece in pieces:
            self.send("log", mqtt.Log(app, run, offset, mqtt.STDOUT, piece))
            offset += len(piece)
