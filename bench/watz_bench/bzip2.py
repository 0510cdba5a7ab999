"""bzip2's library on its own three sample files, in the TA against the board's Linux."""

import tempfile
from pathlib import Path

from watz_bench.rig import INSTRUCTIONS, make
from watz_bench.row import Row
from watz_bench.side_by_side import NATIVE, run_both
from watz_sdk.build import build_project
from watz_sdk.errors import WatzError
from watz_sdk.paths import SOURCE_ROOT, built


def measure() -> list[Row]:
    program = make("bench/bzip2").read_bytes()
    with tempfile.TemporaryDirectory() as folder:
        wasm = build_project(SOURCE_ROOT / "bench/bzip2", Path(folder, "bzip2.wasm")).read_bytes()
    samples = b"".join(built(f"src/bzip2/sample{n}.ref").read_bytes() for n in (1, 2, 3))
    in_tee, native = run_both(wasm, program, stdin=samples)
    if in_tee.stdout != native.stdout:
        raise WatzError("bzip2 gave other bytes in the TEE than natively.")

    costs, baselines = ([int(n) for n in result.stderr.split()] for result in (in_tee, native))
    return [
        Row("bzip2", INSTRUCTIONS, sum(costs), sum(baselines), NATIVE),
        Row("bzip2/compress", INSTRUCTIONS, costs[0], baselines[0], NATIVE),
        Row("bzip2/decompress", INSTRUCTIONS, costs[1], baselines[1], NATIVE),
    ]
