"""Streamed secrets on the host port, from a scripted verifier."""

import pytest

from watz_sdk.formats.evidence import Kind
from watz_sdk.formats.keys import new_key

from .harness import program

RECORD = 65536


@pytest.fixture
def receive(host):
    host.allow(secrets=("model", "key"))

    def run(name, capacity=RECORD):
        status, output, error = host.run(program("secrets"), "receive", name, capacity)
        assert (status, error) == (0, "")
        return output.strip()

    return run


@pytest.mark.parametrize(
    ("size", "capacity"),
    [(0, 1), (5, 1), (RECORD, RECORD), (2 * RECORD + 9, 1000), (2 * RECORD + 9, 100000)],
)
def test_secret_arrives_whole_in_reads_of_any_size(verifier, receive, size, capacity):
    verifier.sizes = {"model": size, "key": 1}
    assert receive("model", capacity) == f"ok 7 {size} {size}"


def test_largest_secret_passes_through_a_small_app(verifier, receive):
    verifier.sizes["model"] = size = 256 << 20
    assert receive("model") == f"ok 7 {size} {size}"


def test_evidence_is_for_the_channel_and_owns_up_to_being_a_hosts(host, verifier, receive):
    assert receive("key") == "secret_not_granted 0 0 0"
    [(evidence, anchor)] = verifier.evidence
    assert (evidence.kind, evidence.anchor) == (Kind.CHANNEL, anchor)
    assert evidence.emulated and not evidence.secure_boot and not evidence.memory_protected


def test_name_outside_the_manifest_is_never_asked_for(verifier, receive):
    verifier.sizes["other"] = 1
    assert receive("other") == "not_in_manifest 0 0 0"
    assert not verifier.channels


def test_false_verifier_gets_no_evidence(verifier, receive):
    verifier.key = new_key()
    assert receive("model") == "false_verifier 0 0 0"
    assert not verifier.evidence


@pytest.mark.parametrize("capacity", [1000, RECORD])
@pytest.mark.parametrize(
    ("damage", "result", "records"),
    [
        (lambda a, b, c: [], "stream_cut", 0),
        (lambda a, b, c: [a, b], "stream_cut", 2),
        (lambda a, b, c: [a, b, c[:-1]], "stream_cut", 2),
        (lambda a, b, c: [a, c, b], "message_altered", 1),
        (lambda a, b, c: [a, bytes([b[0] ^ 1]) + b[1:], c], "message_altered", 1),
    ],
)
def test_damaged_stream_is_an_error_and_never_a_short_secret(
    verifier, receive, capacity, damage, result, records
):
    verifier.sizes["model"] = 3 * RECORD
    verifier.damage = lambda sealed: damage(*sealed)
    assert receive("model", capacity) == f"{result} 7 {3 * RECORD} {records * RECORD}"


def test_handles_are_bounded_and_checked(host, verifier):
    verifier.sizes["default"] = 10
    assert host.run(program("secrets"), "misuse", "default") == (0, "", "")
