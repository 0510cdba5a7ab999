"""Gives a run on the host its secrets, through the real handshake, for as long as it lasts."""

import contextlib
import os
import signal
import socketserver
import ssl
import sys
import threading
import time
from collections.abc import Iterator, Mapping
from http.server import BaseHTTPRequestHandler
from pathlib import Path

from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

from watz_provisioning.certificates import authority_certificate, server_certificate
from watz_provisioning.emulator.host import HostDevice
from watz_sdk.codes import Code
from watz_sdk.errors import WatzError
from watz_sdk.formats.channel import (
    RECORD_SIZE,
    SECRET_LIMIT,
    SESSION_SIZE,
    Channel,
    Msg2,
    SecretRequest,
)
from watz_sdk.formats.evidence import Evidence, Kind
from watz_sdk.formats.handshake import answer_msg0
from watz_sdk.formats.keys import new_key
from watz_sdk.formats.refusal import Refusal
from watz_sdk.formats.signed_time import answer_time_request
from watz_sdk.private_files import write_private

_LOOPBACK = "127.0.0.1"
_MESSAGE_LIMIT = 8192
_MOST_SESSIONS = 64


class SecretFile:
    """A file's content, whose version rises when it changes. A pipe is read once."""

    def __init__(self, path: Path) -> None:
        self._path, self._lock = path, threading.Lock()
        self._version, self._content = 1, self._read()

    def current(self) -> tuple[int, bytes]:
        with self._lock:
            if self._path.is_file() and (content := self._read()) != self._content:
                self._version, self._content = self._version + 1, content
            return self._version, self._content

    def _read(self) -> bytes:
        with self._path.open("rb") as file:
            content = file.read(SECRET_LIMIT + 1)
        if len(content) > SECRET_LIMIT:
            raise WatzError(f"{self._path} is over the limit of 256 MiB for a secret.")
        return content


class _Server(socketserver.ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, device: HostDevice, secrets: Mapping[str, SecretFile]) -> None:
        super().__init__((_LOOPBACK, 0), _Handler)
        self._device, self._secrets = device, secrets
        self._sessions: dict[bytes, Channel] = {}
        self._lock = threading.Lock()

    def answer(self, path: str, body: bytes) -> list[bytes]:
        key = self._device.verifier_key
        match path:
            case "/v1/time":
                return [answer_time_request(body, key, time.time_ns())]
            case "/v1/attest/handshake":
                msg1, channel = answer_msg0(body, key, new_key(), os.urandom(SESSION_SIZE))
                with self._lock:
                    self._sessions[channel.session] = channel
                    if len(self._sessions) > _MOST_SESSIONS:
                        del self._sessions[next(iter(self._sessions))]
                return [msg1]
            case "/v1/attest/evidence":
                return self._msg3(Msg2.decode(body))
            case "/v1/attest/evidence?only=head":
                return self._msg3(Msg2.decode(body))[:1]
        raise Refusal(Code.MALFORMED)

    def handle_error(self, *_: object) -> None:
        """An app may close a secret before its end, which breaks the connection."""
        if not isinstance(error := sys.exception(), OSError):
            print(f"watz: The local verifier failed: {error!r}", file=sys.stderr)

    def _msg3(self, msg2: Msg2) -> list[bytes]:
        with self._lock:
            channel = self._sessions.pop(msg2.session, None)
        if channel is None:
            raise Refusal(Code.UNKNOWN_SESSION)
        try:
            version, secret = self._judge(channel, SecretRequest.decode(channel.open_msg2(msg2)))
        except Refusal as refusal:
            return [channel.seal_refusal(refusal.code)]
        starts = enumerate(range(0, len(secret), RECORD_SIZE))
        records = (
            channel.seal_record(index, secret[at : at + RECORD_SIZE]) for index, at in starts
        )
        return [channel.seal_grant(version, len(secret)), *records]

    def _judge(self, channel: Channel, asked: SecretRequest) -> tuple[int, bytes]:
        # Other users of this machine can reach the port, but have not this run's device key.
        evidence = Evidence.verify(asked.evidence)
        if evidence.attestation_key != self._device.public_key:
            raise Refusal(Code.DEVICE_NOT_ENDORSED)
        if evidence.kind is not Kind.CHANNEL:
            raise Refusal(Code.WRONG_EVIDENCE_KIND)
        if evidence.anchor != channel.anchor:
            raise Refusal(Code.ANCHOR_MISMATCH)
        try:
            return self._secrets[asked.secret].current()
        except KeyError:
            cause = f"The app asks for a secret. Give it: --secret {asked.secret}=FILE"
        except (WatzError, OSError) as error:
            cause = str(error)
        print(f"watz: {cause}", file=sys.stderr)
        raise Refusal(Code.SECRET_NOT_GRANTED)


class _Handler(BaseHTTPRequestHandler):
    server: _Server

    def do_POST(self) -> None:
        size = self.headers.get("Content-Length", "")
        try:
            if not (size.isdecimal() and len(size) < 9 and int(size) <= _MESSAGE_LIMIT):
                raise Refusal(Code.TOO_LARGE)
            pieces = self.server.answer(self.path, self.rfile.read(int(size)))
            self.send_response(200)
        except Refusal as refusal:
            pieces = []
            self.send_response(400)
            self.send_header("Watz-Code", str(refusal.code.value))
        self.send_header("Content-Length", str(sum(map(len, pieces))))
        self.end_headers()
        self.wfile.writelines(pieces)

    def log_message(self, *_: object) -> None:
        """The terminal is the app's."""


@contextlib.contextmanager
def local_verifier(
    device: HostDevice, secrets: Mapping[str, SecretFile]
) -> Iterator[dict[str, object]]:
    """Yield the settings that lead the device to it."""
    authority, tls = _certify(device.folder)
    with _Server(device, secrets) as server:
        server.socket = tls.wrap_socket(
            server.socket, server_side=True, do_handshake_on_connect=False
        )
        threading.Thread(target=_serve, args=(server,), daemon=True).start()
        try:
            port = server.socket.getsockname()[1]
            yield {"verifier": f"https://{_LOOPBACK}:{port}", "authority": authority}
        finally:
            server.shutdown()


def _serve(server: _Server) -> None:
    # They are for the main thread, also while it holds them back.
    signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
    server.serve_forever(poll_interval=0.02)


def _certify(folder: Path) -> tuple[Path, ssl.SSLContext]:
    authority_key, key = new_key(), new_key()
    authority = authority_certificate(authority_key, "WATZ local run")
    identity = key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
    identity += server_certificate(key, [_LOOPBACK], authority, authority_key)
    (folder / "authority.pem").write_bytes(authority)
    write_private(folder / "server.pem", identity)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(folder / "server.pem")
    return folder / "authority.pem", tls
