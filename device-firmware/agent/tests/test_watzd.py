"""watzd's enrolment, desired state, logs and connection."""

import dataclasses
import os
import stat
import time
from pathlib import Path

import pytest
from cryptography.hazmat.primitives import serialization

from watz_provisioning import certificates
from watz_sdk.codes import Code
from watz_sdk.formats import keys, mqtt
from watz_sdk.formats.key_list import KeyList

from .link import Link
from .scripted_fleet import NEVER


def test_board_comes_online_once_endorsed_and_keeps_its_certificate(fleet):
    fleet.endorsed = False
    fleet.start_agent()
    fleet.wait_for(lambda: fleet.enrol_requests >= 2)
    fleet.endorsed = True
    first = fleet.wait_for(lambda: fleet.received["state"])[0]
    assert first == mqtt.State(0, (), "mock-target", 15 << 20, first.free_disk)
    assert first.free_disk > 0
    assert fleet.agent_log().count("not enrolled: device_not_endorsed") == 1
    files = [path for path in fleet.state_folder.iterdir() if path.is_file()]
    assert {stat.S_IMODE(path.stat().st_mode) for path in files} == {0o600}
    assert "another watzd" in fleet.board.run("watzd")[2]

    fleet.stop_agent()
    requests = fleet.enrol_requests
    fleet.bring_online()
    assert fleet.enrol_requests == requests


def test_board_attests_when_asked_and_renews_its_certificate_without_leaving(fleet):
    fleet.bring_online()
    certificate = fleet.state_folder / "certificate.pem"
    first, requests = certificate.read_bytes(), fleet.enrol_requests
    for _ in range(20):
        fleet.send("attest", b"")
    fleet.wait_for(lambda: certificate.read_bytes() != first)
    fleet.desire(1)
    fleet.wait_for_sequence(1)
    assert fleet.enrol_requests - requests < 20 and not fleet.received["offline"]


@pytest.mark.parametrize("fault", ["certificate", "key", "address"])
def test_board_enrols_again_when_what_it_has_stops_working(fleet, fault, request):
    fleet.bring_online()
    fleet.stop_agent()
    if fault == "certificate":
        key = (fleet.state_folder / "transport-key.pem").read_bytes()
        foreign = certificates.authority_certificate(
            serialization.load_pem_private_key(key, None), fleet.board.id
        )
        (fleet.state_folder / "certificate.pem").write_bytes(foreign)
    elif fault == "key":
        (fleet.state_folder / "transport-key.pem").write_text("damaged")
    else:
        moved = Link(fleet.link.target)
        request.addfinalizer(moved.__exit__)
        fleet.link.target, fleet.link = None, moved
    fleet.bring_online()
    assert fleet.enrol_requests == 2


def test_each_ending_is_reported_and_only_failures_start_again(fleet):
    fleet.bring_online()
    scripts = "done cat 0", "bad exit 3", "trap trap 0"
    done, bad, trap = (fleet.app(script, health=NEVER) for script in scripts)
    refused = fleet.app("refused")
    fleet.desire(1, done, bad, trap, refused)

    assert fleet.wait_for_app(done, "exited").launch_sequence == 1
    failed = fleet.wait_for_app(bad, "failed")
    assert (failed.exit_status, failed.output, failed.actual_sequence) == (3, b"bad exit 3\n", 0)
    trapped = fleet.wait_for_app(trap, "failed")
    assert (trapped.code, trapped.detail) == (Code.TRAPPED, "out of? bounds")
    assert fleet.wait_for_app(refused, "failed").code == Code.CODE_ALTERED
    fleet.wait_for(lambda: len(fleet.runs("bad")) >= 3)
    assert fleet.runs("done") == [{0: b"done cat 0\n"}]
    assert {entry.phase for entry in fleet.reports_of(refused)} <= {"fetching", "failed"}


def test_an_old_version_restarts_under_the_newest_key_list(fleet):
    listed = KeyList.verify(fleet.keys.key_list, fleet.keys.fleet_root_point)
    newer = dataclasses.replace(listed, serial=listed.serial + 1).sign(fleet.keys.fleet_root_key)
    old, new = fleet.app("app spin 1"), fleet.app("app spin 2", 2)
    fleet.bring_online()
    fleet.install(old)
    fleet.held = True
    fleet.desire(2, new, key_list=newer)
    fleet.wait_for_app(new, "fetching")

    fleet.stop_agent()
    fleet.bring_online()
    fleet.wait_for(lambda: fleet.runs("app") == [{0: b"app spin 1\n"}] * 2)
    assert (fleet.board.tee / "app.keys").read_bytes() == newer


def test_sixteen_apps_give_way_to_sixteen_others_and_an_unchanged_one_goes_on(fleet):
    fleet.bring_online()
    kept = fleet.app("kept spin 0")
    for sequence, prefix in enumerate("ab", 1):
        apps = [kept, *(fleet.app(f"{prefix}{n} spin 0") for n in range(15))]
        fleet.desire(sequence, *apps)
        for app in apps:
            fleet.wait_for_app(app, "running")
    fleet.wait_for(lambda: fleet.stored_bundles() == {app.bundle_hash.hex() for app in apps})
    assert not any(fleet.board.has_instance(f"a{n}") for n in range(15))
    assert fleet.agent_log().count("kept: starting") == 1


def test_no_false_or_old_desired_state_is_taken(fleet):
    fleet.bring_online()
    fleet.desire(5)
    fleet.wait_for_sequence(5)
    app, stranger = fleet.app("app spin 0"), keys.new_key()
    own, foreign = [keys.point_of(fleet.keys.release_key)], [keys.point_of(stranger)]

    listed = KeyList(2, foreign, foreign, foreign).sign(stranger)
    for message in (
        fleet.signed(4, app),
        fleet.signed(6, app, device="0" * 32),
        fleet.signed(6, app, key=stranger),
        fleet.signed(6, app, key=stranger, key_list=listed),
        fleet.signed(6, app, key_list=KeyList(0, own, own, own).sign(fleet.keys.fleet_root_key)),
        fleet.signed(6, app, app),
        fleet.signed(6, dataclasses.replace(app, name="other")),
        fleet.signed(6, dataclasses.replace(app, release=bytes(32))),
        fleet.signed(6, dataclasses.replace(app, bundle_size=2**40)),
    ):
        fleet.send("desired", message)
    for noise in (b"", b"noise", bytes(900_000)):
        fleet.send("desired", noise)
        fleet.send("chunk", noise)
    fleet.desire(7)
    fleet.wait_for_sequence(7)
    assert fleet.agent_log().count("watzd: refused") == 12
    assert {state.desired_sequence for state in fleet.received["state"]} == {0, 5, 7}


def test_old_desired_state_is_refused_after_a_restart_too(fleet):
    fleet.bring_online()
    fleet.install(fleet.app("app spin 0"))
    replayed = fleet.desired
    fleet.desire(2)
    fleet.wait_for_sequence(2)
    fleet.stop_agent()
    fleet.bring_online()
    fleet.send("desired", replayed)
    fleet.wait_for(lambda: "refused desired state 1" in fleet.agent_log())
    assert fleet.starts("app") == ["app spin 0"]


def test_report_is_repeated_until_it_is_heard_and_again_when_an_older_one_is(fleet):
    fleet.deaf, states = True, fleet.received["state"]
    fleet.bring_online()
    fleet.wait_for(lambda: len(states) >= 2)
    assert states[0] == states[1]
    fleet.deaf = False
    fleet.wait_for(lambda: len(states) >= 4)  # one is heard; a new connection then adds one more

    for answer in (bytes(32), b""):
        count = len(states)
        # Asking again, as the answer to the last report may be behind this.
        fleet.wait_for(lambda a=answer, c=count: fleet.send("heard", a) or len(states) > c)


def test_revoked_board_ends_its_leases_and_stops_those_apps(fleet):
    fleet.bring_online()
    leased, free = fleet.app("leased spin 0"), fleet.app("free spin 0")
    fleet.desire(1, leased, free)
    for app in (leased, free):
        fleet.wait_for_app(app, "running")
    (lease := fleet.board.tee / "leased.lease").touch()
    fleet.endorsed, fleet.enrol_refusal = False, Code.DEVICE_REVOKED
    fleet.send("attest", b"")
    fleet.wait_for_app(leased, "failed", Code.LEASE_EXPIRED)
    assert not lease.exists() and fleet.starts("free") == ["free spin 0"]


def test_output_over_the_log_rate_is_dropped(fleet):
    with fleet.board.settings.open("a") as settings:
        settings.write("log_rate = 100\n")
    fleet.bring_online()
    fleet.desire(1, fleet.app("app flood 80"))
    fleet.wait_for((fleet.board.tee / "app.spinning").exists)
    fleet.wait_for(lambda: sum(len(log.data) for log in fleet.received["log"]) >= 1600)
    assert "app writes faster than log_rate allows" in fleet.agent_log()
    fleet.stop_agent()
    # The burst, and ten minutes at that rate, are far from the 5 MiB that it wrote.
    assert sum(len(log.data) for log in fleet.received["log"]) < 1600 + 600 * 100


def test_apps_start_with_no_network_and_their_newest_output_follows(fleet):
    fleet.bring_online()
    with fleet.board.settings.open("a") as settings:
        settings.write("log_rate = 10000000\n")
    blocks, script = 80, "app flood 80"
    app = fleet.app(script)
    fleet.desire(1, app)
    fleet.wait_for_app(app, "running")
    fleet.stop_agent()
    fleet.stop_broker()
    fleet.received.clear()
    (spinning := fleet.board.tee / "app.spinning").unlink(missing_ok=True)

    fleet.start_agent()
    fleet.wait_for(spinning.exists)
    fleet.start_broker()
    whole = f"{script}\n".encode() + b"".join(bytes([n + 1]) * 65536 for n in range(blocks))
    logs = fleet.received["log"]
    fleet.wait_for(lambda: logs and logs[-1].offset + len(logs[-1].data) == len(whole))
    [run] = fleet.runs("app")
    kept = b"".join(data for _, data in sorted(run.items()))
    assert kept == whole[min(run) :]
    assert 3 << 20 < len(kept) <= 4 << 20


def test_board_reconnects_and_then_rests(fleet):
    fleet.bring_online()
    fleet.stop_broker()
    fleet.received.clear()
    fleet.start_broker()
    fleet.wait_for(lambda: fleet.received["state"])

    def cpu_seconds():
        fields = Path(f"/proc/{fleet.agent.pid}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    before = cpu_seconds()
    time.sleep(1)
    assert cpu_seconds() - before < 0.2


def test_apps_do_not_outlive_a_killed_agent_and_a_damaged_bundle_is_fetched_again(fleet):
    fleet.bring_online()
    app = fleet.app("app spin 0")
    fleet.install(app)
    fleet.agent.kill()
    fleet.wait_for(lambda: fleet.received["offline"] and not fleet.board.has_instance("app"))

    (fleet.state_folder / "bundles" / app.bundle_hash.hex()).write_bytes(b"damaged")
    fleet.bring_online()
    fleet.wait_for(lambda: len(fleet.starts("app")) == 2)


def test_instance_from_before_is_stopped(fleet):
    fleet.bring_online()
    app = fleet.app("app spin 0")
    files = [fleet.board.folder / name for name in ("list", "launch", "bundle")]
    for file, content in zip(files, (b"", app.launch, fleet.bundles[app.bundle_hash]), strict=True):
        file.write_bytes(content)
    orphan = fleet.board.start("watzctl", "run", *files)
    assert orphan.stdout.readline() == b"app spin 0\n"
    fleet.desire(1, app)
    fleet.wait_for_app(app, "running")
    assert orphan.wait(30) == 143
