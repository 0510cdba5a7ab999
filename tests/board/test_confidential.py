"""A confidential release runs on a board whose Linux never sees its code."""

import subprocess
import sys
from dataclasses import replace

import pytest

from watz_provisioning.emulator.direct_launch import Release

from .harness import Bench, c_app, flip, unique
from .launching import OFFLINE, PRIZE, App, stored_bundle, through
from .test_secrecy import holds, ram_in_a_file, spellings

RAN = [str(sum(PRIZE))]


def confidential(**settings):
    return c_app("guarded", confidential=True, **settings)


def pushed(fleet, client, bench, wasm, name=None):
    """The app, with the verifier's own bundle."""
    name = name or unique("app")
    release = bytes.fromhex(client.push(wasm, name, bench.id)["release"])
    return App(bench, name, Release(release, stored_bundle(fleet, release)))


def key_file(app, sequence=1):
    return f"/data/watz/volumes/{app.name}/key-{sequence}"


def test_it_needs_the_verifier_once_and_is_nowhere_in_linuxs_reach(
    fleet, client, new_board, small_firmware, relay
):
    def power_on():
        options = ram_in_a_file("small")
        board.power_on(small_firmware.chain, fleet.site(runs_agent=False), qemu_options=options)
        return Bench(board, fleet.keys)

    board = new_board()
    bench = power_on()
    client.endorse(bench.public_key)
    app = pushed(fleet, client, bench, confidential())
    assert app.offline("prize") == ["unreachable"]
    assert app.run("prize", settings=through(relay, bench)) == RAN
    board.power_off()
    power_on()

    def is_exposed():
        bench.shell("sync")
        return any(holds(board.folder / name, spellings(PRIZE)) for name in ("ram.bin", "disk.img"))

    with app.running("prize wait", settings=OFFLINE) as run:
        assert run.read("out").split() == [*RAN, "wait"]
        assert not is_exposed()
    assert App(bench).offline("prize") == RAN
    assert is_exposed()
    board.power_off()
    (board.folder / "ram.bin").unlink()


def test_a_sealed_key_opens_only_as_it_is_and_for_its_own_app_release_and_board(
    fleet, client, small, large
):
    app = pushed(fleet, client, small, confidential())
    assert app.run("prize") == app.offline("prize") == RAN
    sealed = small.board.run("cat", key_file(app)).stdout

    other_release = pushed(fleet, client, small, confidential(memory="8MiB"), app.name)
    for other in (replace(app, name=unique("app")), other_release, replace(app, bench=large)):
        other.bench.board.put(key_file(other), sealed)
        other.bench.shell(f"chmod 666 {key_file(other)}")
        assert other.offline("prize") == ["unreachable"]
    assert app.offline("prize") == RAN

    small.shell(f"cat >{key_file(app)}", stdin=flip(sealed, 20))
    assert app.offline("prize") == ["unreachable"]
    assert app.run("prize") == app.offline("prize") == RAN

    assert app.run("prize", sequence=3, oldest_sequence=1) == RAN
    assert app.run("prize", sequence=4, oldest_sequence=3) == RAN
    assert small.shell(f"ls {key_file(app, '*')}").split() == [key_file(app, n) for n in (3, 4)]


def test_a_board_that_is_not_to_run_it_gets_no_key(fleet, client, small, large):
    app = pushed(fleet, client, small, confidential())
    assert replace(app, bench=large).run("prize") == ["release_not_approved"]
    client.retire_release(app.name, app.release.id.hex())
    assert app.run("prize") == ["release_not_approved"]


@pytest.mark.parametrize("place", ["host", "board"])
def test_watz_run_runs_it_with_no_verifier(fleet, small, tmp_path, monkeypatch, place):
    monkeypatch.setenv("WATZ_HOME", str(fleet.home))
    (tmp_path / "app.wasm").write_bytes(confidential())
    watz = [f"{sys.prefix}/bin/watz", "run", tmp_path / "app.wasm", "--on", place, "--", "prize"]
    result = subprocess.run(watz, stdin=subprocess.DEVNULL, capture_output=True, timeout=300)
    assert result.stdout.decode().split() == RAN, result.stderr
