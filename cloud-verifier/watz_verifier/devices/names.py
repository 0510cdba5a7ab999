"""What boards and groups may be called: one line of any text that cannot pass for a target."""

import re

from watz_sdk.errors import WatzError

LONGEST = 100
EVERY_BOARD = "all"
_DEVICE_ID = re.compile("[0-9a-fA-F]{32}")


def is_one_line(text: str) -> bool:
    """Joiners are invisible too, but Persian and emoji are written with them."""
    return text.isprintable() or text.replace("\u200c", "").replace("\u200d", "").isprintable()


def check_title(title: str) -> str:
    if not 0 < len(title) <= LONGEST or title != title.strip():
        fault = f"must have 1 to {LONGEST} characters, with no space at either end"
    elif not is_one_line(title):
        fault = "holds a control character"
    elif title == EVERY_BOARD or _DEVICE_ID.fullmatch(title):
        fault = "would be mistaken for another target"
    else:
        return title
    raise WatzError(f"The name {title[:LONGEST]!r} {fault}. Choose another.")
