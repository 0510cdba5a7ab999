"""Numeric kernels in the TA, against the same C as a native program in the board's Linux."""

import math
import statistics

from watz_bench.rig import INSTRUCTIONS, app_command, counting_board, make
from watz_bench.row import Row
from watz_provisioning.dev_fleet import temporary_fleet
from watz_provisioning.firmware.signing import sign_firmware
from watz_provisioning.services import TLS_NAMES
from watz_sdk.build import build_project
from watz_sdk.errors import WatzError
from watz_sdk.paths import SOURCE_ROOT

_BASELINE = "native gcc -O3"
# Native code fuses multiply and add, which changes the last digits.
_TOLERANCE = 1e-9


def measure() -> list[Row]:
    program = make("bench/kernels").read_bytes()
    with temporary_fleet() as fleet:
        fleet.keys.create_missing(TLS_NAMES)
        wasm = build_project(
            SOURCE_ROOT / "bench/kernels", fleet.home / "kernels.wasm"
        ).read_bytes()
        board = counting_board(fleet, "board", sign_firmware(fleet.keys, "large").chain)
        board.put("/tmp/kernels", program)
        native = board.output_of("/tmp/kernels")
        in_tee = board.output_of(*app_command(board, fleet.keys, wasm))
    return compare(in_tee, native)


def compare(in_tee: str, native: str, benchmark: str = "kernels") -> list[Row]:
    """Each line is `name nanoseconds checksum`. The first row is the geometric mean."""
    rows = []
    for ours, theirs in zip(in_tee.splitlines(), native.splitlines(), strict=True):
        name, cost, checksum = ours.split()
        _, baseline, expected = theirs.split()
        if not math.isclose(float(checksum), float(expected), rel_tol=_TOLERANCE):
            raise WatzError(f"{name} gave {checksum} in the TEE, but {expected} natively.")
        rows.append(Row(f"{benchmark}/{name}", INSTRUCTIONS, int(cost), int(baseline), _BASELINE))
    mean_cost = statistics.geometric_mean(row.value for row in rows)
    mean_baseline = statistics.geometric_mean(row.baseline for row in rows)
    return [Row(benchmark, INSTRUCTIONS, round(mean_cost), round(mean_baseline), _BASELINE), *rows]
