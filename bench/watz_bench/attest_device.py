"""All that one attestation costs the secure world, against its cryptography on default OP-TEE.

Both sides count the instructions inside TEEC_InvokeCommand, so waiting for the verifier is left
out. Each is the difference between a long run and a short one, so start-up is left out too.
"""

import io
import re
from collections.abc import Callable, Sequence

from watz_bench.rig import (
    DEFAULT_OPTEE,
    INSTRUCTIONS,
    app_command,
    counting_board,
    default_optee_board,
    make,
)
from watz_bench.row import Row
from watz_provisioning.dev_fleet import DevFleet, temporary_fleet
from watz_provisioning.emulator.board import Board
from watz_sdk.build import build_project
from watz_sdk.errors import WatzError
from watz_sdk.paths import SOURCE_ROOT

_APP = "attest"
_CRYPTO_TA = "7a3f1c52-9b0e-4d67-a15c-3e82d46b90b0"
_SECRET_SIZE = 1024


def measure() -> list[Row]:
    with temporary_fleet() as fleet:
        fleet.services.start()
        value, baseline = _whole_attestation(fleet), _cryptography_alone(fleet)
    return [
        Row("attest-device", INSTRUCTIONS, value, baseline, f"its cryptography on {DEFAULT_OPTEE}")
    ]


def _whole_attestation(fleet: DevFleet) -> int:
    wasm = build_project(SOURCE_ROOT / "bench/attest-app", fleet.home / "attest.wasm").read_bytes()
    chain = fleet.accepted_firmware("small").chain
    board = counting_board(fleet, "board", chain, fleet.site(runs_agent=False))
    with fleet.services.client() as client:
        client.push(wasm, _APP, client.endorse(board.identify()[1])["id"])
        client.set_secret(_APP, "default", io.BytesIO(bytes(_SECRET_SIZE)))
    return _cost_of_a_round(
        board, 20, lambda n: app_command(board, fleet.keys, wasm, [str(n)], _APP)
    )


def _cryptography_alone(fleet: DevFleet) -> int:
    board = default_optee_board(fleet)
    return _cost_of_a_round(board, 3, lambda n: ["tee-call", _CRYPTO_TA, "0", str(n)])


def _cost_of_a_round(board: Board, rounds: int, command: Callable[[int], Sequence[str]]) -> int:
    board.put("/lib/tee-meter.so", make("bench/tee-meter.so").read_bytes())
    return round((_cost(board, command(1 + rounds)) - _cost(board, command(1))) / rounds)


def _cost(board: Board, command: Sequence[str]) -> int:
    result = board.run("env", "LD_PRELOAD=/lib/tee-meter.so", *command)
    found = re.search(rb"^in the TEE: (\d+)$", result.stderr, re.MULTILINE)
    if result.status != 0 or b"result=0\n" not in result.stdout or not found:
        raise WatzError(f"The benchmark failed on the board: {result.stdout + result.stderr!r}")
    return int(found[1])
