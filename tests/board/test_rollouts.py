"""Staged rollouts to emulated boards, with the real agent and runtime."""

import pytest

from watz_provisioning.dev_fleet import wait_for

from .harness import c_app, unique

APP = unique("staged")


def release(kind, **health):
    """It asks for no secret, so only the runtime attests."""
    settings = {f"health.{name}": seconds for name, seconds in health.items()}
    return c_app("staged", arguments=(kind,), secrets=(), **settings)


def outcome(client, rollout):
    wait_for("the rollout to end", lambda: client.rollout(rollout["id"])["state"] != "running")
    return client.rollout(rollout["id"])


def starts(client, device):
    return "".join(entry["text"] for entry in client.logs(APP, device)).count("that works")


@pytest.fixture(scope="module")
def line(fleet, client, small_firmware):
    """A group, its two boards' ids in the order of the waves, and the good release's rollout."""
    group, boards = unique("line"), [fleet.board(unique("board")) for _ in range(2)]
    try:
        for board in boards:
            board.power_on(small_firmware.chain, fleet.site())
        for board in boards:
            board.wait_until_up()
            client.endorse(board.identify()[1], group=group)
        wait_for("the boards", lambda: len(client.devices(group=group, status="online")) == 2)
        good = client.push(release("works", period=1, interval=100), APP, group, waves=["1"])
        yield group, [device["id"] for device in client.devices(group=group)], outcome(client, good)
    finally:
        for board in boards:
            board.power_off()


def test_good_release_reaches_all_boards_and_each_attests_it(client, line):
    _, devices, good = line
    assert good["state"] == "finished"
    assert [wave["counts"]["updated"] for wave in good["waves"]] == [1, 1]
    for device in devices:
        entries = client.attestations(device, APP)
        assert ("launch", "ok") in [(entry["purpose"], entry["verdict"]) for entry in entries]


@pytest.mark.parametrize(
    ("kind", "health", "cause", "on_failure", "state"),
    [
        ("traps", {"period": 100}, "trapped", "rollback", "rolled_back"),
        ("hangs", {"period": 100, "interval": 3}, "unhealthy", "halt", "halted"),
        ("ails", {"period": 1, "interval": 100, "timeout": 3}, "confirm_timeout", "halt", "halted"),
    ],
)
def test_bad_release_is_undone_and_goes_no_further(
    client, line, kind, health, cause, on_failure, state
):
    group, (first, second), good = line
    wait_for("the good release's output", lambda: starts(client, first))
    started, untouched = starts(client, first), client.device(second)["desired_sequence"]
    plan = {"waves": ["1"], "on_failure": on_failure}
    ended = outcome(client, client.push(release(kind, **health), APP, group, **plan))

    assert (ended["state"], ended["wave"]) == (state, 1)
    (failure,) = ended["failures"]
    assert (failure["cause"], failure["examples"][0]["id"]) == (cause, first)
    assert f"I am the release that {kind}" in failure["output"]
    # After a halt the verifier still offers the bad one, so the board has gone back by itself.
    wait_for("the good release to run again", lambda: starts(client, first) > started)
    assert client.device(first)["apps"][APP]["actual_release"] == good["release"]
    assert client.device(second)["desired_sequence"] == untouched
