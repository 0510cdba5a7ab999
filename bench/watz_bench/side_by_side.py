"""One program on one board, first natively in Linux and then in the TA."""

from collections.abc import Sequence

from watz_bench.rig import app_command, counting_board
from watz_provisioning.dev_fleet import temporary_fleet
from watz_provisioning.emulator.board import Result
from watz_provisioning.firmware.signing import sign_firmware
from watz_provisioning.services import TLS_NAMES
from watz_sdk.errors import WatzError

NATIVE = "native gcc -O3"

# An emulated board is slow, and these programs are silent while they work.
_PATIENCE_SECONDS = 1200


def run_both(
    wasm: bytes, program: bytes, arguments: Sequence[str] = (), stdin: bytes = b""
) -> tuple[Result, Result]:
    """Return the result in the TA, then the native one."""
    with temporary_fleet() as fleet:
        fleet.keys.create_missing(TLS_NAMES)
        board = counting_board(fleet, "board", sign_firmware(fleet.keys, "large").chain)
        board.put("/tmp/native", program)
        native, in_tee = (
            board.run(*command, stdin=stdin, timeout=_PATIENCE_SECONDS)
            for command in (
                ["/tmp/native", *arguments],
                app_command(board, fleet.keys, wasm, arguments),
            )
        )
    for result in (native, in_tee):
        if result.status != 0:
            cause = result.stderr.decode(errors="replace").strip()
            raise WatzError(f"The benchmark ended with status {result.status}: {cause}")
    return in_tee, native
