import io
import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from watz_sdk.codes import Code
from watz_sdk.errors import WatzError
from watz_sdk.formats import cbor
from watz_sdk.formats.channel import Msg2
from watz_sdk.formats.evidence import Kind
from watz_sdk.formats.manifest import Manifest
from watz_sdk.formats.refusal import Refusal
from watz_verifier.devices.reports import MOST_PENDING

from .fleet import module, refusal_of, unique
from .simulated_board import FIRMWARE


def test_endorsed_board_gets_the_secret_and_the_log_says_so(fleet, board, app):
    assert board.attest() == (1, b"model")
    (entry,) = fleet.client.attestations(board.id)
    assert (entry["verdict"], entry["app"], entry["secret_version"]) == ("ok", app, 1)
    assert entry["evidence"]["release"] == board.identity.release.hex()


LIES = [
    ({"kind": Kind.APP}, Code.WRONG_EVIDENCE_KIND, "kind"),
    ({"anchor": bytes(32)}, Code.ANCHOR_MISMATCH, "anchor"),
    ({"emulated": True}, Code.EMULATED_DEVICE, "emulated"),
    ({"memory_protected": False}, Code.MEMORY_UNPROTECTED, "memory_protected"),
    ({"secure_boot": False}, Code.SECURE_BOOT_OFF, "secure_boot"),
    *(
        ({"firmware": replace(FIRMWARE, **change)}, Code.FIRMWARE_NOT_ACCEPTED, "firmware")
        for change in (
            {"optee_hash": bytes(32)},
            {"ta_hash": bytes(32)},
            {"version": 2**64 - 1},
            {"board": "test-board\0"},
        )
    ),
]


@pytest.mark.parametrize(("lies", "code", "claim"), LIES)
def test_one_wrong_claim_gets_no_secret_and_no_certificate(fleet, board, lies, code, claim):
    assert refusal_of(board.attest, **lies) == code
    assert refusal_of(board.enrol, **lies) == code
    entries = fleet.client.attestations(board.id)
    assert [entry["purpose"] for entry in entries] == ["secret", "enrolment"]
    for entry in entries:
        assert (entry["code"], entry["claim"]) == (code, claim)
        assert entry["expected"] != entry["observed"]


def test_evidence_for_one_purpose_does_not_serve_the_other(board):
    assert refusal_of(board.attest, kind=Kind.PLATFORM) == Code.WRONG_EVIDENCE_KIND
    assert refusal_of(board.enrol, kind=Kind.CHANNEL) == Code.WRONG_EVIDENCE_KIND


def test_the_earliest_code_wins(board):
    lies = {"secure_boot": False, "emulated": True, "firmware": replace(FIRMWARE, version=9)}
    assert refusal_of(board.attest, "unset", **lies) == Code.EMULATED_DEVICE


def test_unknown_board_is_refused_and_pending_until_endorsed(fleet, board):
    stranger = fleet.stranger()
    stranger.identity = board.identity
    assert refusal_of(stranger.attest) == Code.DEVICE_NOT_ENDORSED
    assert refusal_of(stranger.enrol) == Code.DEVICE_NOT_ENDORSED
    listed = fleet.client.device(stranger.id)
    assert (listed["status"], listed["public_key"]) == ("pending", stranger.point.hex())
    with pytest.raises(WatzError, match="16 or more digits"):
        fleet.client.endorse(stranger.id[:15])
    fleet.client.endorse(stranger.id[:16].upper())
    assert stranger.attest() == (1, b"model")


def test_pending_boards_are_capped_and_the_newest_stays(fleet, board):
    fleet.sql(
        """INSERT INTO devices (id, public_key, standing, last_seen)
           SELECT md5(n::text), '', 'pending', now() - interval '1 day'
           FROM generate_series(1, $1) n""",
        MOST_PENDING,
    )
    stranger = fleet.stranger()
    assert refusal_of(stranger.enrol) == Code.DEVICE_NOT_ENDORSED
    status = {device["id"]: device["status"] for device in fleet.client.devices()}
    fleet.sql("DELETE FROM devices WHERE public_key = ''")
    assert list(status.values()).count("pending") == MOST_PENDING
    assert (status[stranger.id], status[board.id]) == ("pending", "offline")


def test_revoked_board_gets_no_secret_even_in_a_session_opened_before(fleet, board):
    channel = board.handshake()
    fleet.client.revoke(board.id)
    assert refusal_of(board.finish, channel, board.msg2(channel)) == Code.DEVICE_REVOKED
    assert refusal_of(board.enrol) == Code.DEVICE_REVOKED
    assert fleet.client.device(board.id)["status"] == "revoked"


def test_retired_firmware_gets_no_secret(fleet, board):
    firmware = replace(FIRMWARE, board=unique("board"))
    fleet.accept(firmware)
    assert board.attest(firmware=firmware) == (1, b"model")
    fleet.client.retire_firmware(
        firmware.board, 1, FIRMWARE.optee_hash.hex(), FIRMWARE.ta_hash.hex()
    )
    assert refusal_of(board.attest, firmware=firmware) == Code.FIRMWARE_NOT_ACCEPTED


@pytest.mark.parametrize(
    "change", [{"release": bytes(32)}, {"wasm_hash": bytes(32)}, {"app": "_run-0123456789abcdef"}]
)
def test_code_that_was_not_pushed_for_the_app_gets_no_secret(board, change):
    board.identity = replace(board.identity, **change)
    assert refusal_of(board.attest) == Code.RELEASE_NOT_APPROVED


def test_another_app_gets_no_secret_under_either_name(fleet, board, app):
    other = fleet.client.push(module(b"other"), unique("other"), board.id)
    board.seal(other)
    assert refusal_of(board.attest) == Code.SECRET_NOT_GRANTED
    board.seal(other, app=app)
    assert refusal_of(board.attest) == Code.RELEASE_NOT_APPROVED


def test_retired_release_gets_no_secret(fleet, board, app):
    fleet.client.retire_release(app, board.identity.release.hex())
    assert refusal_of(board.attest) == Code.RELEASE_NOT_APPROVED


def test_secret_must_be_in_the_releases_manifest(fleet, board, app):
    fleet.client.set_secret(app, "extra", io.BytesIO(b"more"))
    assert refusal_of(board.attest, "extra") == Code.SECRET_NOT_GRANTED
    board.seal(fleet.client.push(module(manifest=Manifest(secrets=("extra",))), app, board.id))
    assert board.attest("extra") == (1, b"more")
    assert refusal_of(board.attest) == Code.SECRET_NOT_GRANTED


def test_grant_to_a_group_outlasts_new_versions_until_lifted(fleet, board, app):
    fleet.client.set_secret(app, "default", io.BytesIO(b"two"), groups=["granted"])
    assert refusal_of(board.attest) == Code.SECRET_NOT_GRANTED
    fleet.client.set_secret(app, "default", io.BytesIO(b"three"))
    fleet.client.endorse(board.id, group="granted")
    assert board.attest() == (3, b"three")
    fleet.client.endorse(board.id, group="elsewhere")
    assert refusal_of(board.attest) == Code.SECRET_NOT_GRANTED
    fleet.client.set_secret(app, "default", io.BytesIO(b"four"), groups=["all"])
    assert board.attest() == (4, b"four")


def test_the_same_msg2_sent_many_times_at_once_releases_one_secret(board):
    channel = board.handshake()
    msg2 = board.msg2(channel)

    def send(_):
        try:
            return board.finish(channel, msg2)
        except Refusal as refusal:
            return refusal.code

    with ThreadPoolExecutor(8) as threads:
        results = list(threads.map(send, range(8)))
    assert (results.count((1, b"model")), results.count(Code.REPLAYED)) == (1, 7)


def test_a_refusal_uses_the_session_up(board):
    channel = board.handshake()
    lie = board.msg2(channel, secure_boot=False)
    assert refusal_of(board.finish, channel, lie) == Code.SECURE_BOOT_OFF
    assert refusal_of(board.finish, channel, board.msg2(channel)) == Code.REPLAYED


def test_altered_msg2_is_refused_and_does_not_use_the_session_up(board):
    channel = board.handshake()
    msg2 = board.msg2(channel)
    altered = msg2[:-1] + bytes([msg2[-1] ^ 1])
    assert refusal_of(board.finish, channel, altered) == Code.MESSAGE_ALTERED
    assert board.finish(channel, msg2) == (1, b"model")


def test_altered_evidence_is_refused_and_not_put_down_to_the_board(fleet, board):
    channel = board.handshake()
    evidence = board.evidence(Kind.CHANNEL, channel.anchor).replace(b"t" * 32, b"u" * 32)
    msg2 = channel.seal_msg2("default", evidence)
    assert refusal_of(board.finish, channel, msg2) == Code.BAD_SIGNATURE
    assert fleet.client.attestations(board.id) == []


def test_unknown_or_expired_session_is_refused(fleet, board):
    channel = board.handshake()
    unknown = Msg2(os.urandom(16), bytes(32)).encode()
    assert refusal_of(board.finish, channel, unknown) == Code.UNKNOWN_SESSION
    age = "UPDATE tickets SET expires_at = expires_at - interval '120 s' WHERE id = $1"
    fleet.sql(age, channel.session)
    assert refusal_of(board.finish, channel, board.msg2(channel)) == Code.UNKNOWN_SESSION


def test_session_keys_are_encrypted_at_rest(fleet, board):
    channel = board.handshake()
    ((stored,),) = fleet.sql("SELECT sealed FROM tickets WHERE id = $1", channel.session)
    assert channel.up not in stored and channel.down not in stored


@pytest.mark.parametrize("path", ["/v1/attest/handshake", "/v1/attest/evidence", "/v1/enrol"])
@pytest.mark.parametrize(
    ("body", "code"),
    [
        (b"", Code.MALFORMED),
        (b"{}", Code.MALFORMED),
        (b"\x81\x02", Code.UNSUPPORTED_VERSION),
        (bytes(8193), Code.TOO_LARGE),
    ],
    ids=["empty", "json", "version-2", "too-large"],
)
def test_bad_body_gets_its_code(fleet, path, body, code):
    assert refusal_of(fleet.stranger().post, path, body) == code


def test_point_off_the_curve_gets_no_handshake(fleet):
    msg0 = cbor.message(0, b"\x04" + bytes(64))
    assert refusal_of(fleet.stranger().post, "/v1/attest/handshake", msg0) == Code.BAD_POINT
