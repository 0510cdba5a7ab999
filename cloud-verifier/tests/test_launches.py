"""What the verifier answers when a runtime attests a launch: a verdict, a lease and a key."""

import json
import random
from dataclasses import replace

import pytest
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from watz_sdk.codes import Code
from watz_sdk.compiler import compile_module
from watz_sdk.errors import WatzError
from watz_sdk.formats import mqtt
from watz_sdk.formats.bundle import TARGET
from watz_sdk.formats.channel import LAUNCH, RENEWAL
from watz_sdk.formats.fields import sha256
from watz_sdk.formats.manifest import Manifest

from .fleet import eventually, module, refusal_of

DAY = 86400
OLD_TARGET = "aarch64-wamr2.0.0-1"
MARK = random.Random(5).randbytes(32)


def confidential(data=MARK):
    return module(data, manifest=Manifest(confidential=True))


def lease_given(board, asked=LAUNCH):
    channel = board.handshake()
    msg3 = board.post("/v1/attest/evidence", board.msg2(channel, asked))
    channel.open_msg3(msg3)
    return channel.lease_in(msg3)


def download(line, board):
    return board.download(*line.fleet.desired(board).apps)


def test_a_launch_is_attested_with_no_secret_and_logged(fleet, board, app):
    assert board.attest(LAUNCH) == (1, b"")
    entry = fleet.client.call("GET", "/v1/attestations", app=app)[0]
    assert (entry["purpose"], entry["secret"], entry["verdict"]) == ("launch", None, "ok")
    assert refusal_of(board.attest, LAUNCH, anchor=bytes(32)) == Code.ANCHOR_MISMATCH
    assert refusal_of(board.attest, LAUNCH, secure_boot=False) == Code.SECURE_BOOT_OFF
    board.identity = replace(board.identity, release=bytes(32))
    assert refusal_of(board.attest, LAUNCH) == Code.RELEASE_NOT_APPROVED


def test_raising_the_minimum_version_withdraws_earlier_releases_for_good(line, watz, app):
    (board,) = line.established("first", 1)
    first = line.launch(board)
    line.succeed(line.push("second"), board)
    assert line.attest(board, launch=first) == (1, b"")

    assert "no version 3" in watz("release", "minimum", app, 3, status=1)
    assert watz("release", "minimum", app, 2) == f"The minimum version of {app} is 2.\n"
    assert refusal_of(line.attest, board, launch=first) == Code.VERSION_WITHDRAWN
    told = line.launch(board)
    assert (told.version, told.minimum_version) == (2, 2)
    assert line.attest(board) == (2, b"")

    listed = json.loads(watz("release", "list", app, "--json"))
    assert [(r["version"], r["withdrawn"]) for r in listed] == [(1, True), (2, False)]
    assert "never lower" in watz("release", "minimum", app, 1, status=1)
    with pytest.raises(WatzError, match="whose minimum is 2"):
        line.push("first")


def test_a_lease_comes_with_each_answer_until_it_is_lifted(board, watz, app, tmp_path):
    assert lease_given(board) == 0
    assert "at least an hour" in watz("secret", "lease", app, "default", "59m", status=1)
    assert "no secret called" in watz("secret", "lease", app, "typo", "1d", status=1)
    watz("secret", "lease", app, "default", "2d")
    assert {lease_given(board, asked) for asked in (LAUNCH, RENEWAL, "default")} == {2 * DAY}

    (tmp_path / "key").write_bytes(b"key")
    watz("secret", "set", app, "key", tmp_path / "key", "--lease", "1d")
    assert lease_given(board, "default") == DAY
    assert json.loads(watz("secret", "leases", app, "--json")) == [
        {"secret": "default", "seconds": 2 * DAY},
        {"secret": "key", "seconds": DAY},
    ]
    watz("secret", "unlease", app, "key")
    watz("secret", "unlease", app, "default")
    assert lease_given(board, RENEWAL) == 0


@pytest.mark.parametrize("withdrawal", ["grant", "delete"])
def test_a_withdrawn_grant_is_not_renewed_and_frees_no_holder(board, watz, app, withdrawal):
    watz("secret", "lease", app, "default", "1d")
    watz("secret", withdrawal, app, "default")
    assert refusal_of(board.attest, RENEWAL) == Code.SECRET_NOT_GRANTED
    assert lease_given(board, LAUNCH) == 0


def test_a_confidential_release_is_stored_and_sent_encrypted(fleet, line):
    (board,) = line.add()
    line.push("secret", wasm=confidential())
    data, bundle = download(line, board)
    assert MARK not in data

    tables = fleet.sql("SELECT tablename FROM pg_tables WHERE schemaname = 'public'")
    rows = " UNION ALL ".join(f"SELECT t::text AS row FROM {name} t" for (name,) in tables)
    holding = f"SELECT count(*) FROM ({rows}) AS rows WHERE strpos(row, $1) > 0"
    assert fleet.sql(holding, MARK.hex())[0][0] == 0
    line.client.upload(module(MARK[::-1]))
    assert fleet.sql(holding, MARK[::-1].hex())[0][0] == 2

    key = line.attest(board)[1]
    code = AESGCM(key).decrypt(bundle.aot[:12], bundle.aot[12:], None)
    assert code == compile_module(confidential()) and MARK in code


def test_a_releases_key_goes_only_to_a_board_that_is_to_run_that_launch(fleet, line):
    (board,) = line.add()
    line.succeed(line.push("first", wasm=confidential(b"first")), board)
    first = line.launch(board)
    first_key = line.attest(board)[1]
    assert refusal_of(board.attest, LAUNCH, memory_protected=False) == Code.MEMORY_UNPROTECTED
    assert refusal_of(line.attest, fleet.board(), launch=first) == Code.RELEASE_NOT_APPROVED

    line.succeed(line.push("second", wasm=confidential(b"second")), board)
    assert line.attest(board)[1] != first_key
    assert line.attest(board, launch=first)[1] == first_key
    line.push("third")
    assert refusal_of(line.attest, board, launch=first) == Code.LAUNCH_TOO_OLD


def test_a_board_with_newer_firmware_gets_the_release_compiled_again(fleet, line, app):
    (board,) = line.add(target=TARGET)
    line.succeed(line.push("secret", wasm=confidential(b"again")), board)
    key, launch = line.attest(board)[1], line.launch(board)
    data, before = download(line, board)

    # As after an upgrade of the verifier, with the board's firmware still to follow.
    fleet.sql("UPDATE bundles SET target = $2 WHERE release = $1", before.release, OLD_TARGET)
    eventually(lambda: line.client.releases(app)[0]["targets"] == [OLD_TARGET, TARGET])

    def told(target):
        board.send("state", mqtt.State(0, target=target))
        return board.next_desired()

    def bundle_in(desired):
        (wanted,) = desired.apps
        assert board.launch_of(wanted) == launch
        return board.download(wanted)[1]

    old_hash = sha256(data)
    old = eventually(lambda: (d := told(OLD_TARGET)).apps[0].bundle_hash == old_hash and d)
    assert bundle_in(old).aot == before.aot
    eventually(lambda: not fleet.sql("SELECT FROM board_news"))
    held = fleet.client.device(board.id)["desired_sequence"]
    board.send("state", mqtt.State(held, target=TARGET))
    code = bundle_in(board.next_desired(after=held)).aot
    assert code[:12] != before.aot[:12]
    assert AESGCM(key).decrypt(code[:12], code[12:], None) == compile_module(confidential(b"again"))
