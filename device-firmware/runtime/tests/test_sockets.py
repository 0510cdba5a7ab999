"""Sockets on the host port. Every peer is the app itself or the test."""

import signal
import socket
import threading

import pytest

from .harness import PATIENCE, REFUSED, STOPPED, finish, pattern, program


@pytest.fixture(scope="module")
def sockets():
    return program("sockets")


@pytest.fixture
def server():
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.settimeout(PATIENCE)
        yield server


def assert_echoes(peer):
    data = pattern(3 << 20)

    def send():
        peer.sendall(data)
        peer.shutdown(socket.SHUT_WR)

    with peer, peer.makefile("rb") as answer:
        peer.settimeout(PATIENCE)
        threading.Thread(target=send).start()
        assert answer.read() == data


@pytest.mark.parametrize(
    ("case", "scheme"),
    [("tcp", "tcp"), ("without_blocking", "tcp"), ("udp", "udp"), ("too_many", "udp")],
)
def test_app_talks_to_itself(host, sockets, case, scheme):
    address = host.address(scheme)
    host.allow(listen=(address,), connect=(address,))
    assert host.run(sockets, case, address) == (0, "", "")


def test_listener_is_open_from_the_start(host, sockets):
    host.allow(listen=(address := host.address(),))
    process = host.start(sockets, "serve")
    assert process.stdout.readline() == b"listening\n"
    assert_echoes(socket.create_connection(("127.0.0.1", int(address.rpartition(":")[2]))))
    assert finish(process) == (0, "", "")


def test_app_connects_by_name(host, sockets):
    family, *_, (first, *_) = socket.getaddrinfo("localhost", 0, type=socket.SOCK_STREAM)[0]
    with socket.create_server((first, 0), family=family) as server:
        server.settimeout(PATIENCE)
        host.allow(connect=(address := f"tcp://localhost:{server.getsockname()[1]}",))
        process = host.start(sockets, "call", address)
        assert_echoes(server.accept()[0])
    assert finish(process) == (0, "", "")


def test_address_outside_the_manifest_is_never_contacted(host, sockets, server):
    there = f"127.0.0.1:{server.getsockname()[1]}"
    host.allow(connect=(f"udp://{there}", host.address()))
    assert host.run(sockets, "unnamed", f"tcp://{there}", there, "") == (0, "", "")
    server.setblocking(False)
    with pytest.raises(BlockingIOError):
        server.accept()


def test_connecting_and_listening_are_separate_permissions(host, sockets):
    peer, own = host.address(), host.address()
    host.allow(connect=(peer,), listen=(own,))
    assert host.run(sockets, "crossed", peer, own) == (0, "", "")


def test_address_in_use_is_named(host, sockets, server):
    host.allow(listen=(address := f"tcp://127.0.0.1:{server.getsockname()[1]}",))
    status, _, error = host.run(sockets, "serve")
    assert status == REFUSED and f"cannot listen on {address}: the address is in use" in error


def test_app_that_waits_for_a_client_can_be_stopped(host, sockets):
    host.allow(listen=(host.address(),))
    process = host.start(sockets, "serve")
    assert process.stdout.readline() == b"listening\n"
    process.send_signal(signal.SIGTERM)
    assert finish(process) == (STOPPED, "", "")
