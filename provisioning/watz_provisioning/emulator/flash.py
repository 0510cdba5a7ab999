"""The flash bank that only the secure world can read: boot ROM, fuses and signed images."""

import os
import secrets
from pathlib import Path

from watz_provisioning.firmware.signing import BootChain
from watz_provisioning.private_files import write_private
from watz_sdk.errors import WatzError

_FUSES_AT = 0x20000
_PACKAGE_AT = 0x40000
_BANK_SIZE = 64 * 1024 * 1024
_FUSES_SIZE = 32 + 32
_SEEDS_SIZE = 32 + 8


def write_flash(flash: Path, fuses: Path, chain: BootChain) -> None:
    """Write the bank for one boot. The fuses are burnt at first use, and then never change.

    Their layout is `struct fuses` in boards/qemu/optee/fuses.h.
    """
    if not fuses.exists():
        write_private(fuses, chain.root_key_hash + secrets.token_bytes(32))
    burnt = fuses.read_bytes()
    if len(burnt) != _FUSES_SIZE:
        raise WatzError(f"{fuses} is damaged. Restore it, or remove it to get a new board.")

    image = chain.rom.ljust(_FUSES_AT, b"\0") + burnt + secrets.token_bytes(_SEEDS_SIZE)
    flash.unlink(missing_ok=True)
    write_private(flash, image.ljust(_PACKAGE_AT, b"\0") + chain.package)
    os.truncate(flash, _BANK_SIZE)
