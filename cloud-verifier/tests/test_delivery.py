"""Releases, pushes and the gateway, as a board on the broker sees them."""

import os

import pytest

from watz_sdk.errors import WatzError
from watz_sdk.formats import mqtt
from watz_sdk.formats.fields import sha256
from watz_sdk.formats.manifest import Manifest

from .fleet import eventually, module, unique


def chunks_received(board):
    return [message for message in board.inbox.queue if message.topic.endswith("/chunk")]


def test_push_reaches_a_connected_board_unasked_and_all_of_it_is_signed(fleet, app):
    board = fleet.board().connect()
    before = fleet.desired(board)
    manifest = Manifest(memory=2 << 20)
    defaults = {"arguments": ("own",), "environment": ("A=1", "B=2")}
    wasm = module(os.urandom(600_000), manifest=manifest, **defaults)
    pushed = fleet.client.push(wasm, app, board.id, environment={"B": "x=é"})

    desired = board.next_desired(after=before.sequence)
    (wanted,) = desired.apps
    launch = board.launch_of(wanted)
    assert (desired.device_id, launch.device_id, launch.app) == (board.id, board.id, app)
    assert (launch.arguments, launch.environment) == ((b"own",), (b"A=1", "B=x=é".encode()))
    data, bundle = board.download(wanted)
    assert len(data) > 2 * mqtt.CHUNK_SIZE and sha256(data) == wanted.bundle_hash
    assert (bundle.wasm_hash, bundle.manifest) == (sha256(wasm), manifest)
    assert launch.release == bundle.release == bytes.fromhex(pushed["release"])


def test_later_board_follows_its_group_and_its_numbers_never_go_back(fleet, app):
    old, new = unique("old"), unique("new")
    for group in (old, new):
        fleet.board(group=group)
        fleet.client.push(module(), app, group, arguments=[group])
    board = fleet.board(group=new).connect()
    first = board.launch_of(*fleet.desired(board).apps)
    fleet.client.endorse(board.id, group=old)
    second = board.launch_of(*fleet.desired(board).apps)
    assert (first.arguments, second.arguments) == ((new.encode(),), (old.encode(),))
    assert second.sequence > first.sequence
    fleet.client.endorse(board.id, group=unique("empty"))
    assert fleet.desired(board).apps == ()


def test_latest_push_wins_and_leaves_other_apps_as_they_were(fleet, app):
    group = unique("group")
    board = fleet.board(group=group).connect()
    fleet.client.push(module(), "a-bystander", board.id)
    (bystander,) = fleet.desired(board).apps
    for turn, target in enumerate([board.id, group, board.id]):
        fleet.client.push(module(), app, target, arguments=[str(turn)])
        untouched, latest = fleet.desired(board).apps
        assert board.launch_of(latest).arguments == (str(turn).encode(),)
        assert untouched == bystander


def test_retired_release_leaves_the_board(fleet, board, app):
    fleet.client.retire_release(app, board.identity.release.hex())
    assert fleet.desired(board.connect()).apps == ()


def test_seventeenth_app_is_refused_and_changes_nothing(fleet):
    board = fleet.board().connect()
    for number in range(16):
        fleet.client.push(module(), f"crowd-{number}", board.id)
    before = fleet.desired(board)
    with pytest.raises(WatzError, match="limit of 16 apps"):
        fleet.client.push(module(), "crowd-16", board.id)
    assert fleet.desired(board) == before


def test_board_gets_no_chunk_of_a_bundle_meant_for_another(fleet, board):
    (wanted,) = fleet.desired(board.connect()).apps
    other = fleet.board().connect()
    other.send("fetch", mqtt.Fetch(wanted.bundle_hash, 0))
    fleet.settle(other)
    assert chunks_received(other) == []
    assert board.download(wanted)[1].release == wanted.release


def test_revoked_board_is_served_nothing_and_not_heard(fleet, board, app):
    (wanted,) = fleet.desired(board.connect()).apps
    fleet.settle(board)
    board.inbox.queue.clear()
    # As in the moment before the broker bans it, or with a broker that has forgotten the ban.
    fleet.sql("UPDATE devices SET standing = 'revoked' WHERE id = $1", board.id)
    board.send("state", mqtt.State(12345))
    board.send("fetch", mqtt.Fetch(wanted.bundle_hash, 0))
    board.write(app, b"still here")
    fleet.settle(board)
    assert board.inbox.empty()
    assert fleet.client.logs(app) == []
    assert fleet.client.device(board.id)["reported_sequence"] == 0


def test_status_follows_reports_and_the_last_will(fleet):
    board = fleet.board().connect()
    assert fleet.client.device(board.id)["status"] == "offline"
    fleet.desired(board)
    eventually(lambda: fleet.client.device(board.id)["status"] == "online")
    board.disconnect()
    eventually(lambda: fleet.client.device(board.id)["status"] == "offline")


def test_logs_are_put_in_order_without_repeats_or_other_boards_claims(fleet, board, app):
    intruder = fleet.board().connect()
    intruder.write(app, b"forged")
    board.connect()
    text = "größe\n".encode()
    first, second = (mqtt.Log(app, bytes(8), a, 1, text[a:b]) for a, b in [(0, 3), (3, None)])
    for log in (second, first, second):
        board.send("log", log)
    fleet.settle(board)
    assert "".join(entry["text"] for entry in fleet.client.logs(app)) == "größe\n"
    assert fleet.client.logs(app, intruder.id) == []


def test_gateway_takes_any_message_in_its_stride(fleet, board, app):
    log_file = fleet.services.verifier.log_file
    logged_before = len(log_file.read_text())
    (wanted,) = fleet.desired(board.connect()).apps
    for subject in ("state", "fetch", "log", "offline", "unknown", "state/deeper"):
        for payload in (b"", b"\xff" * 9, b"\x81" * 5000, b"\x83\x01\x00\x9b" + b"\xff" * 8):
            board.send(subject, payload)
    board.send("log", bytes(500_000))
    most = 2**64 - 1
    board.send("fetch", mqtt.Fetch(wanted.bundle_hash, 2**64 - mqtt.CHUNK_SIZE))
    board.send("log", mqtt.Log(app, bytes(8), most, 2, b"\0\xff"))
    extreme = mqtt.AppState(app, bytes(32), most, "failed", most, most, "nul\0")
    board.send("state", mqtt.State(most, (extreme, extreme)))

    eventually(lambda: fleet.client.device(board.id)["reported_sequence"] == most)
    assert fleet.client.device(board.id)["apps"][app]["code"] == most
    assert [entry["offset"] for entry in fleet.client.logs(app)] == [most]
    logged = log_file.read_text()[logged_before:]
    assert "traceback" not in logged and "not connected" not in logged
