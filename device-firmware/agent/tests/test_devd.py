"""watz-devd, built for the host and listening on loopback."""

import os
import random
import signal
import socket
import struct
import subprocess
import threading
import time
from contextlib import suppress

import pytest

from watz_sdk.paths import built

TOKEN, COMMAND, STDIN, STDOUT, STDERR, EXIT = range(1, 7)
SECRET = b"0123456789abcdef"
LARGE = random.Random(1).randbytes(24 << 20)


def frame(type, payload=b""):
    return struct.pack(">BI", type, len(payload)) + payload


def greeting(*argv, token=SECRET):
    return frame(TOKEN, token) + frame(COMMAND, b"".join(os.fsencode(a) + b"\0" for a in argv))


def connect(port):
    return socket.create_connection(("127.0.0.1", port), timeout=60)


@pytest.fixture(scope="module")
def port(tmp_path_factory):
    token = tmp_path_factory.mktemp("devd") / "token"
    token.write_bytes(SECRET)
    # Bound but not listening, this keeps the port from others while the server binds it too.
    with socket.socket() as holder:
        holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        holder.bind(("127.0.0.1", 0))
        port = holder.getsockname()[1]
        command = [built("linux-tests/bin/watz-devd"), str(port), token, "127.0.0.1"]
        with subprocess.Popen(command) as server:
            try:
                while server.poll() is None:
                    with suppress(ConnectionRefusedError), connect(port):
                        break
                    time.sleep(0.01)
                yield port
            finally:
                server.terminate()


def exchange(port, request):
    """Send and receive at once; return what came, by frame type."""
    received = {STDOUT: bytearray(), STDERR: bytearray(), EXIT: bytearray()}
    with connect(port) as client, client.makefile("rb") as answers:

        def send():
            with suppress(ConnectionError):
                client.sendall(request)

        sender = threading.Thread(target=send)
        sender.start()
        with suppress(ConnectionResetError):
            while head := answers.read(5):
                type, size = struct.unpack(">BI", head)
                assert size <= 65536 and not received[EXIT]
                received[type] += answers.read(size)
        sender.join()
    return received[STDOUT], received[STDERR], list(received[EXIT])


def run(port, *argv, input=b""):
    pieces = (frame(STDIN, input[at : at + 65536]) for at in range(0, len(input), 65536))
    return exchange(port, greeting(*argv) + b"".join(pieces) + frame(STDIN))


def test_command_gets_its_arguments_and_gives_its_streams_and_status(port):
    script = 'cat; printf "<%s>" "$@" >&2; exit 3'
    result = run(port, "sh", "-c", script, "sh", "a b", "", input=b"in")
    assert result == (b"in", b"<a b><>", [3])


def test_killed_command_gives_128_and_the_signal(port):
    assert run(port, "sh", "-c", "kill -PIPE $$") == (b"", b"", [128 + signal.SIGPIPE])


def test_missing_program_gives_127_and_a_reason(port):
    _, error, status = run(port, "no-such-program")
    assert b"cannot run no-such-program" in error
    assert status == [127]


def test_large_input_and_output_pass_at_once(port):
    assert run(port, "tee", "/dev/stderr", input=LARGE) == (LARGE, LARGE, [0])


def test_unread_input_loses_no_output(port):
    result = run(port, "head", "-c", "1000000", "/dev/zero", input=LARGE)
    assert result == (bytes(1000000), b"", [0])


def test_background_job_does_not_hold_up_the_exit(port, tmp_path):
    os.mkfifo(gate := tmp_path / "gate")
    result = run(port, "sh", "-c", 'cat "$0" & echo started', gate)
    gate.write_bytes(b"")
    assert result == (b"started\n", b"", [0])


@pytest.mark.parametrize("token", [b"", SECRET[:-1], SECRET + b"0", SECRET[:-1] + b"0"])
def test_wrong_token_runs_nothing(port, tmp_path, token):
    assert exchange(port, greeting("touch", tmp_path / "ran", token=token)) == (b"", b"", [])
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    "request_",
    [
        frame(COMMAND, b"true\0"),
        struct.pack(">BI", TOKEN, 65537),
        frame(TOKEN, SECRET) + frame(COMMAND),
        frame(TOKEN, SECRET) + frame(COMMAND, b"true"),
        greeting("cat") + frame(EXIT, b"\0"),
    ],
    ids=["no token", "long frame", "no command", "no final NUL", "wrong frame"],
)
def test_bad_frame_closes_the_connection(port, request_):
    assert exchange(port, request_) == (b"", b"", [])


def test_early_close_ends_the_whole_process_group(port, tmp_path):
    os.mkfifo(held := tmp_path / "held")
    with connect(port) as client:
        client.sendall(greeting("sh", "-c", '(echo up; exec sleep 100) > "$0" & wait', held))
        with held.open("rb") as pipe:
            assert pipe.readline() == b"up\n"
            client.close()
            started = time.monotonic()
            assert pipe.read() == b""
            assert time.monotonic() - started < 50
