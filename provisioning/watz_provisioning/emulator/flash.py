"""The flash bank that only the secure world can read: ROM, fuses, signed images and records."""

import os
import secrets
from pathlib import Path

from watz_provisioning.firmware.signing import BootChain
from watz_sdk.errors import WatzError
from watz_sdk.private_files import write_private

_FUSES_AT = 0x20000
_PACKAGE_AT = 0x40000
_BANK_SIZE = 64 * 1024 * 1024
_RECORDS_AT = _BANK_SIZE - 2 * 256 * 1024
_FUSES_SIZE = 32 + 32
_SEEDS_SIZE = 32 + 8


def write_flash(flash: Path, fuses: Path, chain: BootChain) -> None:
    """Write the bank for one boot. The fuses are burnt at first use, and then never change.

    Their layout is `struct fuses` in boards/qemu/optee/fuses.h. The apps' records, which
    the board itself writes, stay as they are.
    """
    if not fuses.exists():
        flash.unlink(missing_ok=True)
        write_private(fuses, chain.root_key_hash + secrets.token_bytes(32))
    burnt = fuses.read_bytes()
    if len(burnt) != _FUSES_SIZE:
        raise WatzError(f"{fuses} is damaged. Restore it, or remove it to get a new board.")

    image = chain.rom.ljust(_FUSES_AT, b"\0") + burnt + secrets.token_bytes(_SEEDS_SIZE)
    unfinished = flash.with_suffix(".new")
    unfinished.unlink(missing_ok=True)
    write_private(unfinished, image.ljust(_PACKAGE_AT, b"\0") + chain.package)
    with unfinished.open("r+b") as bank:
        bank.truncate(_BANK_SIZE)
        bank.seek(_RECORDS_AT)
        bank.write(_records_in(flash))
        bank.flush()
        os.fsync(bank.fileno())
    unfinished.replace(flash)


def _records_in(flash: Path) -> bytes:
    if not flash.exists():
        return b""
    with flash.open("rb") as bank:
        bank.seek(_RECORDS_AT)
        return bank.read()
