"""Root hands documents straight to the TA, which runs only what the fleet signed for this board."""

import dataclasses
import hashlib
import random

import pytest

from watz_provisioning.emulator.direct_launch import sign_launch
from watz_provisioning.fleet_keys import FleetKeys
from watz_sdk.compiler import compile_module
from watz_sdk.formats import cbor
from watz_sdk.formats.bundle import sign_bundle
from watz_sdk.formats.key_list import KeyList
from watz_sdk.formats.keys import new_key, point_of
from watz_sdk.formats.launch import LaunchRecord
from watz_sdk.project import embedded_settings

from .harness import REFUSED, Bench, c_app, flip, release_of


@pytest.fixture(scope="module")
def other_keys(tmp_path_factory):
    keys = FleetKeys(tmp_path_factory.mktemp("other-fleet"))
    keys.create_missing(["localhost"])
    return keys


@pytest.fixture
def good(small):
    return small.documents(c_app("hello"), "signed-word", environment=["MODE=signed"])


def refusal(bench, documents, **changes):
    result = bench.hand_over(dataclasses.replace(documents, **changes))
    assert (result.status, result.stdout) == (REFUSED, b"")
    return result.stderr.decode().split(": ")[1]


def bundle_signed_by(key, **options):
    wasm = c_app("hello")
    parts = {"manifest": embedded_settings(wasm).manifest, "aot": compile_module(wasm)}
    return sign_bundle(key, wasm_hash=hashlib.sha256(wasm).digest(), **parts, **options)


def test_signed_documents_run_with_their_arguments_and_environment(small, good):
    result = small.hand_over(good)
    assert (result.status, result.stdout) == (0, b"argument signed-word\n")
    assert result.stderr == b"variable MODE=signed\n"


def test_one_changed_bit_in_a_bundles_code_is_refused(small, good):
    for at in (good.bundle.index(b"\0aot"), len(good.bundle) // 2, -1):
        assert refusal(small, good, bundle=flip(good.bundle, at)) == "code_altered"


def test_one_changed_bit_in_a_bundles_manifest_is_refused(small, good):
    changed = flip(good.bundle, good.bundle.index(b"default"))
    assert refusal(small, good, bundle=changed) == "bad_signature"


@pytest.mark.parametrize("name", ["key_list", "launch", "bundle"])
def test_a_changed_bit_anywhere_in_a_signed_part_is_refused(small, good, name):
    document, rng = getattr(good, name), random.Random(name)
    signed_part = document.index(b"\0aot") if name == "bundle" else len(document)
    for at in rng.sample(range(signed_part), 6):
        assert refusal(small, good, **{name: flip(document, at, rng.randrange(8))}) in {
            *("malformed", "unsupported_version", "wrong_document"),
            *("unknown_signer", "bad_signature"),
        }


def test_an_unsigned_bundle_is_refused(small, good):
    aot = compile_module(c_app("hello"))
    header = cbor.Reader.message(good.bundle, 2).blob()
    no_signature = cbor.message(header[:-64] + bytes(64), aot)
    assert refusal(small, good, bundle=no_signature) == "bad_signature"
    for bare in (aot, c_app("hello"), cbor.message(b"", aot)):
        assert refusal(small, good, bundle=bare) == "malformed"


def test_another_fleets_documents_are_refused(small, good, other_keys):
    foreign = sign_launch(other_keys, release_of(other_keys, c_app("hello")), small.id)
    assert refusal(small, foreign) == "unknown_signer"
    for name in ("key_list", "launch", "bundle"):
        assert refusal(small, good, **{name: getattr(foreign, name)}) == "unknown_signer"


def test_the_verifier_key_cannot_sign_code(small, good):
    assert (
        refusal(small, good, bundle=bundle_signed_by(small.keys.verifier_key)) == "unknown_signer"
    )


def test_a_bundle_for_another_target_is_refused(small, good):
    bundle = bundle_signed_by(small.keys.release_key, target="riscv64-wamr2.4.3-1")
    assert refusal(small, good, bundle=bundle) == "wrong_target"


@pytest.mark.parametrize("change", [(b"signed-word", b"chosen-word"), (b"=signed", b"=chosen")])
def test_arguments_or_variables_that_the_verifier_did_not_sign_are_refused(small, good, change):
    assert refusal(small, good, launch=good.launch.replace(*change)) == "bad_signature"


def test_one_document_cannot_stand_in_for_another(small, good):
    assert refusal(small, good, launch=good.key_list) == "wrong_document"


def test_another_boards_launch_record_is_refused(small, good, app):
    release = release_of(small.keys, c_app("hello"))
    record = LaunchRecord("0" * 32, app, 1, release.id).sign(small.keys.release_key)
    assert refusal(small, good, launch=record) == "wrong_device"


def test_a_launch_record_starts_only_the_releases_that_it_names(small, good):
    other = release_of(small.keys, c_app("fetch")).bundle
    assert refusal(small, good, bundle=other) == "release_not_allowed"


def test_a_board_never_goes_back_to_an_older_key_list(fleet, new_board, small_firmware, app):
    board = new_board()
    board.power_on(small_firmware.chain)
    bench = Bench(board, fleet.keys)
    old = bench.documents(c_app("hello"), app=app)
    listed = KeyList.verify(old.key_list, fleet.keys.fleet_root_point)

    def later(steps, key=fleet.keys.fleet_root_key, **changes):
        signed = dataclasses.replace(listed, serial=listed.serial + steps, **changes).sign(key)
        return dataclasses.replace(old, key_list=signed)

    assert refusal(bench, later(9, new_key())) == "unknown_signer"
    assert refusal(bench, later(9, release_keys=[point_of(new_key())])) == "unknown_signer"
    assert bench.hand_over(old).status == 0
    # The high half counts too.
    newest = later(2**32)
    assert bench.hand_over(newest).status == 0
    flash = board.disk.with_name("flash.bin")
    written = hashlib.sha256(flash.read_bytes()).digest()
    assert refusal(bench, old) == "key_list_too_old"
    assert bench.hand_over(newest).status == 0
    assert hashlib.sha256(flash.read_bytes()).digest() == written

    board.power_off()
    board.disk.unlink()
    board.power_on(small_firmware.chain)
    bench = Bench(board, fleet.keys)
    for older in (later(2**32 - 1), bench.documents(c_app("hello"))):
        assert refusal(bench, older) == "key_list_too_old"
    assert bench.hand_over(newest).status == 0


def test_an_app_has_one_live_instance(small, app):
    run = small.install(small.documents(c_app("hello"), "started", app=app))
    output = small.shell(f"""cd $(mktemp -d) && mkfifo input
        {run} <input >first &
        exec 3>input
        until grep -q started first; do sleep 0.1; done
        {run} 2>&1 </dev/null 3>&- | cut -d: -f2
        exec 3>&-; wait
        {run} </dev/null""")
    assert output.splitlines() == [" already_running", "argument started"]
