"""A real TA asks the real verifier for a secret, and gets it only when everything is in order."""

import dataclasses
import io
import random

import pytest

from watz_provisioning.dev_fleet import accept_firmware
from watz_provisioning.emulator.board import HOST_ADDRESS
from watz_provisioning.firmware.optee_image import WATZ_TA
from watz_provisioning.firmware.signing import built_optee, sign_firmware
from watz_sdk.codes import Code
from watz_sdk.formats.handshake import answer_msg0
from watz_sdk.formats.keys import new_key, point_of

from .harness import Bench, approve, c_app, flip, received, unique
from .relay import Relay

# Three records: two whole ones and a rest.
MODEL = random.Random(1).randbytes(2 * 65536 + 100)
HEAD, RECORD = 32, 65536 + 16


@pytest.fixture
def granted(client, app):
    """`app` has an approved release, and MODEL is its secret."""
    approve(client, c_app("fetch"), app)
    client.set_secret(app, "default", io.BytesIO(MODEL))
    return app


@pytest.fixture
def relay(fleet):
    relay = Relay(fleet.services)
    yield relay
    relay.close()


def fetch(bench, app, *arguments, wasm=None):
    return bench.run(wasm or c_app("fetch"), *arguments, app=app).stdout.decode()


def fetch_through(relay, bench, app):
    settings = f"verifier = https://{relay.host}\nauthority = /etc/watz/authority.pem\n"
    bench.board.put("/tmp/relay.conf", settings.encode())
    command = bench.install(bench.documents(c_app("fetch"), app=app))
    command = command.replace("watzctl", "watzctl --config /tmp/relay.conf")
    return bench.board.run("sh", "-c", command).stdout.decode()


def booted(fleet, board, firmware):
    board.power_on(firmware.chain, fleet.site(runs_agent=False))
    return Bench(board, fleet.keys)


@pytest.mark.parametrize("size", [0, 1, 65536, len(MODEL)])
def test_the_approved_app_on_an_endorsed_board_gets_its_secret(client, small, granted, size):
    client.set_secret(granted, "default", io.BytesIO(MODEL[:size]))
    assert fetch(small, granted) == received(MODEL[:size])
    assert client.attestations(small.id, granted)[-1]["verdict"] == "ok"


def test_a_board_gets_no_model_until_it_is_endorsed_nor_once_it_is_revoked(
    fleet, client, new_board, small_firmware, granted
):
    bench = booted(fleet, new_board(), small_firmware)
    assert fetch(bench, granted) == "receive device_not_endorsed\n"
    client.endorse(bench.public_key)
    assert fetch(bench, granted) == received(MODEL)
    client.revoke(bench.id)
    assert fetch(bench, granted) == "receive device_revoked\n"


def test_firmware_that_is_signed_but_not_accepted_gets_no_model(
    fleet, client, new_board, small_firmware, granted
):
    optee = built_optee("small")
    optee.body[optee.span_of(WATZ_TA).stop - 1] ^= 1  # in a section header, which nothing reads
    firmware = sign_firmware(fleet.keys, "small", optee)
    bench = booted(fleet, new_board(), firmware)
    client.endorse(bench.public_key)

    assert fetch(bench, granted) == "receive firmware_not_accepted\n"
    observed = client.attestations(bench.id, granted)[-1]["observed"]
    assert observed["ta_hash"] == firmware.measurements.ta_hash
    assert observed["ta_hash"] != small_firmware.measurements.ta_hash
    accept_firmware(client, firmware)
    assert fetch(bench, granted) == received(MODEL)


def test_a_board_with_blank_fuses_says_so_and_gets_no_model(
    fleet, client, new_board, small_firmware, granted
):
    open_chain = dataclasses.replace(small_firmware.chain, root_key_hash=bytes(32))
    bench = booted(fleet, new_board(), dataclasses.replace(small_firmware, chain=open_chain))
    client.endorse(bench.public_key)
    assert fetch(bench, granted) == "receive secure_boot_off\n"


def test_another_app_with_the_same_code_gets_no_model(client, small, granted):
    other = unique("other")
    approve(client, c_app("fetch"), other)
    assert fetch(small, other) == "receive secret_not_granted\n"


def test_other_code_under_the_apps_name_gets_no_model(small, granted):
    other_code = c_app("fetch", flags=("-O1",))
    assert fetch(small, granted, wasm=other_code) == "receive release_not_approved\n"


def test_watz_run_gets_no_model(small, granted):
    assert fetch(small, None) == "receive release_not_approved\n"


def test_an_app_kind_quote_gets_no_model(small, granted):
    assert fetch(small, granted, "own-anchor") == "receive wrong_evidence_kind\n"


def test_a_quote_from_another_session_gets_no_model(small, granted):
    assert fetch(small, granted, "other-session") == "receive anchor_mismatch\n"


def test_an_app_cannot_ask_for_what_its_manifest_does_not_name(fleet, small, granted):
    assert fetch(small, granted, wasm=c_app("fetch", secrets=())) == "send not_in_manifest\n"
    host = f"{HOST_ADDRESS}:{fleet.services.port}"
    assert fetch(small, granted, "", host) == "handshake not_in_manifest\n"


def test_an_app_can_name_its_verifier_and_that_verifiers_key(fleet, client, small, granted):
    host = f"{HOST_ADDRESS}:{fleet.services.port}"
    wasm = c_app("fetch", verifiers=(host,))
    approve(client, wasm, granted)
    right, wrong = (point_of(key)[1:].hex() for key in (fleet.keys.verifier_key, new_key()))
    assert fetch(small, granted, "", host, right, wasm=wasm) == received(MODEL)
    assert fetch(small, granted, "", host, wrong, wasm=wasm) == "handshake false_verifier\n"


def test_the_relay_sees_neither_the_evidence_nor_the_model(relay, small, granted):
    assert fetch_through(relay, small, granted) == received(MODEL)
    traffic = b"".join(message for messages in relay.seen.values() for message in messages)
    assert len(traffic) > len(MODEL)
    for private in (MODEL[:16], MODEL[-16:], granted.encode(), bytes.fromhex(small.public_key)):
        assert private not in traffic


def test_a_false_verifier_gets_no_evidence(relay, small, granted):
    relay.changes[1] = lambda _: answer_msg0(relay.seen[0][-1], new_key(), new_key(), bytes(16))[0]
    assert fetch_through(relay, small, granted) == "handshake false_verifier\n"
    assert relay.seen[2] == []


def swap_records(msg3):
    first, second = msg3[HEAD:][:RECORD], msg3[HEAD + RECORD :][:RECORD]
    return msg3[:HEAD] + second + first + msg3[HEAD + 2 * RECORD :]


ALTERATIONS = {
    "msg0's point": (0, lambda m: flip(m, -1), "handshake bad_point"),
    "msg0 as a whole": (0, lambda m: m[:5] + point_of(new_key()), "handshake false_verifier"),
    "msg1's session": (1, lambda m: flip(m, 4), "handshake false_verifier"),
    "msg1's point": (1, lambda m: flip(m, 40), "handshake bad_point"),
    "msg1's signature": (1, lambda m: flip(m, -30), "handshake false_verifier"),
    "msg1's confirmation": (1, lambda m: flip(m, -1), "handshake message_altered"),
    "msg1's length": (1, lambda m: m + b"\0", "handshake malformed"),
    "msg2's session": (2, lambda m: flip(m, 4), "send unknown_session"),
    "msg2's evidence": (2, lambda m: flip(m, 100), "send message_altered"),
    "msg3's head": (3, lambda m: flip(m, 15), "receive message_altered"),
    "msg3's last record": (3, lambda m: flip(m, -20), "receive message_altered"),
    "msg3's order": (3, swap_records, "receive message_altered"),
    "msg3's length": (3, lambda m: m[: HEAD + 2 * RECORD], "receive stream_cut"),
}  # fmt: skip


@pytest.mark.parametrize("what", ALTERATIONS)
def test_an_altered_message_gives_no_model(relay, small, granted, what):
    number, change, outcome = ALTERATIONS[what]
    relay.changes[number] = change
    assert fetch_through(relay, small, granted) == f"{outcome}\n"


@pytest.mark.parametrize(
    ("number", "outcome"),
    [(1, "handshake false_verifier"), (2, "send replayed"), (3, "receive message_altered")],
)
def test_a_replayed_message_gives_no_model(relay, small, granted, number, outcome):
    assert fetch_through(relay, small, granted) == received(MODEL)
    relay.changes[number] = lambda _: relay.seen[number][0]
    assert fetch_through(relay, small, granted) == f"{outcome}\n"


def test_each_misuse_of_a_wasi_ra_call_has_its_published_result(client, small, app):
    approve(client, c_app("ra_calls"), app)
    client.set_secret(app, "default", io.BytesIO(b"model"))
    lines = small.run(c_app("ra_calls"), app=app).stdout.decode().splitlines()
    assert {name: int(value) for name, value in (line.split("=") for line in lines)} == {
        **dict.fromkeys(["send", "receive", "dispose", "dispose_by_other_name"], 0),
        **dict.fromkeys(["anchor_outside", "handle_outside", "host_outside"], 2),
        **dict.fromkeys(["key_outside", "buffer_outside"], 2),
        **dict.fromkeys(["no_such_context", "receive_before_send", "send_again"], 3),
        **dict.fromkeys(["receive_again", "dispose_again"], 3),
        **dict.fromkeys(["no_such_quote", "send_unknown_quote", "dispose_quote_again"], 4),
        **dict.fromkeys(["fifth_context", "fifth_quote"], 5),
        **dict.fromkeys(["anchor_short", "anchor_long", "half_a_key"], Code.BAD_ARGUMENT),
        "anchor_size": Code.BAD_ARGUMENT,
        "key_off_curve": Code.BAD_POINT,
        "short_buffer": Code.SHORT_BUFFER,
        "needed": len(b"model"),
    }
