"""The door's Linux side, against pipes and an HTTPS server on loopback."""

import datetime
import ipaddress
import os
import random
import re
import socket
import ssl
import struct
import subprocess
import threading
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from watz_sdk.codes import Code
from watz_sdk.paths import built

WRITE, READ, POST, RECEIVE, CLOSE = range(2, 7)
CONNECT, LISTEN, OPEN_STREAM, ACCEPT, SEND, SHUT_DOWN, RELEASE, POLL = range(8, 16)
EPIPE = 0x8000 + 64
HANDSHAKE, EVIDENCE = range(2)
HEADER = struct.Struct("=4I")
PAYLOAD_MAX = 65536 + 1024
MIB = 1 << 20
BLOCK = random.Random(1).randbytes(65536)


def write_identity(path, days_ahead=0):
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name.from_rfc4514_string(f"CN={path.stem}")
    now, day = datetime.datetime.now(datetime.UTC), datetime.timedelta(days=1)
    now += days_ahead * day
    address = x509.IPAddress(ipaddress.ip_address("127.0.0.1"))
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
        .add_extension(x509.SubjectAlternativeName([address]), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    private = key.private_bytes(
        pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    path.write_bytes(certificate.public_bytes(pem) + private)
    return path


class Handler(BaseHTTPRequestHandler):
    """Answers as the request's body tells it to."""

    protocol_version = "HTTP/1.1"

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.seen.append((self.path, self.headers["Content-Type"], self.client_address))
        match body.split():
            case [b"status", status, code]:
                self.start(0, int(status), {"Watz-Code": code.decode(), "Location": "/elsewhere"})
            case [b"blocks", count]:
                self.start(int(count) * len(BLOCK))
                for _ in range(int(count)):
                    self.wfile.write(BLOCK)
            case [b"cut" | b"stall" as ending]:
                self.start(100)
                self.wfile.write(b"start")
                if ending == b"stall":
                    self.rfile.read()
                self.close_connection = True
            case [b"silence"]:
                self.server.waiting.set()
                self.rfile.read()
            case _:
                self.start(len(body))
                self.wfile.write(body)

    def start(self, size, status=200, headers=None):
        self.send_response(status)
        for name, value in {"Content-Length": str(size), **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def server(tmp_path, request):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.authority = write_identity(tmp_path / "verifier.pem", getattr(request, "param", 0))
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(server.authority)
        server.socket = context.wrap_socket(server.socket, server_side=True)
        server.host = f"127.0.0.1:{server.server_port}"
        server.seen, server.waiting = [], threading.Event()
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


class Door:
    def __init__(self, stack, settings):
        (stop, stdin), (stdout, stderr) = [os.pipe(), os.pipe()], [os.pipe(), os.pipe()]
        theirs = [stop[0], stdin[0], stdout[1], stderr[1]]
        self.stop, self.stdin = (
            stack.enter_context(os.fdopen(p[1], "wb", 0)) for p in (stop, stdin)
        )
        self.stdout, self.stderr = (
            stack.enter_context(os.fdopen(p[0], "rb")) for p in (stdout, stderr)
        )
        self.process = stack.enter_context(
            subprocess.Popen(
                [built("linux-tests/bin/door-runner"), *map(str, theirs), *settings],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                pass_fds=theirs,
                # No proxy; and freed memory is not held back, so that its use can be measured.
                env={"ASAN_OPTIONS": "quarantine_size_mb=1"},
            )
        )
        stack.callback(self.stop.close)
        for fd in theirs:
            os.close(fd)

    def send(self, type, handle, value=0, payload=b"", length=None):
        self.request = (type, handle)
        self.process.stdin.write(HEADER.pack(type, handle, value, length or len(payload)) + payload)
        self.process.stdin.flush()

    def reply(self):
        type, handle, code, length = HEADER.unpack(self.process.stdout.read(HEADER.size))
        assert (type, handle) == self.request
        return code, self.process.stdout.read(length)

    def ask(self, *request, **more):
        self.send(*request, **more)
        return self.reply()

    def post(self, body, host="", handle=0, step=HANDSHAKE):
        return self.ask(POST, handle, step, host.encode() + b"\0" + body)[0]

    def peak_memory(self):
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(re.search(r"VmHWM:\s*(\d+)", status)[1]) * 1024


@pytest.fixture
def open_door():
    doors = []
    with ExitStack() as stack:

        def open_one(*settings):
            doors.append(Door(stack, settings))
            return doors[-1]

        yield open_one
    assert all(door.process.returncode == 0 for door in doors)


@pytest.fixture
def door(server, open_door):
    return open_door(server.authority, f"https://{server.host}")


def test_streams_pass_both_ways(open_door):
    door = open_door()
    door.send(WRITE, 1, payload=BLOCK + b"more than a pipe holds")
    assert door.stdout.read(len(BLOCK) + 22) == BLOCK + b"more than a pipe holds"
    assert door.reply() == (Code.OK, b"")
    assert door.ask(WRITE, 2, payload=b"oops") == (Code.OK, b"")
    assert door.stderr.read(4) == b"oops"

    door.stdin.write(b"hello")
    door.stdin.close()
    assert [door.ask(READ, 0, 3)[1] for _ in range(3)] == [b"hel", b"lo", b""]


def test_write_to_a_closed_stream_fails(open_door):
    door = open_door()
    door.stdout.close()
    assert door.ask(WRITE, 1, payload=b"x") == (EPIPE, b"")


@pytest.mark.parametrize(
    ("request_", "code"),
    [
        ((99, 0), Code.BAD_ARGUMENT),
        ((WRITE, 0, 0, b"x"), Code.BAD_ARGUMENT),
        ((WRITE, 3, 0, b"x"), Code.BAD_ARGUMENT),
        ((WRITE, 1, 0, b"", PAYLOAD_MAX + 1), Code.TOO_LARGE),
        ((READ, 1, 1), Code.BAD_ARGUMENT),
        ((READ, 128, 1), Code.BAD_ARGUMENT),
        ((CONNECT, 2, 0, b"tcp://127.0.0.1:0"), Code.BAD_ARGUMENT),
        ((CONNECT, 3, 0, b"tcp://127.0.0.1:0"), Code.BAD_ARGUMENT),
        ((CONNECT, 3, 0, b"tcp://127.0.0.1"), Code.BAD_ARGUMENT),
        ((CONNECT, 3, 0, b"tcp://[::1]"), Code.BAD_ARGUMENT),
        ((LISTEN, 3, 0, b"tcp"), Code.BAD_ARGUMENT),
        ((OPEN_STREAM, 128, 0, b"name"), Code.BAD_ARGUMENT),
        ((OPEN_STREAM, 3, 0, b"na\0me"), Code.BAD_ARGUMENT),
        ((OPEN_STREAM, 3, 0, b"n" * 129), Code.BAD_ARGUMENT),
        ((ACCEPT, 0, 3), Code.BAD_ARGUMENT),
        ((SEND, 1, 0, b"x"), Code.BAD_ARGUMENT),
        ((SHUT_DOWN, 3, 1), Code.BAD_ARGUMENT),
        ((RELEASE, 1), Code.BAD_ARGUMENT),
        ((POLL, 0, 0, bytes(8)), Code.BAD_ARGUMENT),
        ((POLL, 0, 0, bytes(8) + b"\1\0\0\0" * 128), Code.BAD_ARGUMENT),
        ((POST, 4, HANDSHAKE, b"\0"), Code.BAD_CONTEXT),
        ((POST, 0, 4, b"\0"), Code.BAD_ARGUMENT),
        ((POST, 0, HANDSHAKE, b"no-nul"), Code.BAD_ARGUMENT),
        ((POST, 0, HANDSHAKE, b""), Code.BAD_ARGUMENT),
        ((RECEIVE, 0, 1), Code.BAD_CONTEXT),
        ((RECEIVE, 4, 1), Code.BAD_CONTEXT),
        ((CLOSE, 4), Code.BAD_CONTEXT),
        ((CLOSE, 0), Code.OK),
    ],
    ids=str,
)
def test_request_is_checked(open_door, request_, code):
    assert open_door().ask(*request_) == (code, b"")


def test_only_a_plain_host_becomes_a_url(open_door):
    # With no authority, a host that passes is unreachable before any connection is tried.
    door = open_door()
    for host in ("", "a.example", "A-1.example:443", "127.0.0.1:65535", "[::1]", "[::1]:8"):
        assert door.post(b"", host) == Code.UNREACHABLE, host
    for host in ("a/b", "a@b", "a?b", "a#b", "a b", "a\r\n", "a:", "a:0", "a:65536", "a:1:2", ":1"):
        assert door.post(b"", host) == Code.BAD_ARGUMENT, host
    for host in ("[", "[]", "[::1", "[::1]x", "a:+1", "é", "a" * 256):
        assert door.post(b"", host) == Code.BAD_ARGUMENT, host


@pytest.mark.parametrize("named", [False, True])
def test_both_steps_share_one_connection(server, door, named):
    host = server.host if named else ""
    for step, body in ((HANDSHAKE, b"msg\0zero"), (EVIDENCE, b"msg\0two")):
        assert door.post(body, host, step=step) == Code.OK
        assert door.ask(RECEIVE, 0, len(body)) == (Code.OK, body)
    paths, types, clients = zip(*server.seen, strict=True)
    assert paths == ("/v1/attest/handshake", "/v1/attest/evidence")
    assert set(types) == {"application/cbor"}
    assert len(set(clients)) == 1


def test_exchanges_are_independent(door):
    assert door.post(b"blocks 16", handle=3) == Code.OK
    assert door.post(b"small", handle=1) == Code.OK
    assert door.ask(RECEIVE, 1, 100) == (Code.OK, b"small")
    assert door.ask(CLOSE, 1) == (Code.OK, b"")
    assert door.ask(RECEIVE, 1, 100) == (Code.BAD_CONTEXT, b"")
    assert door.ask(RECEIVE, 3, PAYLOAD_MAX + 1) == (Code.TOO_LARGE, b"")
    assert b"".join(door.ask(RECEIVE, 3, PAYLOAD_MAX)[1] for _ in range(17)) == BLOCK * 16


def test_largest_secret_streams_in_flat_memory(door):
    count = 256 * MIB // len(BLOCK)
    assert door.post(b"blocks %d" % count) == Code.OK
    before = door.peak_memory()
    for _ in range(count):
        assert door.ask(RECEIVE, 0, len(BLOCK)) == (Code.OK, BLOCK)
    assert door.ask(RECEIVE, 0, 1) == (Code.OK, b"")
    assert door.peak_memory() - before < 32 * MIB


@pytest.mark.parametrize(
    ("answer", "code"),
    [
        (b"409 61", Code.REPLAYED),
        (b"400 0", Code.FAILED),
        (b"400 9999", Code.FAILED),
        (b"400 6x", Code.FAILED),
        (b"400 50", Code.FAILED),
        (b"500 61", Code.UNREACHABLE),
        (b"307 61", Code.UNREACHABLE),
    ],
)
def test_status_becomes_a_code_and_nothing_is_followed(server, door, answer, code):
    assert door.post(b"status " + answer) == code
    assert door.ask(RECEIVE, 0, 1) == (Code.BAD_CONTEXT, b"")
    assert len(server.seen) == 1


def test_cut_answer_is_short(door):
    assert door.post(b"cut") == Code.OK
    assert door.ask(RECEIVE, 0, 100) == (Code.OK, b"start")


def test_server_of_another_authority_gets_no_request(server, open_door, tmp_path):
    door = open_door(write_identity(tmp_path / "other.pem"), f"https://{server.host}")
    assert door.post(b"msg0") == Code.UNREACHABLE
    assert server.seen == []


@pytest.mark.parametrize(
    ("server", "code"),
    [(57 * 365, Code.OK), (-72 * 365, Code.OK), (-2, Code.UNREACHABLE), (-3650, Code.UNREACHABLE)],
    ids=["clock in 1970", "clock in 2099", "just expired", "long expired"],
    indirect=["server"],
)
def test_certificates_dates_count_unless_the_clock_is_plainly_wrong(
    server, open_door, tmp_path, code
):
    url = f"https://{server.host}"
    assert open_door(server.authority, url).post(b"msg0") == code
    assert open_door(write_identity(tmp_path / "other.pem"), url).post(b"") == Code.UNREACHABLE


def test_server_under_another_name_gets_no_request(server, door):
    assert door.post(b"msg0", f"localhost:{server.server_port}") == Code.UNREACHABLE
    assert server.seen == []


def test_plain_http_is_never_dialled(server, open_door):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        door = open_door(server.authority, f"http://127.0.0.1:{listener.getsockname()[1]}")
        assert door.post(b"msg0") == Code.UNREACHABLE
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


def test_closed_port_is_unreachable(door):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        assert door.post(b"msg0", f"127.0.0.1:{unused.getsockname()[1]}") == Code.UNREACHABLE


@pytest.mark.parametrize("wait", ["read", "write", "post", "receive"])
def test_stop_ends_a_wait(server, door, wait):
    if wait == "read":
        door.send(READ, 0, 1)
    elif wait == "write":
        door.send(WRITE, 1, payload=bytes(PAYLOAD_MAX))
    elif wait == "post":
        door.send(POST, 0, HANDSHAKE, b"\0silence")
        assert server.waiting.wait(30)
    else:
        assert door.post(b"stall") == Code.OK
        door.send(RECEIVE, 0, 100)
    door.stop.write(b"!")
    assert door.reply() == (Code.STOPPED, b"")
