"""A board from the factory to its first firmware upgrade, with the boot keys in an HSM."""

import runpy

from watz_provisioning.firmware.signing import BootChain, built_optee, sign_firmware
from watz_provisioning.fleet_keys import FleetKeys
from watz_provisioning.ports import free_port
from watz_sdk.cli.main import main
from watz_sdk.formats.evidence import Firmware
from watz_sdk.formats.reference_values import encode_reference_values
from watz_sdk.paths import SOURCE_ROOT

from .harness import Bench, c_app

APPS = ("first", "second")


def watz(*words):
    return main([str(word) for word in words])


def test_a_board_is_signed_for_enrolled_and_upgraded_and_keeps_its_id_and_volumes(
    client, operator, new_board, tmp_path, monkeypatch, capsys
):
    keys, release = FleetKeys(tmp_path / "keys"), tmp_path / "release"
    values, boards = release / "reference-values.json", tmp_path / "boards.csv"
    soft_hsm = runpy.run_path(SOURCE_ROOT / "provisioning/tests/soft_hsm.py")
    soft_hsm["new_token"](tmp_path / "tokens", monkeypatch)
    hsm = "--hsm", soft_hsm["MODULE"], soft_hsm["TOKEN"]
    provision = "--keys", keys.folder
    assert watz("provision", "init", *provision, "--host", "a.test", *hsm) == 0
    assert watz("provision", "sign", *provision, "--board", "qemu-small", "-o", release) == 0
    images = ((release / name).read_bytes() for name in ("bl1.bin", "fip.bin", "root-key-hash.bin"))
    board, port = new_board(), free_port()

    def boot(chain):
        board.power_on(chain, console_port=port)
        bench = Bench(board, keys)
        bench.shell("setsid watzctl station <>/dev/ttyAMA0 >&0 2>&0 &")
        return bench

    def enrol(*options):
        line = "--port", f"socket://127.0.0.1:{port}"
        return watz("provision", "enrol", *line, "--firmware", values, "--list", boards, *options)

    bench = boot(BootChain("small", *images))
    assert enrol() == 1 and "emulated" in capsys.readouterr().err
    # This passes only if the board measures itself as `sign` computed from the build.
    assert enrol("--development", "--name", board.folder.name) == 0
    assert watz("device", "import", boards) == 0
    assert client.device(board.folder.name)["public_key"] == bench.public_key
    for app in APPS:
        assert bench.run(c_app("volume"), f"put /f {app} 30", app=app).stdout == b"ok\n"
    board.power_off()

    upgrade = built_optee("small")
    upgrade.fill("watz_firmware_version", (2).to_bytes(8, "little"))
    port = free_port()
    upgraded = boot(sign_firmware(keys, "small", upgrade).chain)
    assert enrol("--development") == 1 and "runs version 2" in capsys.readouterr().err
    assert upgraded.id == bench.id
    for app in APPS:
        assert upgraded.run(c_app("volume"), "get /f", app=app).stdout == f"{app} 30\n".encode()


def test_reference_values_are_imported_but_do_not_undo_a_retirement(
    client, operator, tmp_path, capsys
):
    built, path = Firmware("imported-board", 7, b"o" * 32, b"t" * 32), tmp_path / "values.json"
    path.write_bytes(encode_reference_values(built))

    def status():
        return [build["status"] for build in client.firmware() if build["board"] == built.board]

    assert watz("firmware", "import", path) == 0 and status() == ["accepted"]
    client.retire_firmware(built.board, 7, built.optee_hash.hex(), built.ta_hash.hex())
    assert watz("firmware", "import", path) == 1 and status() == ["retired"]
    path.write_bytes(path.read_bytes()[:-20])
    assert watz("firmware", "import", path) == 1
    assert "is not the reference-values.json" in capsys.readouterr().err
