"""A new launch is confirmed, or the board goes back by itself."""

import dataclasses
import re

import pytest

from watz_sdk.codes import Code
from watz_sdk.formats.manifest import Health

from .scripted_fleet import NEVER

OLD = "app spin 1"


@pytest.fixture
def old(fleet):
    fleet.bring_online()
    return fleet.install(fleet.app(OLD))


def expect_starts(fleet, *scripts):
    fleet.wait_for(lambda: len(fleet.starts("app")) >= len(scripts))
    assert fleet.starts("app") == list(scripts)


def begin_trial(fleet, script, sequence=2, **launch):
    new = fleet.app(script, sequence, health=NEVER, **launch)
    fleet.desire(sequence, new)
    fleet.wait_for_app(new, "trial")
    fleet.wait_for(lambda: fleet.starts("app")[-1] == script)
    return new


def test_old_release_runs_during_the_download_and_is_kept_until_the_new_is_confirmed(fleet, old):
    new = fleet.app("app beat 100000", 2, size=600_000, health=Health(period=2, interval=60))
    fleet.held = True
    fleet.desire(2, new)
    assert fleet.wait_for_app(new, "fetching").actual_release == old.release
    fleet.stop_agent()
    fleet.bring_online()
    expect_starts(fleet, OLD, OLD)
    assert fleet.board.has_instance("app")

    fleet.held = False
    assert fleet.wait_for_app(new, "running").actual_sequence == 2
    assert fleet.stored_bundles() == {new.bundle_hash.hex()}
    expect_starts(fleet, OLD, OLD, "app beat 100000")
    assert (fleet.board.tee / "noted").read_bytes().endswith(new.launch)

    fleet.desire(3)
    fleet.wait_for(lambda: not fleet.board.has_instance("app") and not fleet.stored_bundles())
    assert list((fleet.state_folder / "apps").iterdir()) == []


@pytest.mark.parametrize(
    ("script", "health", "code", "status"),
    [
        ("app trap 0", NEVER, Code.TRAPPED, 0),
        ("app exit 3", NEVER, Code.OK, 3),
        ("app sick 0", NEVER, Code.UNHEALTHY, 0),
        ("app beat 2", dataclasses.replace(NEVER, interval=1), Code.UNHEALTHY, 0),
        ("app spin 2", Health(period=0, interval=1, timeout=2), Code.CONFIRM_TIMEOUT, 0),
    ],
    ids=["traps", "exits", "is sick", "hangs", "is never healthy"],
)
def test_failed_trial_goes_back_with_its_reason_and_output(
    fleet, old, script, health, code, status
):
    new = fleet.app(script, 2, health=health)
    fleet.desire(2, new)
    report = fleet.wait_for_app(new, "rolled_back")
    assert (report.code, report.exit_status) == (code, status)
    assert report.output.startswith(f"{script}\n".encode())
    assert (report.actual_sequence, report.actual_release) == (1, old.release)
    expect_starts(fleet, OLD, script, OLD)
    assert fleet.stored_bundles() == {old.bundle_hash.hex()}


def test_last_output_is_the_last_kibibyte(fleet, old):
    new = begin_trial(fleet, "app flood 3")
    (fleet.board.tee / "app.trap").touch()
    output = fleet.wait_for_app(new, "rolled_back").output
    assert len(output) == 1024 and output.lstrip(b"\3").startswith(b"watzd: trapped")


def test_board_goes_back_offline_and_still_knows_why_after_a_restart(fleet, old):
    new = begin_trial(fleet, "app spin 2")
    assert fleet.stored_bundles() == {old.bundle_hash.hex(), new.bundle_hash.hex()}
    fleet.link.cut()
    (fleet.board.tee / "app.trap").touch()
    expect_starts(fleet, OLD, "app spin 2", OLD)
    fleet.end_agent()
    fleet.start_agent()
    expect_starts(fleet, OLD, "app spin 2", OLD, OLD)

    fleet.link.mend()
    report = fleet.wait_for_app(new, "rolled_back")
    assert report.code == Code.TRAPPED and report.output.startswith(b"app spin 2\n")
    assert fleet.stored_bundles() == {old.bundle_hash.hex()}


def test_refused_attestation_fails_the_trial(fleet, old):
    fleet.launch_refusal, new = Code.RELEASE_NOT_APPROVED, fleet.app("app spin 2", 2)
    fleet.desire(2, new)
    assert fleet.wait_for_app(new, "rolled_back").code == Code.RELEASE_NOT_APPROVED
    expect_starts(fleet, OLD, OLD)  # a confirmed launch does not attest


def test_trial_is_put_off_while_the_verifier_is_out_of_reach(fleet, old):
    fleet.launch_refusal, new = Code.UNREACHABLE, fleet.app("app spin 2", 2)
    fleet.desire(2, new)
    fleet.wait_for_app(new, "fetching", Code.UNREACHABLE)
    fleet.wait_for(lambda: fleet.starts("app")[:2] == [OLD, OLD])
    fleet.launch_refusal = Code.OK
    fleet.wait_for_app(new, "running")


def test_release_that_takes_the_board_down_gets_three_trials(fleet, old):
    new = begin_trial(fleet, "app spin 2")
    for count in (1, 2, 3):
        fleet.wait_for(lambda count=count: fleet.starts("app").count("app spin 2") == count)
        fleet.agent.kill()
        fleet.agent.wait()
        fleet.wait_for(lambda: not fleet.board.has_instance("app"))
        fleet.start_agent()
    assert "each of three trials" in fleet.wait_for_app(new, "rolled_back").detail
    fleet.wait_for(lambda: fleet.starts("app")[-1] == OLD)


def test_trial_that_is_called_off_gives_way_to_the_confirmed_launch(fleet, old):
    begin_trial(fleet, "app spin 2")
    fleet.launch_refusal = Code.FAILED  # which a second trial of the old launch would meet
    fleet.desire(3, old)
    expect_starts(fleet, OLD, "app spin 2", OLD)
    fleet.wait_for(lambda: fleet.stored_bundles() == {old.bundle_hash.hex()})


def test_withdrawn_release_stops_at_once_and_is_no_fallback(fleet, old):
    fleet.held, new = True, fleet.app("app trap 0", 2, health=NEVER, version=2, minimum_version=2)
    fleet.desire(2, new)
    fleet.wait_for(lambda: not fleet.board.has_instance("app"))
    fleet.held = False
    assert fleet.wait_for_app(new, "failed").actual_release is None
    assert fleet.starts("app").count(OLD) == 1


def test_confirmed_launch_that_keeps_crashing_backs_off(fleet):
    fleet.bring_online()
    app = fleet.install(fleet.app("app spin 2"))

    def delays():
        return re.findall(r"starting it again in (\d+) s", fleet.agent_log())

    for count in (1, 2, 3):
        (fleet.board.tee / "app.trap").touch()
        fleet.wait_for(lambda count=count: len(delays()) == count)
    assert delays() == ["1", "2", "4"]
    assert fleet.wait_for_app(app, "failed").actual_sequence == 1


def test_stopped_app_keeps_its_files_and_stays_stopped_across_a_restart(fleet, old):
    stopped = dataclasses.replace(fleet.app(OLD, 2), run=False)
    fleet.desire(2, stopped)
    fleet.wait_for_app(stopped, "stopped")
    assert not fleet.board.has_instance("app")
    assert (fleet.board.tee / "noted").read_bytes().endswith(stopped.launch)
    fleet.stop_agent()
    fleet.bring_online()
    fleet.wait_for_app(stopped, "stopped")
    assert fleet.stored_bundles() == {old.bundle_hash.hex()}
    fleet.desire(3, old)
    expect_starts(fleet, OLD, OLD)


def test_full_disk_delays_a_confirmation_but_not_a_rollback(fleet, old):
    new = begin_trial(fleet, "app spin 2")
    fleet.board.disk_full.touch()
    (fleet.board.tee / "app.trap").touch()
    fleet.wait_for_app(new, "rolled_back")
    expect_starts(fleet, OLD, "app spin 2", OLD)

    again = fleet.app(OLD, 3)
    fleet.desire(3, again)
    assert fleet.wait_for_app(again, "fetching", Code.DISK_FULL).actual_sequence == 1
    fleet.board.disk_full.unlink()
    fleet.wait_for_app(again, "running")


def test_app_can_be_removed_from_a_full_disk(fleet, old):
    fleet.board.disk_full.touch()
    fleet.desire(2)
    fleet.wait_for(lambda: not fleet.board.has_instance("app") and not fleet.stored_bundles())
