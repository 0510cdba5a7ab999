"""A clock read and a small write by an app, together, against one TEE_GetREETime.

The board has one CPU, so the app's own clock counts all that the calls cause: the runtime, the
agent, and Linux storing the lines in a file.
"""

import re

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
from watz_provisioning.firmware.signing import sign_firmware
from watz_provisioning.services import TLS_NAMES
from watz_sdk.build import build_project
from watz_sdk.errors import WatzError
from watz_sdk.paths import SOURCE_ROOT

_REE_TIME_TA = "7a3f1c52-9b0e-4d67-a15c-3e82d46b90c1"
_ROUNDS = 20_000
_BASELINE_ROUNDS = 2_000
_LINE_SIZE = 33
_CASES = {"host-call": "both", "host-call/clock": "clock", "host-call/write": "write"}


def measure() -> list[Row]:
    with temporary_fleet() as fleet:
        fleet.keys.create_missing(TLS_NAMES)
        board = counting_board(fleet, "board", sign_firmware(fleet.keys, "small").chain)
        module = build_project(SOURCE_ROOT / "bench/host-call", fleet.home / "host-call.wasm")
        values = {
            name: _cost_in_app(fleet, board, module.read_bytes(), calls)
            for name, calls in _CASES.items()
        }
        baseline = _cost_of_ree_time(default_optee_board(fleet))
    against = f"one TEE_GetREETime on {DEFAULT_OPTEE}"
    return [Row(name, INSTRUCTIONS, value, baseline, against) for name, value in values.items()]


def _cost_in_app(fleet: DevFleet, board: Board, wasm: bytes, calls: str) -> int:
    command = app_command(board, fleet.keys, wasm, [calls, str(_ROUNDS)])
    result = board.run("sh", "-c", '"$@" >/tmp/lines && wc -c </tmp/lines', "sh", *command)
    expected = 0 if calls == "clock" else _ROUNDS * _LINE_SIZE
    if result.status != 0 or int(result.stdout) != expected:
        raise WatzError(f"The benchmark failed on the board: {result.stdout + result.stderr!r}")
    return round(int(result.stderr) / _ROUNDS)


def _cost_of_ree_time(board: Board) -> int:
    def cost(rounds: int) -> int:
        command = ["tee-call", _REE_TIME_TA, "0", str(rounds)]
        result = board.run("env", "LD_PRELOAD=/lib/tee-meter.so", *command)
        found = re.search(rb"^in the TEE: (\d+)$", result.stderr, re.MULTILINE)
        if b"result=0\n" not in result.stdout or not found:
            raise WatzError(f"The baseline failed on the board: {result.stdout + result.stderr!r}")
        return int(found[1])

    board.put("/lib/tee-meter.so", make("bench/tee-meter.so").read_bytes())
    return round((cost(1 + _BASELINE_ROUNDS) - cost(1)) / _BASELINE_ROUNDS)
