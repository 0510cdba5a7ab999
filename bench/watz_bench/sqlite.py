"""SQLite's speedtest1 on a database in memory, in the TA against the board's Linux."""

from watz_bench.rig import INSTRUCTIONS, make
from watz_bench.row import Row
from watz_bench.side_by_side import NATIVE, run_both
from watz_sdk.errors import WatzError

_ARGUMENTS = ("speedtest1", "--memdb", "--verify", "--size", "20")


def measure() -> list[Row]:
    wasm, program = (make(path).read_bytes() for path in ("ports/sqlite.wasm", "bench/sqlite"))
    in_tee, native = run_both(wasm, program, _ARGUMENTS)
    # The last line is a hash of every query's results.
    ours, expected = (result.stdout.decode().splitlines()[-1] for result in (in_tee, native))
    if ours != expected:
        raise WatzError(f"SQLite gave {ours!r} in the TEE, but {expected!r} natively.")
    return [Row("sqlite", INSTRUCTIONS, int(in_tee.stderr), int(native.stderr), NATIVE)]
