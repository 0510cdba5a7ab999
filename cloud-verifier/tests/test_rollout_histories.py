"""Overlapping rollouts in a seeded random order, on the real servers."""

import random

import pytest

from watz_sdk.errors import WatzError
from watz_sdk.formats import mqtt

from .fleet import unique

PLANS = [{}, {"waves": ["1"]}, {"waves": ["2"], "on_failure": "halt"}, {"max_failures": "1"}]


def comply(line, board, fails=False):
    desired = line.fleet.desired(board)
    if not desired.apps:
        board.send("state", mqtt.State(desired.sequence))
    elif not desired.apps[0].run:
        board.report(desired, "stopped")
    elif fails:
        board.report(desired, "rolled_back", exit_status=1)
    else:
        line.attest(board, launch=board.launch_of(*desired.apps))
        board.report(desired, "running")


@pytest.mark.parametrize("seed", range(2))
def test_no_history_leaves_a_rollout_hanging_or_cannot_be_undone(line, seed):
    pick, boards, rollouts = random.Random(seed), line.established("first", 3), []
    for turn in range(30):
        request = {"to": pick.choice([line.group] * 3 + [boards[0].id]), "plan": pick.choice(PLANS)}
        deed = pick.choice(["push", "change", "control", "control", "comply", "comply", "fail"])
        if deed == "push" or not rollouts:
            rollouts.append(line.push(pick.choice("abc"), **request))
        elif deed == "change":
            actions = [{"action": action} for action in ("stop", "restart", "remove")]
            try:
                rollouts.append(
                    line.start(
                        **request, **pick.choice([*actions, {"environment": {"A": f"{turn}"}}])
                    )
                )
            except WatzError as error:
                assert "does not have the app" in str(error)
        elif deed == "control":
            action = pick.choice(["pause", "resume", "resume", "cancel", "rollback"])
            line.control(pick.choice(rollouts), action)
        else:
            comply(line, pick.choice(boards), fails=deed == "fail")
            line.show(rollouts[-1])

    # Once the boards do as they are told, nothing is left under way.
    for rollout in rollouts:
        line.control(rollout, "pause")
    for board in boards:
        comply(line, board)
    for rollout in rollouts:
        counts = line.show(rollout)["counts"]
        assert counts["waiting"] == counts["fetching"] == counts["trial"] == 0

    # What a board is told follows from the facts alone, so working it out again changes nothing.
    for board in boards:
        before = line.client.device(board.id)["desired_sequence"]
        assert line.client.endorse(board.id, name=unique("name"))["desired_sequence"] == before

    for rollout in pick.sample(rollouts, len(rollouts)):
        line.control(rollout, "rollback")
    assert line.told() == ["first"] * 3
    assert not any(line.launch(board).environment for board in boards)
    assert "could not take its step" not in line.fleet.services.verifier.log_file.read_text()
