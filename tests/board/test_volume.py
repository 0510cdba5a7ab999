"""The protected volume on the emulated board, against what root there can do."""

import subprocess

import pytest

from watz_provisioning.emulator.direct_launch import sign_launch
from watz_provisioning.firmware.signing import built_optee, sign_firmware
from watz_sdk.formats.manifest import Manifest
from watz_sdk.paths import built

from .harness import REFUSED, STOPPED, Bench, c_app, release_of, unique

EIO, ENOENT, ENOSPC = "I/O error", "No such file or directory", "No space left on device"
MIB = 1 << 20


def documents(bench, app, *commands, generation=0, manifest=None):
    release = release_of(bench.keys, c_app("volume"), manifest)
    words = [command.encode() for command in commands]
    return sign_launch(bench.keys, release, bench.id, words, (), app, generation)


def run(bench, app, *commands, **options):
    result = bench.hand_over(documents(bench, app, *commands, **options))
    assert result.status == 0, result.stderr
    return result.stdout.decode().splitlines()


def file_of(app):
    return f"/data/watz/volumes/{app}/volume"


def test_path_calls_give_the_specified_errors_and_stay_in_their_directory(small):
    assert small.run(c_app("paths")).stdout.decode() == "done\n"


def test_files_outlast_the_app_and_its_release_but_tmp_does_not(small, app):
    run(small, app, "put /closed one 400", "put /tmp/t two 1", "leave-open /open three")
    found = run(
        small, app, "get /closed", "get /open", "list /tmp", manifest=Manifest(memory=8 * MIB)
    )
    assert found == ["one 400", "three 1", ". .."]


def test_writes_outlast_a_trap(small, app):
    assert small.hand_over(documents(small, app, "leave-open /f kept", "trap")).status != 0
    assert run(small, app, "get /f") == ["kept 1"]


def test_a_closed_file_outlasts_a_stop(small, app):
    command = small.install(documents(small, app, "put /f kept 3", "wait"))
    script = f"""mkfifo /tmp/{app}.in /tmp/{app}.out
    {command} <>/tmp/{app}.in >/tmp/{app}.out &
    read -r line </tmp/{app}.out; kill $!; wait $!; echo $line $?"""
    assert small.shell(script) == f"ok {STOPPED}\n"
    assert run(small, app, "get /f") == ["kept 3"]


def test_watz_run_gets_a_fresh_volume_and_leaves_no_file(small):
    name = "_run-0123456789abcdef"
    assert run(small, name, "put /f text 400", "get /f") == ["ok", "text 400"]
    assert run(small, name, "list /") == [". .. tmp"]
    assert name not in small.shell("find /data/watz/volumes -type f")


def test_another_app_can_not_read_a_volume(small, app):
    other = unique("other")
    run(small, app, "put /f mine 1")
    assert run(small, other, "get /f", "put /f theirs 1") == [ENOENT, "ok"]
    small.shell(f"cp {file_of(app)} {file_of(other)}")
    assert run(small, other, "get /f") == [EIO]


@pytest.mark.parametrize(
    "damage",
    [
        "dd if=/dev/urandom of=$f bs=1 count=16 seek=100000 conv=notrunc",
        "dd if=$f of=$f bs=4096 count=1 skip=20 seek=21 conv=notrunc",
        "truncate -s 100000 $f",
        "cp $f.old $f",
        "rm $f",
    ],
    ids=["changed", "moved", "truncated", "old", "deleted"],
)
def test_tampering_is_an_io_error_until_the_file_is_put_back(small, app, damage):
    run(small, app, "put /a old 1")
    small.shell(f"f={file_of(app)}; cp $f $f.old")
    run(small, app, "put /f new 60")
    small.shell(f"f={file_of(app)}; cp $f $f.good; {damage}")
    assert run(small, app, "get /f") == [EIO]
    small.shell(f"f={file_of(app)}; cp $f.good $f")
    assert run(small, app, "get /f") == ["new 60"]


def test_only_a_higher_generation_resets_a_lost_volume(small, app):
    run(small, app, "put /f old 1")
    small.shell(f"mv {file_of(app)} /tmp/{app}.old")
    lost = small.hand_over(documents(small, app, "put /f new 1"))
    assert (lost.stdout.decode(), b"reset it" in lost.stderr) == (f"{EIO}\n", True)

    assert run(small, app, "list /", "put /g new 1", generation=1) == [". .. tmp", "ok"]
    assert run(small, app, "get /g", generation=1) == ["new 1"]
    small.shell(f"cp /tmp/{app}.old {file_of(app)}")
    refused = small.hand_over(documents(small, app, "get /f"))
    assert (refused.status, refused.stdout) == (REFUSED, b"")
    assert refused.stderr.decode().split(": ")[1] == "launch_too_old"
    assert run(small, app, "get /f", generation=1) == [EIO]


@pytest.mark.parametrize("limit", ["quota", "disk"])
def test_a_full_volume_is_enospc_with_nothing_lost(small, app, limit):
    folder = file_of(app).removesuffix("/volume")
    manifest = Manifest(storage=2 * MIB if limit == "quota" else 64 * MIB)
    if limit == "disk":
        small.shell(f"mkdir -p {folder} && mount -t tmpfs -o size=2500k tmpfs {folder}")

    _, filled = run(small, app, "put /a first 9", "put /b rest 9999", manifest=manifest)
    blocks, error = filled.split(" ", 1)
    assert error == ENOSPC
    assert 480 < int(blocks) < 530
    commands = ("get /a", "get /b", "remove /b", "put /c again 400")
    assert run(small, app, *commands, manifest=manifest) == [
        "first 9",
        f"rest {blocks}",
        "ok",
        "ok",
    ]


def test_a_rename_is_atomic_when_the_server_loses_writes(small, app):
    small.board.put("/lib/power-cut.so", built("volume-tests/power-cut-guest.so").read_bytes())
    run(small, app, "put /f old 20")
    command = small.install(documents(small, app, "put /new new 20", "rename /new /f"))
    check = small.install(documents(small, app, "get /f"))
    for moment in (1, 2, 4):
        cut = f"LD_PRELOAD=/lib/power-cut.so POWER_CUT_AT={moment} {command} >/dev/null"
        assert small.shell(f"{cut}; echo $?; {check}") == "137\nold 20\n"
    small.shell(command)
    assert run(small, app, "get /f") == ["new 20"]


def test_a_volume_lasts_on_its_board_alone_and_only_as_its_latest_copy(
    fleet, new_board, small_firmware, small, app, tmp_path
):
    board = new_board()

    def boot(chain):
        board.power_on(chain)
        return Bench(board, fleet.keys)

    run(boot(small_firmware.chain), app, "put /confidential-name confidential-one 30")
    board.power_off()
    subprocess.run(["cp", "--sparse=always", board.disk, tmp_path / "old.img"], check=True)

    upgrade = built_optee("small")
    upgrade.fill("watz_firmware_version", (2).to_bytes(8, "little"))
    chain = sign_firmware(fleet.keys, "small", upgrade).chain
    bench = boot(chain)
    found = run(bench, app, "get /confidential-name", "put /f confidential-two 30")
    assert found == ["confidential-one 30", "ok"]
    image = bench.board.run("cat", file_of(app)).stdout
    assert len(image) > 60 * 4096
    assert b"confidential" not in image

    run(small, app, "put /confidential-name other 30", "put /f other 30")
    small.board.put(file_of(app), image)
    assert run(small, app, "get /f") == [EIO]

    board.power_off()
    (tmp_path / "old.img").replace(board.disk)
    assert run(boot(chain), app, "get /confidential-name", "list /") == [EIO, EIO]
