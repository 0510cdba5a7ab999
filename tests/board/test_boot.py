"""What boots, and what each board keeps to itself."""

import dataclasses
import secrets

import pytest

from watz_provisioning.firmware.optee_image import WATZ_TA
from watz_provisioning.firmware.signing import built_optee, sign_firmware
from watz_provisioning.fleet_keys import FleetKeys
from watz_sdk.errors import WatzError

from .harness import Bench, flip, wat_app

# TF-A's numbers for BL2, and for OP-TEE's body and U-Boot.
BL2, OPTEE, UBOOT = "Failed to load BL2", "image id 21", "image id 5"

RANDOM_BYTES = """(module
  (import "wasi_snapshot_preview1" "random_get" (func $random (param i32 i32) (result i32)))
  (import "wasi_snapshot_preview1" "fd_write" (func $write (param i32 i32 i32 i32) (result i32)))
  (memory (export "memory") 1)
  (data (i32.const 0) "\\10\\00\\00\\00\\20\\00\\00\\00")
  (func (export "_start")
    (drop (call $random (i32.const 16) (i32.const 32)))
    (drop (call $write (i32.const 1) (i32.const 0) (i32.const 1) (i32.const 8)))))"""


def assert_does_not_boot(board, chain, refusal):
    board.power_on(chain)
    with pytest.raises(WatzError, match=refusal):
        board.wait_until_up()
    assert b"Booting BL31" not in board.console.read_bytes()


@pytest.mark.parametrize("symbol", ["vm_map_pad", "watz_instance_seal", WATZ_TA])
def test_one_changed_bit_in_optee_or_the_ta_stops_the_boot(new_board, small_firmware, symbol):
    optee, chain = built_optee("small"), small_firmware.chain
    span = optee.span_of(symbol)
    at = chain.package.index(optee.body[span]) + (span.stop - span.start) // 2
    changed = dataclasses.replace(chain, package=flip(chain.package, at))
    assert_does_not_boot(new_board(), changed, OPTEE)


def test_one_changed_bit_in_the_fleet_root_stops_the_boot(fleet, new_board, small_firmware):
    chain = small_firmware.chain
    at = chain.package.index(fleet.keys.fleet_root_point) + 10
    changed = dataclasses.replace(chain, package=flip(chain.package, at))
    assert_does_not_boot(new_board(), changed, OPTEE)


def test_one_changed_bit_in_u_boot_stops_the_boot(new_board, small_firmware):
    chain = small_firmware.chain
    changed = flip(chain.package, chain.package.index(b"U-Boot 2025"))
    assert_does_not_boot(new_board(), dataclasses.replace(chain, package=changed), UBOOT)


def test_another_fleets_firmware_does_not_boot(new_board, small_firmware, tmp_path):
    keys = FleetKeys(tmp_path)
    keys.create_missing(["localhost"])
    foreign = sign_firmware(keys, "small").chain
    ours = dataclasses.replace(foreign, root_key_hash=small_firmware.chain.root_key_hash)
    assert_does_not_boot(new_board(), ours, BL2)


def test_a_board_keeps_its_identity_and_its_disk_but_not_its_random_seed(
    fleet, new_board, small, small_firmware
):
    board, boots = new_board(), []
    for _ in range(2):
        board.power_on(small_firmware.chain)
        bench = Bench(board, fleet.keys)
        seed = (board.folder / "flash.bin").read_bytes()[0x20040:0x20060]
        boots.append((bench.id, seed, bench.run(wat_app(RANDOM_BYTES)).stdout))
        boots_on_disk = bench.shell("echo boot >> /data/boots; wc -l < /data/boots")
        board.power_off()

    (first_id, first_seed, first_random), (second_id, second_seed, second_random) = boots
    assert first_id == second_id != small.id
    assert first_seed != second_seed
    assert len(first_random) == 32 and first_random != second_random
    assert int(boots_on_disk) == 2


def test_optee_takes_its_seed_from_the_flash_and_does_not_start_without_one(
    new_board, small_firmware, monkeypatch
):
    board = new_board()
    with monkeypatch.context() as patched:
        fresh = secrets.token_bytes
        patched.setattr(secrets, "token_bytes", lambda n: bytes(n) if n == 40 else fresh(n))
        board.power_on(small_firmware.chain)
    with pytest.raises(WatzError, match="no random seed"):
        board.wait_until_up()


@pytest.mark.parametrize("address", ["0x20020", "0x0e100000"], ids=["fuses", "secure memory"])
def test_root_cannot_read(small, address):
    assert small.board.run("devmem", "0x04000000").status == 0  # the flash that is not secure
    result = small.board.run("devmem", address)
    assert (result.status, result.stdout) == (128 + 7, b"")  # SIGBUS
