"""Only the WATZ TA reaches the PTA, and once sealed, even it can speak only as itself."""

import subprocess
import sys
from enum import IntEnum

import pytest

from watz_provisioning.firmware.optee_image import WATZ_TA
from watz_provisioning.firmware.signing import boot_keys_of, built_optee, sign_firmware
from watz_sdk.formats.evidence import Evidence, Kind
from watz_sdk.paths import built

from .harness import c_app

UUID = "7a3f1c52-9b0e-4d67-a15c-3e82d46b90{}".format
TA, PTA, OTHER_TA = UUID("17"), UUID("18"), UUID("a0")
DENIED, CONFLICT, BAD_PARAMETERS, BAD_STATE = "ffff0001", "ffff0003", "ffff0006", "ffff0007"
NOT_SUPPORTED, INSECURE, DEAD = "ffff000a", "ffff000f", "ffff3024"
MIB = 2**20

Attempt = IntEnum(
    "Attempt",
    "AS_OTHER_TA BEFORE_SEAL AFTER_SEAL CHANGE_SEALED_CODE EXECUTE_LATER_PAGE SEAL_FOREIGN_PAGES "
    "MAP_INTO_GROWTH_ROOM SCAN_ABOVE_MEMORY USE_RECORDS",
    start=0,
)


def call(board, uuid, command, number=0):
    output = board.output_of("tee-call", uuid, str(int(command)), str(number))
    return dict(line.split("=") for line in output.splitlines())


def with_tee_call(board):
    board.put("/bin/tee-call", built("board/tools/tee-call").read_bytes())
    return board


def install_ta(board, name, uuid, key, scratch):
    """As a product's own TAs are installed: signed, in Linux, for tee-supplicant to load."""
    elf = built(f"board/tools/{name}/{uuid}.stripped.elf")
    signer = built("src/optee/scripts/sign_encrypt.py")
    options = ["--key", key, "--uuid", uuid, "--in", elf, "--out", scratch / "signed"]
    subprocess.run([sys.executable, signer, "sign-enc", *options], check=True)
    board.put(f"/lib/optee_armtz/{uuid}.ta", (scratch / "signed").read_bytes())


@pytest.fixture(scope="module")
def root(small):
    small.shell("pidof tee-supplicant || tee-supplicant -d </dev/null >/dev/null 2>&1")
    return with_tee_call(small.board)


@pytest.fixture(scope="module")
def escaped(fleet):
    """A board whose WATZ TA does whatever it likes, as an app could that broke out of WAMR."""
    optee = built_optee("small")
    slot = optee.span_of(WATZ_TA)
    elf = built(f"board/tools/escaped-ta/{TA}.stripped.elf").read_bytes()
    optee.fill(WATZ_TA, elf.ljust(slot.stop - slot.start, b"\0"))
    board = fleet.board("escaped")
    board.power_on(sign_firmware(fleet.keys, "small", optee).chain)
    board.wait_until_up()
    yield with_tee_call(board)
    board.power_off()


def test_root_cannot_open_the_pta(root):
    assert call(root, PTA, 0) == {"open": DENIED}


def test_the_ta_has_no_command_beyond_its_five(root):
    assert {call(root, TA, command)["result"] for command in range(5)} == {BAD_PARAMETERS}
    assert {call(root, TA, command)["result"] for command in (5, 6, 2**31)} == {NOT_SUPPORTED}


def test_another_ta_works_but_gets_no_quote_and_no_executable_page(root, fleet, tmp_path):
    install_ta(root, "other-ta", OTHER_TA, boot_keys_of(fleet.keys).file("ta"), tmp_path)
    assert call(root, OTHER_TA, Attempt.AS_OTHER_TA) == {
        "pta": DENIED,
        "system": "0",
        "storage": "0",
        "stop": DENIED,
        "result": DEAD,
    }


def test_a_ta_signed_with_optees_default_key_does_not_load(root, tmp_path):
    install_ta(root, "other-ta", OTHER_TA, built("src/optee/keys/default_ta.pem"), tmp_path)
    assert call(root, OTHER_TA, Attempt.AS_OTHER_TA) == {"open": INSECURE}


def test_root_cannot_put_another_ta_in_watzs_place(root, small, fleet, tmp_path):
    install_ta(root, "escaped-ta", TA, boot_keys_of(fleet.keys).file("ta"), tmp_path)
    assert call(root, TA, Attempt.BEFORE_SEAL) == {"result": BAD_PARAMETERS}
    assert small.run(c_app("hello")).status == 0


def test_an_unsealed_instance_gets_platform_evidence_alone_and_no_executable_page(escaped):
    said = call(escaped, TA, Attempt.BEFORE_SEAL)
    evidence = Evidence.verify(bytes.fromhex(said.pop("platform")))
    assert (evidence.kind, evidence.identity) == (Kind.PLATFORM, None)
    assert said == {
        "pta": "0",
        "channel": DENIED,
        "app": DENIED,
        "system": "0",
        "storage": "0",
        "seal_with_other_session": DENIED,
        "code": BAD_STATE,
        "result": DEAD,
    }


def test_a_sealed_instance_keeps_its_identity_and_loses_optees_storage_and_keys(escaped):
    said = call(escaped, TA, Attempt.AFTER_SEAL)
    for kind in ("channel", "app"):
        assert Evidence.verify(bytes.fromhex(said.pop(kind))).identity.app == "probe"
    assert said == {
        "pta": "0",
        "seal": "0",
        "executed": "2a",
        "second_seal": BAD_STATE,
        "platform": DENIED,
        "system": DENIED,
        "storage": DENIED,
        "result": "0",
    }


def test_sealed_code_cannot_be_written(escaped):
    said = call(escaped, TA, Attempt.CHANGE_SEALED_CODE)
    assert said == {"pta": "0", "seal": "0", "result": DEAD}


def test_a_sealed_instance_gets_no_further_executable_page(escaped):
    said = call(escaped, TA, Attempt.EXECUTE_LATER_PAGE)
    assert said == {
        "pta": "0",
        "seal": "0",
        "second_seal": BAD_STATE,
        "second_code": BAD_STATE,
        "result": DEAD,
    }


def test_a_dying_instance_prints_no_registers(escaped):
    assert call(escaped, TA, Attempt.CHANGE_SEALED_CODE)["result"] == DEAD
    assert b"x29" not in escaped.secure_console.read_bytes()


def test_only_pages_that_were_mapped_for_it_can_become_code(escaped):
    said = call(escaped, TA, Attempt.SEAL_FOREIGN_PAGES)
    assert {said[name] for name in ("data", "linear_memory", "stack")} == {BAD_PARAMETERS}


def test_the_core_itself_guards_keys_floors_and_a_locked_volume(escaped):
    said = call(escaped, TA, Attempt.USE_RECORDS)
    assert said.pop("leased_volume") == said.pop("pta") == said.pop("result") == "0"
    refused = ("unsealed_key", "unsealed_lease", "floors", "locked_volume")
    assert said == dict.fromkeys(refused, DENIED)


def test_the_core_maps_nothing_in_the_room_left_for_growth(escaped):
    assert call(escaped, TA, Attempt.MAP_INTO_GROWTH_ROOM, 0)["mapped"] == "0"
    assert call(escaped, TA, Attempt.MAP_INTO_GROWTH_ROOM, 1)["mapped"] == CONFLICT


def test_no_page_above_linear_memory_is_mapped_even_after_a_larger_instance(escaped):
    for used in (6 * MIB, 65536, 2 * MIB + 65536):
        said = call(escaped, TA, Attempt.SCAN_ABOVE_MEMORY, used)
        counts = [int(said[name], 16) for name in ("tried", "inside", "outside")]
        assert counts == [16384 + 8129, used // 4096, 0]
