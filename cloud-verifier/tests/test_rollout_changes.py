"""Rollouts that need no build: stop, restart, remove, new settings and new secrets."""

import io
import json

import pytest

from watz_sdk.errors import WatzError
from watz_sdk.formats import mqtt

from .fleet import eventually, module, unique
from .line import counts


def test_change_applies_to_whichever_release_a_board_runs(line, watz):
    first, second = line.established("old", 2)
    line.succeed(line.push("new", to=second.id, environment={"A": "1", "B": "2"}), second)
    line.start(environment={"B": None, "C": "3"})
    assert line.told() == ["old", "new"]
    assert [line.launch(b).environment for b in line.boards] == [(b"C=3",), (b"A=1", b"C=3")]
    releases = [line.launch(board).release for board in line.boards]
    watz("app", "set", line.app, "--to", line.group, "--", "other")
    line.add(online=False)
    assert line.told() == ["other"] * 3
    assert [line.launch(board).release for board in (first, second)] == releases


def test_app_is_stopped_restarted_and_removed(line, watz):
    (board,) = line.established("old", 1)
    before = line.launch(board)

    def command(action):
        return int(watz("app", action, line.app, "--to", line.group).split()[2])

    stop = command("stop")
    assert [wanted.run for wanted in line.fleet.desired(board).apps] == [False]
    assert counts(line.show(stop)) == {"waiting": 1}
    line.report(board, "stopped")
    assert line.show(stop)["state"] == "finished"

    restart = command("restart")
    assert [wanted.run for wanted in line.fleet.desired(board).apps] == [True]
    assert line.launch(board).sequence > before.sequence
    assert line.succeed(restart, board)["state"] == "finished"

    remove = command("remove")
    desired = line.fleet.desired(board)
    assert desired.apps == () and counts(line.show(remove)) == {"waiting": 1}
    board.send("state", mqtt.State(desired.sequence))
    assert line.show(remove)["state"] == "finished"
    assert "does not have the app" in watz("app", "stop", line.app, "--to", board.id, status=1)
    watz("rollout", "rollback", remove)
    assert line.told() == ["old"]


def test_stopping_an_app_does_not_pass_for_attesting_its_release(line):
    (board,) = line.add()
    rollout = line.push("new")
    line.start(action="stop")
    line.report(board, "stopped")
    assert counts(line.show(rollout)) == {}
    line.start(action="restart")
    assert counts(line.succeed(rollout, board)) == {"updated": 1}


@pytest.fixture
def model(line, tmp_path):
    line.client.set_secret(line.app, "default", io.BytesIO(b"first"))
    (tmp_path / "model").write_bytes(b"second")
    return "secret", "set", line.app, "default", tmp_path / "model"


def test_secret_goes_out_in_waves_and_a_fallback_keeps_the_old_version(line, watz, model):
    first, second = line.established("old", 2)
    fallback = line.launch(first)
    watz(*model, "--to", line.group, "--waves", "1")
    rollout = line.client.call("GET", "/v1/rollouts", app=line.app)[0]["id"]
    assert [line.attest(board, "default") for board in line.boards] == [
        (2, b"second"),
        (1, b"first"),
    ]
    assert line.attest(first, "default", fallback) == (1, b"first")
    line.succeed(rollout, first)
    assert line.attest(second, "default") == (2, b"second")
    assert line.fail(rollout, second)["state"] == "rolled_back"
    assert [line.attest(board, "default") for board in line.boards] == [(1, b"first")] * 2


def test_rolled_out_secret_outlasts_a_push_until_one_is_set_for_all(line, watz, model):
    (board,) = line.established("old", 1)
    watz(*model, "--to", line.group)
    line.push("new")
    launch = line.launch(board)
    assert line.attest(board, "default") == (2, b"second")
    line.client.set_secret(line.app, "default", io.BytesIO(b"third"))
    line.client.endorse(board.id, name=unique("name"))
    assert line.attest(board, "default") == (3, b"third") and line.launch(board) == launch


def test_tied_secret_reaches_only_the_releases_that_understand_it(line, watz, model):
    first, second = line.established("old", 2)
    line.push("new", to=second.id)
    output = watz(*model, "--to", line.group, "--release", line.launch(second).release.hex()[:8])
    assert "tied to other releases" in output and first.id in output
    assert [line.attest(board, "default")[0] for board in line.boards] == [1, 2]
    assert "tied" in watz("secret", "use", line.app, "default", 2, status=1)
    with pytest.raises(WatzError, match="tied"):
        line.push("old", secrets={"default": 2})
    line.push("new")
    assert [line.attest(board, "default")[0] for board in line.boards] == [2, 2]
    line.push("old")
    assert [line.attest(board, "default")[0] for board in line.boards] == [1, 1]


def test_refused_rollout_of_a_secret_changes_no_boards_version(line, watz, model):
    (board,) = line.established("old", 1)
    assert "No group" in watz(*model, "--to", "typo", status=1)
    assert "--to" in watz(*model, "--waves", "1", status=1)
    assert line.attest(board, "default") == (1, b"first")


def test_developer_controls_only_its_own_rollouts_to_open_boards(line, fleet):
    developer = fleet.acting_as("developer", line.app)
    line.add(online=False)
    theirs, own = line.push("vetted"), line.push("own", client=developer)
    assert developer.control_rollout(own, "rollback")["state"] == "rolled_back"
    with pytest.raises(WatzError, match="operator's rollout"):
        developer.control_rollout(theirs, "rollback")
    with pytest.raises(WatzError, match="role operator"):
        line.start(developer, secrets={"default": 1})
    line.start(developer, arguments=["evil.py"])
    line.start(developer, action="remove")
    assert line.told() == [None]
    line.client.set_secret(line.app, "default", io.BytesIO(b"model"))
    assert line.told() == ["vetted"]
    for change in ({"arguments": ["evil.py"]}, {"action": "stop"}, {"action": "remove"}):
        with pytest.raises(WatzError, match="an operator must"):
            line.start(developer, **change)
    with pytest.raises(WatzError, match="guarded"):
        developer.control_rollout(own, "resume")
    assert fleet.acting_as("developer", "another").call("GET", "/v1/rollouts") == []


def test_developer_cannot_restart_a_guarded_app_that_an_operator_stopped(line, fleet):
    line.client.set_secret(line.app, "default", io.BytesIO(b"model"))
    line.established("vetted", 1)
    line.start(action="stop")
    with pytest.raises(WatzError, match="only what an operator has approved"):
        line.start(fleet.acting_as("developer", line.app), action="restart")


def test_operators_change_does_not_vet_a_developers_settings(line, fleet):
    (board,) = line.add()
    line.push("safe")
    line.start(fleet.acting_as("developer", line.app), arguments=["evil.py"])
    line.start(environment={"A": "1"})
    tainted = line.launch(board)
    line.report(board, "running")
    line.fleet.settle(board)
    line.client.set_secret(line.app, "default", io.BytesIO(b"model"))
    assert line.told() == ["safe"] and line.attest(board, "default") == (1, b"model")
    with pytest.raises(WatzError):
        line.attest(board, "default", tainted)
    assert line.launch(board).oldest_sequence > tainted.sequence  # nor does it fall back to them


def test_vetted_launch_shuts_out_an_unvetted_one_that_had_left_the_board(line, fleet):
    (board,) = line.add()
    line.succeed(line.push("evil", client=fleet.acting_as("developer", line.app)), board)
    unvetted = line.launch(board)
    line.client.set_secret(line.app, "default", io.BytesIO(b"model"))
    assert line.told() == [None]
    line.push("safe")
    assert line.launch(board).oldest_sequence > unvetted.sequence


def test_settings_that_would_outgrow_a_launch_record_are_refused(line):
    line.add(online=False)
    line.push("old", environment={"A": "a" * 20000})
    with pytest.raises(WatzError, match="limit of 32 KiB"):
        line.start(environment={"B": "b" * 20000})


def test_commands_show_and_control_a_rollout(line, watz, tmp_path):
    first, _ = line.established("old", 2)
    (file := tmp_path / "app.wasm").write_bytes(module(b"new"))
    plan = ["--waves", "1", "--soak", "2h", "--rate", "600", "--max-failures", "10%"]
    plan += ["--window", "sat-fri 0:00-0:00 Asia/Tokyo", "--on-failure", "halt", "--approval"]
    push = ["push", file, "--app", line.app, "--to", line.group, *plan]
    assert watz(*push, "--dry-run").split()[-4:] == ["1", "1", "2", "1"]
    assert "in 2 waves" in watz(*push)
    _, listed = json.loads(watz("rollout", "list", "--app", line.app, "--json"))
    assert (listed["plan"]["soak"], len(listed["plan"]["window"]["days"])) == (7200, 7)
    line.fail(rollout := listed["id"], first, output=b"\x1b[2Jboom\n")
    for output in (watz("rollout", "show", rollout), watz("rollout", "wait", rollout, status=1)):
        assert "halted" in output and "| \\x1b[2Jboom" in output and first.id in output
    assert "trapped" in watz("rollout", "boards", rollout, "--standing", "failed")
    assert "halted" in watz("rollout", "list", "--app", line.app)
    for action, state in [("resume", "running"), ("pause", "paused"), ("cancel", "cancelled")]:
        assert f"is {state}" in watz("rollout", action, rollout)
    assert "no approval" in watz("rollout", "approve", rollout, status=1)
    assert "There is no rollout" in watz("rollout", "show", 2**62, status=1)


def test_old_rollouts_are_forgotten_but_not_what_a_board_still_runs(private_fleet):
    fleet, client = private_fleet, private_fleet.client
    kept = fleet.board(group="line")
    in_use = client.push(module(), "app", "line")["id"]
    fleet.board(group="other")
    unused = client.push(module(), "app", "other")["id"]
    for _ in range(20):
        client.push(module(), "app", "other")
    fleet.sql("UPDATE rollouts SET state = 'finished', step_at = NULL")
    fleet.services.verifier.stop()
    fleet.services.start_replica(fleet.services.verifier, fleet.services.port)
    eventually(lambda: unused not in [r["id"] for r in client.call("GET", "/v1/rollouts")])
    assert len(client.call("GET", "/v1/rollouts")) == 21
    assert client.call("GET", f"/v1/devices/{kept.id}/apps")[0]["rollout"] == in_use
