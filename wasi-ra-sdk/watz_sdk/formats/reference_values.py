"""What boards that run a build will report: `watz provision sign` writes it, as JSON."""

import json
from pathlib import Path

from watz_sdk.errors import WatzError
from watz_sdk.formats.evidence import Firmware

_FORMAT = "watz-reference-values-1"
_SIZE_LIMIT = 4096


def encode_reference_values(firmware: Firmware) -> bytes:
    values = {
        "format": _FORMAT,
        "board": firmware.board,
        "version": firmware.version,
        "optee_hash": firmware.optee_hash.hex(),
        "ta_hash": firmware.ta_hash.hex(),
    }
    return json.dumps(values, indent=2).encode() + b"\n"


def read_reference_values(path: Path) -> Firmware:
    with path.open("rb") as file:
        content = file.read(_SIZE_LIMIT)
    try:
        match json.loads(content):
            case {
                "format": kind,
                "board": str(board),
                "version": int(version),
                "optee_hash": str(optee),
                "ta_hash": str(ta),
            } if kind == _FORMAT:
                return Firmware(board, version, bytes.fromhex(optee), bytes.fromhex(ta))
    except (ValueError, RecursionError, WatzError):
        pass
    raise WatzError(f"{path} is not the reference-values.json that `watz provision sign` writes.")
