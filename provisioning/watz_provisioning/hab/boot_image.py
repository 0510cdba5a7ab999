"""Finds what HAB must authenticate in the flash.bin that NXP's imx-mkimage makes.

The ROM checks the SPL. The SPL checks the FIT's tree and every image that it loads, and newer ones
check the tree alone first. Each check starts from an image vector table (IVT), which says where
its command sequence file (CSF) lies.
"""

import re
import struct
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from watz_provisioning.firmware.tools import run_tool
from watz_sdk.errors import WatzError

_SPL_IVT, _FIT_IVT = b"\xd1\x00\x20\x41", b"\xd1\x00\x20\x40"
_IVT_SIZE = 0x20
_CSF_ROOM = 0x2000
_TREE_MAGIC = b"\xd0\x0d\xfe\xed"
_TREE_ALIGNMENT = 0x1000
# Of the 8MQ and the Mini, and of the Plus. The HDMI firmware's vector table has another.
_SPL_ENTRIES = (0x7E1000, 0x920000)


class Block(NamedTuple):
    address: int
    offset: int
    size: int

    def of(self, image: bytes) -> bytes:
        return image[self.offset : self.offset + self.size]


@dataclass(frozen=True)
class Stage:
    name: str
    blocks: tuple[Block, ...]
    csf_offset: int
    csf_room: int


@dataclass(frozen=True)
class BootImage:
    content: bytes
    stages: tuple[Stage, ...]
    parts: dict[str, Block]  # by their names in the FIT


def read_boot_image(path: Path) -> BootImage:
    content = path.read_bytes()
    try:
        spl = _spl_stage(content)
        tree, ivt = _find_fit(content, spl.csf_offset + spl.csf_room)
        parts = _parts(content, tree, ivt)
        stages = [spl, _fit_stage("fit", content, tree, ivt, *parts.values())]
        if content.startswith(_FIT_IVT, ivt + _CSF_ROOM):
            stages.append(_fit_stage("fit-fdt", content, tree, ivt + _CSF_ROOM))
        for stage in stages:
            _check(stage, content)
    except (WatzError, ValueError, struct.error) as error:
        raise WatzError(f"{path} is not an unsigned boot image for SD or eMMC: {error}") from None
    return BootImage(content, tuple(stages), parts)


def _addresses(content: bytes, ivt: int) -> tuple[int, int, int]:
    """The entry point, the IVT itself, and its CSF."""
    entry, own, csf = struct.unpack_from("<4xI12xII", content, ivt)
    return entry, own, csf


def _spl_stage(content: bytes) -> Stage:
    for ivt in range(0, len(content) - _IVT_SIZE, 0x400):
        entry, own, csf = _addresses(content, ivt)
        if content.startswith(_SPL_IVT, ivt) and entry in _SPL_ENTRIES:
            return Stage("spl", (Block(own, ivt, csf - own),), ivt + csf - own, _CSF_ROOM)
    raise ValueError("it has no SPL.")


def _find_fit(content: bytes, start: int) -> tuple[int, int]:
    for found in re.compile(_TREE_MAGIC).finditer(content, start):
        size = int.from_bytes(content[found.end() : found.end() + 4])
        ivt = found.start() + -(-size // _TREE_ALIGNMENT) * _TREE_ALIGNMENT
        if content.startswith(_FIT_IVT, ivt):
            return found.start(), ivt
    raise ValueError("it has no FIT with a vector table.")


def _fit_stage(name: str, content: bytes, tree: int, ivt: int, *parts: Block) -> Stage:
    entry, own, csf = _addresses(content, ivt)
    if (own, csf) != (entry + ivt - tree, own + _IVT_SIZE):
        raise ValueError("the FIT's vector table does not match its place.")
    header = Block(entry, tree, ivt + _IVT_SIZE - tree)
    return Stage(name, (header, *parts), ivt + _IVT_SIZE, _CSF_ROOM - _IVT_SIZE)


def _parts(content: bytes, tree: int, end: int) -> dict[str, Block]:
    parts: dict[str, Block] = {}
    with tempfile.NamedTemporaryFile() as file:
        file.write(content[tree:end])
        file.flush()
        for name in run_tool(["fdtget", "-l", file.name, "/images"]).split():
            words = [
                w for p in ("load", "data-position", "data-size") for w in (f"/images/{name}", p)
            ]
            values = run_tool(["fdtget", "-t", "u", "-d", "0", file.name, *words]).split()
            address, position, size = map(int, values)
            if not position or not (address or parts):
                raise ValueError(f"the FIT gives {name} no place.")
            if not address:  # a device tree, which the SPL puts after U-Boot
                last = [*parts.values()][-1]
                address = last.address + last.size
            parts[name] = Block(address, tree + position, size)
    return parts


def _check(stage: Stage, content: bytes) -> None:
    if any(b.size <= 0 or b.offset + b.size > len(content) for b in stage.blocks):
        raise ValueError("it is cut short.")
    if content[stage.csf_offset : stage.csf_offset + stage.csf_room] != bytes(stage.csf_room):
        raise ValueError(f"the room for the {stage.name} signature is not empty.")
