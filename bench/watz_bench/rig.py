"""Boards on which an instruction takes one nanosecond, and the programs to run on them."""

import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from watz_provisioning.dev_fleet import DevFleet
from watz_provisioning.emulator.board import Board, Site
from watz_provisioning.emulator.direct_launch import hand_over, sign_launch, sign_release
from watz_provisioning.firmware.optee_image import OpteeImage
from watz_provisioning.firmware.signing import BootChain, boot_keys_of, sign_chain
from watz_provisioning.fleet_keys import FleetKeys
from watz_sdk.errors import WatzError
from watz_sdk.paths import BUILD_ROOT, SOURCE_ROOT
from watz_sdk.project import embedded_settings

INSTRUCTIONS = "instructions"
DEFAULT_OPTEE = "OP-TEE's default settings"


def make(relative: str) -> Path:
    """Build something that only benchmarks need, and that `make setup` therefore leaves out."""
    target = BUILD_ROOT / relative
    command = ["make", "--no-print-directory", "-s", f"-j{os.cpu_count()}", "-C", str(SOURCE_ROOT)]
    if subprocess.run([*command, target], stdout=sys.stderr, check=False).returncode != 0:
        raise WatzError(f"Could not build {target}. Run `make setup`, and try again.")
    return target


def counting_board(fleet: DevFleet, name: str, chain: BootChain, site: Site | None = None) -> Board:
    board = fleet.board(name)
    board.power_on(chain, site, count_instructions=True)
    board.wait_until_up()
    return board


def default_optee_board(fleet: DevFleet) -> Board:
    """OP-TEE without our settings or our PTA, with the baseline TAs built in."""
    optee = OpteeImage(make("bench/default-optee.stamp").with_suffix(""))
    keys = boot_keys_of(fleet.keys)
    board = counting_board(fleet, "default-optee", sign_chain(keys, "small", optee))
    board.put("/bin/tee-call", make("board/tools/tee-call").read_bytes())
    return board


def app_command(
    board: Board,
    keys: FleetKeys,
    wasm: bytes,
    arguments: Sequence[str] = (),
    app: str | None = None,
) -> list[str]:
    """The command that runs the module once in the TA."""
    release = sign_release(keys, wasm, embedded_settings(wasm).manifest)
    words = [word.encode() for word in arguments]
    return hand_over(board, sign_launch(keys, release, board.identify()[0], words, app=app))
