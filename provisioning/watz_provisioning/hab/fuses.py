"""Decides from a board's fuses which ones a person may burn next. Nothing here reaches a board."""

from collections.abc import Sequence
from dataclasses import dataclass

from watz_sdk.errors import WatzError

Fuse = tuple[int, int]  # bank and word

SRK_HASH = tuple((bank, word) for bank in (6, 7) for word in range(4))
LOCKS, BOOT_CONFIGURATION = (0, 0), (1, 3)
_SRK_LOCK = 0x200
_CLOSED = 0x2000000  # SEC_CONFIG[1]


@dataclass(frozen=True)
class ChipState:
    """As read after a reset, so that the ROM has checked this boot against these fuses."""

    fuses: dict[Fuse, int]
    reports_closed: bool
    boot_was_clean: bool  # HAB logged no event


@dataclass(frozen=True)
class Step:
    finding: str
    commands: Sequence[str]  # none once the chip is closed


def next_step(chip: ChipState, words: Sequence[int]) -> Step:
    wanted = dict(zip(SRK_HASH, words, strict=True))
    closed = bool(chip.fuses[BOOT_CONFIGURATION] & _CLOSED)
    locked = bool(chip.fuses[LOCKS] & _SRK_LOCK)
    blank = [fuse for fuse in SRK_HASH if chip.fuses[fuse] != wanted[fuse]]
    for fuse in blank:
        if chip.fuses[fuse] or closed or locked:
            raise WatzError(
                f"Fuse bank {fuse[0]} word {fuse[1]} holds {chip.fuses[fuse]:#010x}, not this "
                f"fleet's {wanted[fuse]:#010x}. Burn nothing more, and set the board aside."
            )
    if closed != chip.reports_closed:
        raise WatzError(
            "The fuses and U-Boot disagree on whether the chip is closed. Set it aside."
        )
    if blank:
        commands = [_burn(fuse, wanted[fuse]) for fuse in blank]
        return Step("The chip is open, and lacks the fleet's key hash.", commands)
    if not chip.boot_was_clean:
        raise WatzError(
            "HAB found fault with this boot, and a closed chip might never start. Burn nothing. "
            "Flash the image that `watz provision sign` made with these keys."
        )
    if not locked:
        return Step("The key hash is right, and the image passes.", [_burn(LOCKS, _SRK_LOCK)])
    if not closed:
        finding = "The key hash is right and locked, and the image passes. This closes the chip."
        return Step(finding, [_burn(BOOT_CONFIGURATION, _CLOSED)])
    return Step("The chip is closed, and has rebooted.", [])


def fuse_sheet(words: Sequence[int]) -> str:
    lines = (
        "# For review. Fuses cannot be undone: take each command from `watz provision hab close`,",
        "# which first checks the step before it on the board.",
        "# 1. The hash of the key table",
        *(_burn(fuse, word) for fuse, word in zip(SRK_HASH, words, strict=True)),
        "# 2. Its lock, once it reads back right and a boot logs no HAB event",
        _burn(LOCKS, _SRK_LOCK),
        "# 3. Closing the chip, after the same checks",
        _burn(BOOT_CONFIGURATION, _CLOSED),
    )
    return "\n".join(lines) + "\n"


def _burn(fuse: Fuse, value: int) -> str:
    return f"fuse prog {fuse[0]} {fuse[1]} {value:#010x}"
