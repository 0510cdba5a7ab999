"""Prints what came from boards, without letting it drive the terminal."""

import json
from collections.abc import Iterable, Sequence


def printable(text: str, keep: str = "") -> str:
    """Spell out control characters, those that reorder text included, except for `keep`."""
    return "".join(
        c if c.isprintable() or c in keep else c.encode("unicode_escape").decode() for c in text
    )


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2))  # escapes all but printable ASCII


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    table = [headings, *(["-" if c is None else printable(str(c)) for c in row] for row in rows)]
    widths = [max(len(cell) for cell in column) for column in zip(*table, strict=True)]
    for row in table:
        print("  ".join(map(str.ljust, row, widths)).rstrip())


def short_time(time: str | None) -> str | None:
    """An API time, to the second."""
    return time and f"{time[:19]}Z"
