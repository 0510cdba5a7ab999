"""A board's life: status, attesting again, revocation, and finding it among many."""

import collections
from dataclasses import replace

import pytest

from watz_sdk.codes import Code
from watz_sdk.errors import WatzError
from watz_sdk.formats import mqtt
from watz_sdk.formats.keys import new_key, point_of

from .fleet import eventually, module, refusal_of, unique
from .simulated_board import FIRMWARE


def online(fleet, board):
    fleet.desired(board.connect())
    assert fleet.status(board) == "online"
    return board


def age(fleet, board, column, by):
    fleet.sql(f"UPDATE devices SET {column} = {column} - interval '{by}' WHERE id = $1", board.id)


def requests_to_attest(board):
    return [message for message in board.inbox.queue if message.topic.endswith("/attest")]


def test_time_alone_makes_a_board_offline_or_stale(fleet):
    silent, old = online(fleet, fleet.board()), online(fleet, fleet.board())
    age(fleet, silent, "last_seen", "85 min")
    age(fleet, old, "attested_at", "48 hours")
    eventually(lambda: (fleet.status(silent), fleet.status(old)) == ("offline", "stale"))
    old.enrol()
    assert fleet.status(old) == "online"


def test_board_is_asked_to_attest_when_it_is_due_and_on_demand(fleet):
    board = online(fleet, fleet.board())
    fleet.settle(board)
    assert requests_to_attest(board) == []
    age(fleet, board, "attest_at", "24 hours")
    board.send("state", mqtt.State(0))
    assert board.receive("attest") == b""
    board.enrol()
    fleet.desired(board)
    fleet.settle(board)
    assert requests_to_attest(board) == []
    fleet.client.call("POST", f"/v1/devices/{board.id}/attest")
    assert board.receive("attest") == b""


def test_board_is_refused_until_its_firmware_is_accepted(fleet, board):
    online(fleet, board)
    firmware = replace(FIRMWARE, board=unique("board"))
    assert refusal_of(board.attest, firmware=firmware) == Code.FIRMWARE_NOT_ACCEPTED
    listed = fleet.client.device(board.id)
    assert (listed["status"], listed["refusal"]) == ("refused", "firmware_not_accepted")
    fleet.accept(firmware)
    board.receive("attest")
    board.enrol(firmware=firmware)
    assert fleet.status(board) == "online"


def test_neither_old_evidence_nor_an_apps_fault_marks_the_board(fleet, board):
    assert refusal_of(board.attest, anchor=bytes(32), secure_boot=False) == Code.ANCHOR_MISMATCH
    assert refusal_of(board.attest, "unset") == Code.SECRET_NOT_GRANTED
    assert fleet.status(board) == "offline"


def test_firmware_below_the_minimum_is_refused_though_accepted(fleet, board):
    old, new = (replace(FIRMWARE, board=kind, version=v) for kind in [unique("b")] for v in (1, 2))
    for firmware in (old, new):
        fleet.accept(firmware)
    assert board.attest(firmware=old) == (1, b"model")
    fleet.client.call("POST", "/v1/firmware/minimums", {"board": old.board, "version": 2})
    assert refusal_of(board.attest, firmware=old) == Code.FIRMWARE_TOO_OLD
    assert refusal_of(board.enrol, firmware=old) == Code.FIRMWARE_TOO_OLD
    assert board.attest(firmware=new) == (1, b"model") and fleet.status(board) == "offline"


def test_known_id_with_another_key_is_refused(fleet, board):
    other = point_of(new_key())
    fleet.sql("UPDATE devices SET public_key = $2 WHERE id = $1", board.id, other)
    assert refusal_of(board.attest) == refusal_of(board.enrol) == Code.DEVICE_KEY_MISMATCH
    with pytest.raises(WatzError, match="another key"):
        fleet.client.endorse(board.point)
    with pytest.raises(WatzError, match="another key"):
        fleet.client.send("POST", "/v1/device-file", f"public_key\n{board.point.hex()}".encode())
    assert fleet.client.device(board.id)["public_key"] == other.hex()


def test_revoked_board_is_cut_off_and_can_neither_send_nor_receive(fleet):
    board, bystander = online(fleet, fleet.board()), online(fleet, fleet.board())
    fleet.client.revoke(board.id)
    eventually(lambda: board.is_cut_off)
    board.disconnect()
    board.connect(enrolment=board.enrolment)
    assert not board.subscribe(f"watz/{board.id}/down/#")
    assert not board.publish(f"watz/{board.id}/up/state", mqtt.State(0).encode())
    assert fleet.desired(bystander) and not bystander.is_cut_off


def test_decommissioned_board_loses_its_apps_and_may_come_back(fleet, board, app):
    before = fleet.desired(board.connect())
    board.write(app, b"private")
    fleet.settle(board)
    fleet.client.call("POST", f"/v1/devices/{board.id}/decommission")
    assert board.next_desired(after=before.sequence).apps == ()
    assert refusal_of(board.attest) == refusal_of(board.enrol) == Code.DEVICE_NOT_ENDORSED
    assert (fleet.status(board), fleet.client.logs(app)) == ("decommissioned", [])
    fleet.sql("UPDATE broker_bans SET since = now() WHERE device_id = $1", board.id)
    eventually(lambda: board.is_cut_off)

    def is_let_in():
        board.disconnect()
        return board.connect().subscribe(f"watz/{board.id}/down/#")

    fleet.client.endorse(board.id)
    eventually(is_let_in)
    assert [wanted.name for wanted in fleet.desired(board).apps] == [app]


def test_names_are_text_in_searches_paths_and_targets(fleet, app):
    group = f"Linie {unique('ü')}/'; --"
    names = [f"{text} {group}" for text in ("100%", "100x", "a_b", "a-b", "../<b>\\")]
    boards = [fleet.board(name=name, group=group) for name in names]
    for text, numbers in {"100%": [0], "A_": [2], "LINIE": range(5), "../<b>\\ L": [4]}.items():
        found = fleet.client.devices(search=text, group=group)
        assert sorted(d["name"] for d in found) == sorted(names[n] for n in numbers), text
    assert [d["id"] for d in fleet.client.devices(search=boards[1].id[:12].upper())] == [
        boards[1].id
    ]
    assert fleet.client.device(names[4])["id"] == boards[4].id
    assert fleet.client.push(module(), app, group)["boards"] == 5


def test_labels_are_merged_removed_and_searched(fleet):
    path, site = f"/v1/devices/{fleet.board().id}", unique("Zürich=")
    fleet.client.call("PATCH", path, {"labels": {"site": site, "rack": "1"}, "group": "g"})
    changed = fleet.client.call(
        "PATCH", path, {"labels": {"rack": None, "row": "2"}, "group": None}
    )
    assert (changed["labels"], changed["group"]) == ({"site": site, "row": "2"}, None)
    assert fleet.client.devices(label=[f"site={site}", "row=2"]) == [changed]
    assert fleet.client.devices(label=[f"site={site}", "rack=1"]) == []
    with pytest.raises(WatzError, match="32 labels"):
        fleet.client.call("PATCH", path, {"labels": {f"k{n}": "v" for n in range(31)}})


def test_counts_and_pages_agree_with_the_boards_in_a_large_fleet(private_fleet):
    fleet = private_fleet
    fleet.sql(
        """INSERT INTO devices (id, public_key, standing, name, group_name)
           SELECT md5(n::text), '', 'endorsed', 'gate-' || n, 'line-' || n % 3
           FROM generate_series(1, 60000) n"""
    )
    fleet.sql("UPDATE devices SET standing = 'revoked' WHERE name LIKE '%77'")
    fleet.sql("UPDATE devices SET group_name = 'line-0' WHERE name LIKE '%123'")
    fleet.sql("DELETE FROM devices WHERE name LIKE '%999'")
    eventually(lambda: len(fleet.sql("TABLE device_counts")) < 100)  # summed up by the verifier

    def count(**filters):
        return fleet.client.call("GET", "/v1/device-count", **filters)

    for filters, where in [
        ({"group": "line-0"}, "group_name = 'line-0'"),
        ({"search": "e-177"}, "name LIKE '%e-177%'"),
    ]:
        rows = fleet.sql(f"SELECT status FROM devices WHERE {where}")
        counted = count(**filters)
        assert +collections.Counter(counted["statuses"]) == collections.Counter(s for (s,) in rows)
        assert counted["exact"]
    common = count(search="gate-1")
    assert not common["exact"] and 10_000 < common["total"] < 12_500
    for text, size in (("gate-177", 7), ("gate-1", 1000)):  # by the index, and by stretches
        paged = fleet.client.pages("/v1/devices", "after", {"search": text}, size=size)
        rows = fleet.sql("SELECT id FROM devices WHERE name LIKE $1 || '%' ORDER BY id", text)
        assert [device["id"] for device in paged] == [device_id for (device_id,) in rows]
