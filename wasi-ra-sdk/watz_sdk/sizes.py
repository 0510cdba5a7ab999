"""Sizes in bytes, as people write them."""

import re

from watz_sdk.errors import WatzError

_UNITS = {"GiB": 1 << 30, "MiB": 1 << 20, "KiB": 1 << 10, "B": 1}
_SIZE = re.compile(r"([0-9]{1,20})\s*([a-z]*)")


def parse_size(text: str) -> int:
    """Read "64MiB" or "65536". "64MB" is refused, because people mean two things by it."""
    factors = {"": 1} | {unit.lower(): factor for unit, factor in _UNITS.items()}
    match = _SIZE.fullmatch(text.strip().lower())
    if not match or match[2] not in factors:
        raise WatzError(
            f"{text[:40]!r} is not a size. Write a whole number and B, KiB, MiB or GiB, "
            "such as 64MiB."
        )
    return int(match[1]) * factors[match[2]]


def format_size(size: int) -> str:
    """Write a size exactly, in the largest unit that divides it."""
    for unit, factor in _UNITS.items():
        if size and size % factor == 0:
            return f"{size // factor} {unit}"
    return "0 B"
