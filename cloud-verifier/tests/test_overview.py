"""The figures and orders that the console's pages show."""

import asyncio
import io
import json

import asyncpg
import pytest

from watz_sdk.codes import Code

from .fleet import eventually, refusal_of, unique


def totals(client):
    hours = client.call("GET", "/v1/attestation-counts", hours=2)
    return [sum(hour[kind] for hour in hours) for kind in ("accepted", "refused")]


def test_attestations_are_counted_once_and_a_developer_sees_only_its_own(fleet, board, app, watz):
    board.attest(), board.attest()
    assert refusal_of(board.attest, "other") is Code.SECRET_NOT_GRANTED
    developer = fleet.acting_as("developer", app)
    eventually(lambda: totals(developer) == [2, 1])
    assert totals(fleet.acting_as("developer", unique("app"))) == [0, 0]
    hours = json.loads(watz("attestation", "count", "--hours", 3, "--json"))
    assert len(hours) == 3 and any("secret_not_granted" in hour["refusals"] for hour in hours)


def test_entry_that_commits_late_is_still_counted(fleet, board, app):
    async def overtaken():
        slow = await asyncpg.connect(fleet.services.database_url)
        async with slow.transaction():
            await slow.execute(
                "INSERT INTO attestations (purpose, code, from_stranger, app)"
                " VALUES ('secret', 0, false, $1)",
                app,
            )
            board.attest()
            is_seen = "SELECT seen = (SELECT max(id) FROM attestations) FROM tallied"
            # An earlier stretch may be waiting for this transaction too, and so keep it unseen.
            waits = "SELECT seen_by > pg_current_xact_id() FROM tallied"
            while not (await slow.fetchval(is_seen) or await slow.fetchval(waits)):  # noqa: ASYNC110
                await asyncio.sleep(0.05)
        await slow.close()

    asyncio.run(asyncio.wait_for(overtaken(), 90))
    developer = fleet.acting_as("developer", app)
    eventually(lambda: totals(developer) == [2, 0])


def test_receipts_name_the_version_that_each_board_was_last_sent(fleet, board, app, watz):
    def receipts(*words):
        return json.loads(watz("secret", "receipts", app, "default", "--json", *words))

    board.attest()
    eventually(lambda: [(r["id"], r["version"]) for r in receipts()] == [(board.id, 1)])
    fleet.client.set_secret(app, "default", io.BytesIO(b"newer"))
    board.attest()
    eventually(lambda: receipts("--count") == [{"version": 2, "boards": 1}])
    watz("secret", "delete", app, "default")
    assert receipts() == []


def test_apps_and_census_are_kept_to_a_developers_own(fleet, board, app, watz):
    board.connect().report(fleet.desired(board), "running")
    developer = fleet.acting_as("developer", app)
    (listed,) = developer.call("GET", "/v1/apps")
    assert (listed["name"], listed["releases"], listed["secrets"]) == (app, 1, 1)
    running = {"app": app, "release": board.identity.release.hex(), "boards": 1}
    eventually(lambda: developer.call("GET", "/v1/census")["releases"] == [running])
    assert running in json.loads(watz("status", "census", "--exact"))["releases"]
    assert app in watz("status", "apps")


def test_pending_board_is_listed_with_what_its_evidence_said(fleet):
    stranger = fleet.stranger()
    refusal_of(stranger.enrol, emulated=True, secure_boot=False)
    platform = fleet.client.device(stranger.id)["platform"]
    assert (platform["emulated"], platform["secure_boot"]) == (True, False)


@pytest.mark.parametrize("descending", [False, True])
def test_sorted_boards_come_in_order_with_the_nameless_last(fleet, watz, descending):
    group = unique("group")
    names = [f"{group}-{letter}" for letter in "cadb"]
    for name in (*names, None):
        fleet.board(name=name, group=group)
    words = ["--group", group, "--sort", "name", "--json", *["--descending"] * descending]
    expected = [*sorted(names, reverse=descending), None]
    assert [device["name"] for device in json.loads(watz("device", "list", *words))] == expected
    query = {"group": group, "descending": descending, "skip": 1, "limit": 2}
    page = fleet.client.call("GET", "/v1/sorted-devices", **query)
    assert [device["name"] for device in page] == expected[1:3]
