import secrets
import ssl
import threading
from contextlib import ExitStack, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from watz_provisioning.fleet_keys import FleetKeys
from watz_sdk.codes import Code
from watz_sdk.formats.channel import RECORD_SIZE, Msg2, SecretRequest, record_sizes
from watz_sdk.formats.evidence import Evidence
from watz_sdk.formats.handshake import answer_msg0
from watz_sdk.formats.keys import new_key

from .harness import Host, pattern


@pytest.fixture
def host(tmp_path):
    with ExitStack() as stack:
        yield Host(tmp_path / "device", stack)


class Verifier(BaseHTTPRequestHandler):
    """Gives version 7 of the server's `sizes`, with its records passed through `damage`."""

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.send_response(200)
        self.end_headers()
        with suppress(OSError):  # The app may stop reading.
            for part in self.greet(body) if self.path.endswith("handshake") else self.grant(body):
                self.wfile.write(part)

    def greet(self, msg0):
        msg1, channel = answer_msg0(msg0, self.server.key, new_key(), secrets.token_bytes(16))
        self.server.channels[channel.session] = channel
        yield msg1

    def grant(self, body):
        msg2 = Msg2.decode(body)
        channel = self.server.channels[msg2.session]
        request = SecretRequest.decode(channel.open_msg2(msg2))
        self.server.evidence.append((Evidence.verify(request.evidence), channel.anchor))
        if (size := self.server.sizes.get(request.secret)) is None:
            yield channel.seal_refusal(Code.SECRET_NOT_GRANTED)
            return
        yield channel.seal_grant(7, size)
        yield from self.server.damage(
            channel.seal_record(index, pattern(length, index * RECORD_SIZE))
            for index, length in enumerate(record_sizes(size))
        )

    def log_message(self, *_):
        pass


@pytest.fixture
def verifier(host, tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    keys = FleetKeys(tmp_path / "keys")
    keys.create_missing(["127.0.0.1"])
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(keys.online / "https.crt", keys.online / "https.key")
    with ThreadingHTTPServer(("127.0.0.1", 0), Verifier) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        server.key, server.damage = host.device.verifier_key, iter
        server.channels, server.sizes, server.evidence = {}, {}, []
        host.settings["verifier"] = f"https://127.0.0.1:{server.server_port}"
        host.settings["authority"] = keys.authority_file
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()
