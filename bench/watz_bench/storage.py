"""4 KiB reads and writes on the protected volume, against OP-TEE's trusted storage.

Every write is synced, as trusted storage has no other kind. Each phase is a run of its own, so no
read finds its block in the TA's cache, and the same run with no blocks is subtracted.
"""

import re
import statistics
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
from watz_provisioning.firmware.signing import sign_firmware
from watz_provisioning.services import TLS_NAMES
from watz_sdk.build import build_project
from watz_sdk.errors import WatzError
from watz_sdk.paths import SOURCE_ROOT

# As in bench/storage/workload.h.
_PHASES = ("sequential-write", "sequential-read", "random-write", "random-read")
_BLOCKS = 256
_BASELINE_TA = "7a3f1c52-9b0e-4d67-a15c-3e82d46b90b3"
_BASELINE = f"trusted storage on {DEFAULT_OPTEE}"


def measure() -> list[Row]:
    with temporary_fleet() as fleet:
        fleet.keys.create_missing(TLS_NAMES)
        values, baselines = _protected_volume(fleet), _trusted_storage(fleet)
    rows = [
        Row(f"storage/{phase}", INSTRUCTIONS, value, baseline, _BASELINE)
        for phase, value, baseline in zip(_PHASES, values, baselines, strict=True)
    ]
    value, baseline = (round(statistics.geometric_mean(side)) for side in (values, baselines))
    return [Row("storage", INSTRUCTIONS, value, baseline, _BASELINE), *rows]


def _protected_volume(fleet: DevFleet) -> list[int]:
    wasm = build_project(SOURCE_ROOT / "bench/storage", fleet.home / "storage.wasm").read_bytes()
    board = counting_board(fleet, "board", sign_firmware(fleet.keys, "small").chain)
    # With a name, as the volume of `watz run` is never synced.
    return _costs(board, lambda *words: app_command(board, fleet.keys, wasm, words, "storage"))


def _trusted_storage(fleet: DevFleet) -> list[int]:
    board = default_optee_board(fleet)
    board.output_of("tee-supplicant", "--daemonize", "--fs-parent-path", "/data/tee")
    return _costs(board, lambda *words: ["tee-call", _BASELINE_TA, *words])


def _costs(board: Board, command: Callable[[str, str], Sequence[str]]) -> list[int]:
    """Instructions for each block, phase by phase."""
    board.put("/bin/cpu-meter", make("bench/cpu-meter").read_bytes())

    def cost(phase: int, blocks: int) -> int:
        result = board.run("cpu-meter", *command(str(phase), str(blocks)), timeout=900)
        found = re.search(rb"^on the CPU: (\d+)$", result.stderr, re.MULTILINE)
        if result.status != 0 or b"result=0\n" not in result.stdout or not found:
            raise WatzError(f"The benchmark failed on the board: {result.stdout + result.stderr!r}")
        return int(found[1])

    cost(0, 0)  # makes the file
    costs = []
    for phase in range(len(_PHASES)):
        idle = cost(phase, 0)
        costs.append(round((cost(phase, _BLOCKS) - idle) / _BLOCKS))
    board.power_off()
    return costs
