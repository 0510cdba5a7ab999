"""Genann's training and inference on two networks, in the TA against the board's Linux."""

import tempfile
from pathlib import Path

from watz_bench.kernels import compare
from watz_bench.rig import make
from watz_bench.row import Row
from watz_bench.side_by_side import run_both
from watz_sdk.build import build_project
from watz_sdk.paths import SOURCE_ROOT, built


def measure() -> list[Row]:
    program = make("bench/genann").read_bytes()
    with tempfile.TemporaryDirectory() as folder:
        wasm = build_project(SOURCE_ROOT / "bench/genann", Path(folder, "genann.wasm")).read_bytes()
    iris = built("src/genann/example/iris.data").read_bytes()
    in_tee, native = run_both(wasm, program, stdin=iris)
    return compare(in_tee.stdout.decode(), native.stdout.decode(), "genann")
