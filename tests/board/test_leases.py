"""A leased app runs only for its time, whatever root does, unless it attests again."""

import io

import httpx
import pytest

from watz_provisioning.dev_fleet import wait_for
from watz_sdk.formats import handshake, keys
from watz_sdk.formats.manifest import Manifest

from .harness import Bench, approve, c_app, unique
from .launching import OFFLINE, App, through

HOUR = 3600


def set_lease(client, app, seconds):
    client.call("PUT", f"/v1/apps/{app}/leases/default", {"seconds": seconds})


@pytest.fixture
def leased(small, client):
    def make(seconds, bench=small):
        app = App(bench)
        approve(client, c_app("guarded"), app.name)
        client.set_secret(app.name, "default", io.BytesIO(b"model"))
        set_lease(client, app.name, seconds)
        return app

    return make


def renewals(client, app):
    entries = client.call("GET", "/v1/attestations", app=app.name)
    return sum((entry["purpose"], entry["verdict"]) == ("launch", "ok") for entry in entries)


def test_no_restart_power_cut_or_clock_gives_time_back_and_revocation_ends_it(
    fleet, client, new_board, small_firmware, leased
):
    def power_on():
        board.power_on(small_firmware.chain, fleet.site(runs_agent=False))
        return Bench(board, fleet.keys)

    board = new_board()
    bench = power_on()
    client.endorse(bench.public_key)
    app, floored = leased(HOUR, bench), App(bench)
    assert floored.note(sequence=5, oldest_sequence=5, version=2, minimum_version=2) == []

    # The lease comes with the secret, though root has not asked for the launch to be attested.
    # Each start takes one of its eight slices.
    assert app.run("secret count") == ["ok", "1"]
    for start, year in enumerate((1971, 2099, 1971), 2):
        bench.shell(f"date -s {year}-01-01")
        assert app.offline("count") == [str(start)]
    with app.running("wait", settings=OFFLINE):
        pass
    board.power_off()
    power_on()
    assert [app.offline("count") for _ in range(4)] == [["5"], ["6"], ["7"], ["lease_expired"]]
    assert app.run("count") == ["8"]
    assert floored.offline("count", sequence=5, version=1) == ["version_withdrawn"]
    assert floored.offline("count", sequence=4, version=2) == ["launch_too_old"]

    set_lease(client, app.name, 40)
    with app.running("count nap", attest=True) as run:
        client.call("POST", f"/v1/devices/{bench.id}/revoke")
        assert run.outcome() == ["9", "nap", "device_revoked"]
    assert app.offline("count") == ["lease_expired"]
    assert app.run("count") == ["device_revoked"]


def test_a_waiting_app_is_renewed_with_no_restart(leased, client):
    app = leased(24)
    with app.running("count wait count", attest=True) as run:
        wait_for("two renewals", lambda: renewals(client, app) >= 3)
        run.send_line()
        assert run.outcome() == ["1", "wait", "2"]


def test_an_app_that_cannot_renew_ends_with_its_files_saved_and_locked(leased, client, relay):
    app = leased(12)
    with app.running("count wait", attest=True, settings=through(relay, app.bench)) as run:
        relay.changes[3] = lambda _: relay.seen[3][0]
        assert run.outcome() == ["1", "wait", "lease_expired"]
    assert app.offline("count") == ["lease_expired"]
    set_lease(client, app.name, HOUR)
    assert app.run("count") == ["2"]


def test_a_spinning_app_ends_when_its_lease_does(leased):
    app = leased(6)
    assert app.run("spin", attest=True)[-1] == "lease_expired"
    assert app.offline("count") == ["lease_expired"]


def test_an_agent_that_stops_paying_has_its_spinning_app_ended_sooner(leased):
    app = leased(40)
    with app.running("spin", attest=True) as run:
        run.halt_all_threads_in_linux()
        wait_for("the app to leave the secure world", run.is_halted)
        run.signal("CONT")
        assert run.outcome() == ["spin", "lease_expired"]
    assert app.offline("count") == ["1"]


def test_the_agent_can_end_a_lease_and_only_the_verifier_can_lift_one(leased, client, small):
    app, free = leased(HOUR), App(small)
    assert app.run("count", attest=True) == free.offline("count") == ["1"]
    assert small.board.run("watzctl", "end-lease", app.name).status == 0
    assert small.board.run("watzctl", "end-lease", free.name).status == 1
    assert app.offline("count") == ["lease_expired"]
    assert free.offline("count") == ["2"]

    client.call("DELETE", f"/v1/apps/{app.name}/leases/default")
    assert app.run("count") == ["2"]
    assert small.board.run("watzctl", "end-lease", app.name).status == 1


def test_a_holder_whose_secret_is_deleted_stays_locked_until_its_volume_is_reset(
    leased, client, small
):
    app = leased(HOUR)
    assert app.run("secret count") == ["ok", "1"]
    client.call("DELETE", f"/v1/secrets/{app.name}/default")
    small.board.output_of("watzctl", "end-lease", app.name)
    assert app.run("count") == ["secret_not_granted"]
    assert app.run("count", attest=True, sequence=2, volume_generation=1) == ["1"]


@pytest.mark.parametrize(("lease", "said"), [(0, "received 0 0"), (HOUR, "receive false_verifier")])
def test_another_verifier_cannot_give_a_lease(small, relay, lease, said):
    key, channels = keys.new_key(), []

    def answer(path, body):
        if not path.endswith("handshake"):
            return httpx.Response(200, content=channels[-1].seal_grant(1, 0, lease))
        msg1, channel = handshake.answer_msg0(body, key, keys.new_key(), bytes(16))
        channels.append(channel)
        return httpx.Response(200, content=msg1)

    relay.post = answer
    words = "", relay.host, keys.point_of(key)[1:].hex()
    manifest = Manifest(verifiers=(relay.host,))
    result = small.run(c_app("fetch"), *words, app=unique("app"), manifest=manifest)
    assert result.stdout.decode() == f"{said}\n"
