"""No app code runs before its launch is attested, nor from below a floor."""

from dataclasses import replace

import pytest

from watz_sdk.formats.bundle import TARGET, sign_bundle
from watz_sdk.formats.keys import new_key
from watz_sdk.formats.launch import LaunchRecord
from watz_sdk.formats.manifest import Manifest

from .harness import approve, c_app
from .launching import App, through


@pytest.fixture
def guarded(small):
    return App(small)


def test_the_runtime_attests_a_launch_that_asks_for_no_secret(guarded, client):
    assert guarded.run("count", attest=True) == ["release_not_approved"]
    approve(client, c_app("guarded"), guarded.name)
    assert guarded.offline("count", attest=True) == ["unreachable"]
    assert guarded.run("count", attest=True, sequence=7) == ["1"]
    assert guarded.offline("count", sequence=7) == ["2"]

    accepted, refused = client.call("GET", "/v1/attestations", app=guarded.name)
    assert (accepted["purpose"], accepted["verdict"]) == ("launch", "ok")
    assert accepted["evidence"]["release"] == guarded.release.id.hex()
    assert accepted["evidence"]["launch_sequence"] == 7
    assert refused["verdict"] == "release_not_approved"


def test_a_relay_cannot_answer_a_launch_in_the_verifiers_place(guarded, client, relay):
    approve(client, c_app("guarded"), guarded.name)
    settings = through(relay, guarded.bench)
    assert guarded.run("count", attest=True, settings=settings) == ["1"]
    relay.changes[3] = lambda _: relay.seen[3][0]
    assert guarded.run("count", attest=True, settings=settings) == ["message_altered"]


def test_a_launch_record_below_the_floor_is_refused(guarded):
    assert guarded.offline("count", sequence=9, oldest_sequence=5) == ["1"]
    assert guarded.offline("count", sequence=4) == ["launch_too_old"]
    assert guarded.offline("count", sequence=5) == ["2"]
    assert guarded.note(sequence=12, oldest_sequence=9) == []
    assert guarded.note(sequence=5) == []
    assert guarded.offline("count", sequence=5) == ["launch_too_old"]
    assert App(guarded.bench).offline("count", sequence=4) == ["1"]


def test_a_withdrawn_release_cannot_open_the_volume_but_a_later_one_can(guarded):
    assert guarded.offline("count", version=1) == ["1"]
    # As for a board that has nothing newer to run.
    assert guarded.note(sequence=2, version=1, minimum_version=2) == []
    assert guarded.offline("count", version=1) == ["version_withdrawn"]
    assert guarded.offline("count", sequence=3, version=2) == ["2"]


def test_a_release_that_root_started_in_time_cannot_open_the_volume_once_withdrawn(guarded):
    with guarded.running("wait count", version=1) as run:
        assert guarded.note(sequence=2, version=2, minimum_version=2) == []
        run.send_line()
        assert run.outcome() == ["wait", "locked"]


def test_only_this_boards_signed_record_raises_a_floor(guarded):
    floors = {"minimum_version": 9, "oldest_sequence": 9}
    forged = LaunchRecord(guarded.bench.id, guarded.name, 9, bytes(32), **floors).sign(new_key())
    assert guarded.note(forged) == ["unknown_signer"]
    assert guarded.note(device_id="0" * 32, **floors) == ["wrong_device"]
    assert guarded.offline("count") == ["1"]


@pytest.mark.parametrize("target", ["riscv64-wamr2.4.3-1", "aarch64-wamr2.1.0-1"])
def test_a_bundle_for_another_cpu_or_runtime_is_refused_with_both_named(guarded, small, target):
    parts = {"wasm_hash": bytes(32), "manifest": Manifest(), "aot": b"code", "target": target}
    documents = replace(guarded.documents(), bundle=sign_bundle(small.keys.release_key, **parts))
    said = small.hand_over(documents).stderr.decode()
    assert said.startswith("watzctl: wrong_target: ")
    assert f"the board runs {TARGET}, and the bundle is for {target}" in said
