"""Reads a chip's state at U-Boot's prompt. It resets the board, and writes nothing to it."""

import re
import secrets

from watz_provisioning.factory.link import Link
from watz_provisioning.hab.fuses import BOOT_CONFIGURATION, LOCKS, SRK_HASH, ChipState, Fuse
from watz_sdk.errors import WatzError

_NO_PROMPT = "Switch it on with the factory image, whose U-Boot has a prompt."
# Ctrl-C stops the autoboot, drops a half-typed line and declines a waiting `fuse prog`.
# Enter would repeat the last command.
_INTERRUPT = b"\x03"


def read_chip(link: Link) -> ChipState:
    _reach_prompt(link)
    link.send(b"reset\n")
    link.expect(rb"U-Boot SPL ", "It did not restart.")
    _reach_prompt(link)
    status = _run(link, "hab_status")
    if not (state := re.search(r"Secure boot (en|dis)abled", status)):
        raise WatzError("This U-Boot has no hab_status. Build it with CONFIG_IMX_HAB.")
    fuses = {fuse: _read_fuse(link, fuse) for fuse in (*SRK_HASH, LOCKS, BOOT_CONFIGURATION)}
    is_clean = "No HAB Events Found!" in status and "- HAB Event " not in status
    return ChipState(fuses, state[1] == "en", is_clean)


def _reach_prompt(link: Link) -> None:
    link.expect(rb"=> ", _NO_PROMPT, repeating=_INTERRUPT, every=0.1)
    _run(link, "echo")


def _read_fuse(link: Link, fuse: Fuse) -> int:
    # Later 8MQ chips refuse `fuse sense`. After a reset, the registers hold what the fuses do.
    bank, word = fuse
    said = _run(link, f"fuse read {bank} {word}")
    if not (found := re.search(rf"bank {bank}:\s+Word {word:#010x}: ([0-9a-f]{{8}})\s", said)):
        raise WatzError(f"U-Boot did not read fuse bank {bank} word {word}: {said.strip()!r}")
    return int(found[1], 16)


def _run(link: Link, command: str) -> str:
    """A mark of its own ends the output, so that a stale prompt can't."""
    mark = secrets.token_hex(4)
    link.send(f"{command}; echo {mark}\n".encode())
    said = link.expect(rf"\A(.*?)\n{mark}\s+.*?=> ".encode(), _NO_PROMPT)
    return said[1].decode(errors="replace")
