"""Waves, pace, failures and the operator's controls, with simulated boards on the real servers."""

import datetime

import pytest

from watz_sdk.codes import Code
from watz_sdk.errors import WatzError
from watz_sdk.formats.fields import MIB

from .fleet import eventually, module, refusal_of, unique
from .line import counts, stage


def test_waves_go_on_after_their_soak_and_approval_and_later_boards_follow(line):
    first, second, *rest = line.established("old", 4)
    rollout = line.push("new", plan={"waves": ["1", "50%"], "soak": 3600, "approval": True})
    assert [wave["size"] for wave in line.show(rollout)["waves"]] == [1, 1, 2]
    assert line.told() == ["new", "old", "old", "old"]
    assert stage(line.succeed(rollout, first)) == ("running", 1, "soak")
    with pytest.raises(WatzError, match="waits for no approval"):
        line.control(rollout, "approve")
    assert stage(line.let_pass(rollout, "soak_until")) == ("running", 1, "approval")
    assert line.told() == ["new", "old", "old", "old"]
    line.control(rollout, "approve")
    assert line.told() == ["new", "new", "old", "old"]
    line.succeed(rollout, second)
    assert stage(line.control(rollout, "approve", force=True)) == ("running", 3, "boards")
    assert stage(line.succeed(rollout, *rest)) == ("running", 3, "soak")
    shown = line.let_pass(rollout, "soak_until")
    assert shown["state"] == "finished"
    assert [counts(wave) for wave in shown["waves"]] == [{"updated": n} for n in (1, 1, 2)]
    line.add(online=False)
    assert line.told() == ["new"] * 5


def test_board_is_updated_only_when_it_has_attested_this_launch(line):
    (board,) = line.established("old", 1)
    before = line.launch(board)
    rollout = line.push("new")
    line.report(board, "running")
    line.attest(board, launch=before)
    assert counts(line.show(rollout)) == {"trial": 1}
    line.attest(board)
    assert stage(line.show(rollout))[0] == "finished"


def test_refused_or_mismatched_attestation_does_not_count(line):
    (board,) = line.add()
    old = line.client.rollout(line.push("old"))
    rollout = line.push("new")
    line.report(board, "running")
    assert refusal_of(line.attest, board, "unset") == Code.SECRET_NOT_GRANTED
    board.seal(old, launch_sequence=line.launch(board).sequence)
    board.attest("")
    assert counts(line.show(rollout)) == {"trial": 1}


def test_plain_push_rolls_back_at_a_failure_and_restarts_only_what_had_changed(line):
    good, bad, slow = line.established("old", 3)
    before = line.launch(bad)
    rollout = line.push("new")
    assert line.launch(bad).oldest_sequence == before.sequence
    line.succeed(rollout, good)
    shown = line.fail(rollout, bad, detail="unreachable", exit_status=134, output=b"last\0words")
    assert (shown["state"], line.told()) == ("rolled_back", ["old"] * 3)
    (failure,) = shown["failures"]
    assert (failure["cause"], failure["output"]) == ("trapped", "last\ufffdwords")
    assert [board["id"] for board in failure["examples"]] == [bad.id]
    assert line.launch(bad) == before and line.launch(slow).sequence == before.sequence
    again = line.launch(good)
    assert again.sequence > again.oldest_sequence > before.sequence
    (entry,) = line.client.latest("/v1/audit", 1, {"subject": line.app})
    assert (entry["actor"], entry["action"]) == ("verifier", "rollout.rollback")


def test_threshold_halts_and_resume_tries_the_failed_boards_again(line):
    boards = line.established("old", 4)
    rollout = line.push("new", plan={"waves": ["3"], "max_failures": "1", "on_failure": "halt"})
    assert line.fail(rollout, boards[0])["state"] == "running"
    failed = line.launch(boards[1])
    shown = line.fail(rollout, boards[1], Code.UNHEALTHY)
    assert (shown["state"], line.told()) == ("halted", ["new", "new", "old", "old"])
    assert [group["cause"] for group in shown["failures"]] == ["trapped", "unhealthy"]
    assert line.control(rollout, "resume", retry=False)["state"] == "halted"
    assert counts(line.control(rollout, "resume")) == {"waiting": 3, "queued": 1}
    assert line.launch(boards[1]).sequence > failed.sequence
    assert stage(line.succeed(rollout, *boards[:3])) == ("running", 2, "boards")


def test_first_push_has_nothing_to_roll_back_to_so_it_halts(line):
    (board,) = line.add()
    rollout = line.push("first")
    line.report(board, "failed", exit_status=7)
    shown = line.show(rollout)
    assert (shown["state"], line.told()) == ("halted", ["first"])
    line.control(rollout, "rollback")
    assert line.told() == [None]


def test_crash_during_the_soak_stops_the_rollout(line):
    first, _ = line.established("old", 2)
    rollout = line.push("new", plan={"waves": ["1"], "soak": 3600})
    line.succeed(rollout, first)
    line.report(first, "failed", code=Code.UNHEALTHY.value)
    line.report(first, "running")
    assert (line.show(rollout)["state"], line.told()) == ("rolled_back", ["old", "old"])


def test_board_that_went_back_and_loses_its_fallback_is_given_it_afresh(line):
    (board,) = line.established("old", 1)
    rollout = line.push("new", plan={"on_failure": "halt"})
    failed = line.launch(board)
    line.fail(rollout, board)
    assert line.told() == ["new"]
    line.report(board, "failed", code=Code.TRAPPED.value)
    assert counts(line.show(rollout)) == {"failed": 1} and line.told() == ["old"]
    assert line.launch(board).sequence > failed.sequence
    line.disconnect(board)
    line.connect(board)
    assert line.show(rollout)["state"] == "halted" and line.told() == ["old"]
    line.control(rollout, "resume")
    assert line.told() == ["new"]


def test_board_that_starts_and_falls_silent_is_a_failure(line):
    (board,) = line.established("old", 1)
    rollout = line.push("new", plan={"timeout": 1})
    line.report(board, "trial")
    line.fleet.settle(board)
    line.disconnect(board)
    eventually(lambda: line.client.rollout(rollout)["state"] == "rolled_back")
    assert [group["cause"] for group in line.client.rollout(rollout)["failures"]] == ["timed_out"]


def test_unreachable_boards_neither_halt_a_rollout_nor_pass_a_wave(line):
    lost, good, away = line.established("old", 3)
    line.disconnect(away)
    rollout = line.push("new", plan={"waves": ["2"]})
    line.report(lost, "fetching")
    line.succeed(rollout, good)
    line.disconnect(lost)
    line.fleet.sql("UPDATE rollout_boards SET deadline = now() WHERE device_id = $1", lost.id)
    shown = line.show(rollout)
    assert (stage(shown), counts(shown)) == (
        ("running", 1, "boards"),
        {"updated": 1, "unreachable": 2},
    )
    line.connect(away)
    eventually(lambda: line.told() == ["new"] * 3)  # it takes the lost board's place
    assert stage(line.succeed(rollout, away)) == ("running", 2, "boards")
    line.connect(lost)
    assert line.succeed(rollout, lost)["state"] == "finished"


def test_failure_after_it_has_finished_leaves_the_other_boards_alone(line):
    good, late = line.established("old", 2)
    line.disconnect(late)
    rollout = line.push("new", plan={"max_unreachable": "1"})
    assert line.succeed(rollout, good)["state"] == "finished"
    line.connect(late)
    shown = line.fail(rollout, late)
    assert (shown["state"], counts(shown)) == ("finished", {"updated": 1, "failed": 1})
    line.start(action="restart")
    assert line.told() == ["new", "old"]  # what each really runs


def test_rate_limit_lets_boards_in_one_at_a_time(line):
    line.add(3)
    rollout = line.push("new", plan={"rate": 1})
    line.fleet.sql("UPDATE rollouts SET next_slot = next_slot + '1 h' WHERE id = $1", rollout)
    assert (line.show(rollout)["waiting_for"], line.told()) == ("rate", ["new", None, None])
    line.let_pass(rollout, "next_slot")
    assert line.told() == ["new", "new", None]


def test_window_holds_for_boards_that_come_later_too(line):
    def window(*hours):
        now = datetime.datetime.now(datetime.UTC)
        start, end = (f"{now + datetime.timedelta(hours=h):%H:%M}" for h in hours)
        return {"start": start, "end": end}

    def move(window):  # as the clock would
        change = (
            "UPDATE rollouts SET plan = jsonb_set(plan, '{window}', $2::text::jsonb) WHERE id = $1"
        )
        line.fleet.sql(change, rollout, str(window).replace("'", '"'))
        return line.show(rollout)

    (board,) = line.established("old", 1)
    rollout = line.push("new", plan={"window": window(2, 4)})
    assert (line.show(rollout)["waiting_for"], line.told()) == ("window", ["old"])
    move(window(-2, 2))
    assert line.told() == ["new"]
    move(window(2, 4))
    assert line.told() == ["old"]  # it had not begun
    move(window(-2, 2))
    assert line.succeed(rollout, board)["state"] == "finished"
    move(window(2, 4))
    line.add()
    line.show(rollout)
    assert line.told() == ["new", "old"]
    move(window(-2, 2))
    assert line.told() == ["new", "new"]


def test_each_control_works_in_every_state_and_for_offline_boards(line):
    started, away = line.established("old", 2)
    line.disconnect(away)
    before = line.client.call("GET", f"/v1/devices/{away.id}/apps")
    rollout = line.push("new")
    line.succeed(rollout, started)
    told = {
        "running": ["new", "new"],
        "paused": ["new", "old"],
        "cancelled": ["new", "old"],
        "rolled_back": ["old", "old"],
    }
    # Every pair of a state and a control comes up.
    walk = """pause:paused pause:paused resume:running resume:running cancel:cancelled
        pause:cancelled cancel:cancelled resume:running pause:paused cancel:cancelled
        rollback:rolled_back pause:rolled_back cancel:rolled_back rollback:rolled_back
        resume:running rollback:rolled_back resume:running pause:paused rollback:rolled_back"""
    for action, state in (turn.split(":") for turn in walk.split()):
        assert line.control(rollout, action)["state"] == state
        assert line.told()[1] == told[state][1]
        if state == "rolled_back":
            told["paused"] = ["old", "old"]  # it has not started it again
        assert line.told() == told[state]
    assert line.client.call("GET", f"/v1/devices/{away.id}/apps") == before


def test_finished_rollouts_are_rolled_back_one_after_another(line):
    (board,) = line.established("first", 1)
    line.succeed(second := line.push("second", plan={"rate": 1}), board)
    line.succeed(third := line.push("third"), board)
    line.add(online=False)
    line.control(third, "pause")
    assert line.told() == ["third", "first"]
    assert line.control(third, "resume")["state"] == "finished"
    line.control(third, "rollback")
    assert line.told() == ["second", "first"]
    line.control(second, "rollback")
    assert line.told() == ["first", "first"]


def test_rollback_to_a_retired_release_is_refused(line):
    (board,) = line.established("old", 1)
    old = line.launch(board).release.hex()
    rollout = line.push("new")
    line.client.retire_release(line.app, old)
    with pytest.raises(WatzError, match="retired"):
        line.control(rollout, "rollback")
    shown = line.fail(rollout, board)
    assert shown["state"] == "halted" and "retired" in shown["reason"]


def test_release_that_is_retired_mid_rollout_costs_no_other_board_its_app(line):
    first, _ = line.established("old", 2)
    rollout = line.push("new", plan={"waves": ["1"], "soak": 3600})
    line.succeed(rollout, first)
    line.client.retire_release(line.app, line.launch(first).release.hex())
    shown = line.let_pass(rollout, "soak_until")
    assert line.told() == [None, "old"]
    assert shown["state"] == "halted" and "retired" in shown["reason"]
    line.control(rollout, "rollback")
    assert line.told() == ["old", "old"]


def test_resuming_a_retired_release_costs_no_board_its_app(line):
    (board,) = line.established("old", 1)
    rollout = line.push("new")
    release = line.launch(board).release.hex()
    line.control(rollout, "rollback")
    line.client.retire_release(line.app, release)
    shown = line.control(rollout, "resume")
    assert (line.told(), shown["state"]) == (["old"], "halted")


def test_later_rollout_wins_even_if_the_earlier_reaches_the_board_last(line):
    first, second = line.established("old", 2)
    earlier = line.push("earlier", plan={"waves": ["1"]})
    later = line.push("later", to=second.id)
    shown = line.succeed(earlier, first)
    assert line.told() == ["earlier", "later"]
    assert (shown["state"], shown["skipped"][0]["cause"]) == ("superseded", "superseded")
    line.control(later, "rollback")
    assert line.told() == ["earlier", "old"]  # the earlier one has not passed its waves
    line.control(earlier, "resume")
    assert line.told() == ["earlier", "earlier"]


def test_numbers_pass_what_boards_hold_after_a_backup_is_restored(line):
    (board,) = line.established("old", 1)
    held = line.fleet.desired(board).sequence
    line.fleet.sql("SELECT setval('desired_sequence', 2)")
    line.push("new")
    assert line.launch(board).sequence > held


def test_raised_minimum_version_reaches_the_launch_record_and_bars_a_rollback(line):
    (board,) = line.established("old", 1)
    line.succeed(rollout := line.push("new"), board)
    line.client.call("PUT", f"/v1/apps/{line.app}/minimum-version", {"version": 2})
    launch = line.launch(board)
    assert (launch.version, launch.minimum_version) == (2, 2)
    with pytest.raises(WatzError, match="minimum version"):
        line.control(rollout, "rollback")
    with pytest.raises(WatzError, match="minimum is 2"):
        line.push("old")


def test_labels_narrow_the_target_and_boards_follow_their_labels(line):
    site = unique("site")
    first, second = line.add(2, online=False)
    line.client.call("PATCH", f"/v1/devices/{first.id}", {"labels": {"site": site, "hw": "b"}})
    line.push("new", to="all", labels={"site": site, "hw": "b"})
    line.client.call("PATCH", f"/v1/devices/{second.id}", {"labels": {"site": site}})
    assert line.told() == ["new", None]
    line.client.call("PATCH", f"/v1/devices/{second.id}", {"labels": {"hw": "b"}})
    line.client.call("PATCH", f"/v1/devices/{first.id}", {"labels": {"site": None}})
    assert line.told() == [None, "new"]


def test_boards_that_it_will_not_fit_are_named_beforehand_and_follow_once_it_does(line):
    line.add(secure_memory=16 * MIB, free_disk=16 * MIB)
    (small,), (full,) = line.add(secure_memory=MIB), line.add(free_disk=100)
    (foreign,) = line.add(target="riscv-1")
    release = line.client.upload(module(b"new"))["id"]
    request = {"app": line.app, "to": line.group, "release": release}
    preview = line.client.call("POST", "/v1/rollout-preview", request)
    named = {group["cause"]: group["examples"][0]["id"] for group in preview["skipped"]}
    assert named == {"memory": small.id, "disk": full.id, "target": foreign.id}
    assert preview["boards"] == 1 and line.client.releases(line.app) == []
    with pytest.raises(WatzError, match=r"No board.*secure memory"):
        line.push("new", to=small.id)
    rollout = line.push("new")
    assert line.told() == ["new", None, None, None]
    assert line.show(rollout)["skipped"] == preview["skipped"]
    line.connect(full, free_disk=MIB)
    eventually(lambda: line.told() == ["new", None, "new", None])
    line.connect(full, free_disk=100)  # as the release has filled it
    line.show(rollout)
    line.client.endorse(full.id, name=unique("name"))
    assert line.told() == ["new", None, "new", None]


@pytest.mark.parametrize(
    ("request_part", "message"),
    [
        ({"plan": {"waves": ["5", "5"]}}, "must be larger"),
        ({"plan": {"waves": ["0"]}}, "must be larger"),
        ({"plan": {"waves": ["101%"]}}, "more than all"),
        ({"plan": {"rate": 0}}, "rate"),
        ({"plan": {"window": {"start": "24:00", "end": "01:00"}}}, "start"),
        ({"plan": {"window": {"start": "23:00", "end": "01:00", "zone": "../x"}}}, "time zone"),
        ({"action": "stop"}, "give no release"),
        ({"secrets": {"model": 1}}, "not kept"),
    ],
)
def test_bad_request_is_refused_and_starts_nothing(line, request_part, message):
    line.add(online=False)
    with pytest.raises(WatzError, match=message):
        line.push("new", **request_part)
    assert line.client.call("GET", "/v1/rollouts", app=line.app) == []
