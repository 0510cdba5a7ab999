"""Sockets through the agent, on the board's own loopback."""

import pytest

from watz_sdk.formats.manifest import Manifest

from .harness import REFUSED
from .runtime_apps import both_ways, outcome, program

TCP, UDP = "tcp://127.0.0.1:8101", "udp://127.0.0.1:8101"


@pytest.mark.parametrize(
    ("case", "address"),
    [
        *(("tcp", TCP), ("without_blocking", TCP), ("udp", UDP), ("too_many", UDP)),
        *(("tcp", "tcp://[::1]:8101"), ("udp", "udp://[::1]:8101")),
    ],
)
def test_app_talks_to_itself(small, case, address):
    result = small.run(program("sockets"), case, address, manifest=both_ways(address))
    assert outcome(result) == (0, "", "")


def test_linux_program_talks_to_a_pre_opened_listener(small):
    documents = small.documents(program("sockets"), "serve", manifest=Manifest(listen=(TCP,)))
    client = "read -r line && echo hello | nc 127.0.0.1 8101"
    assert small.shell(f"{small.install(documents)} | ({client})") == "hello\n"


def test_address_outside_the_manifest_is_refused(small):
    result = small.run(program("sockets"), "unnamed", TCP, manifest=both_ways(UDP))
    assert outcome(result) == (0, "", "")


def test_app_cannot_take_a_privileged_port(small):
    manifest = Manifest(listen=("tcp://127.0.0.1:80",))
    status, _, error = outcome(small.run(program("sockets"), "crossed", manifest=manifest))
    assert status == REFUSED and "the port needs privileges" in error
