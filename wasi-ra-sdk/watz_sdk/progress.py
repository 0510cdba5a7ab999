"""Shows how far a long job has come: a bar on a terminal, and plain lines elsewhere."""

import os
import shutil
import sys
from typing import Self, TextIO

from watz_sdk.terminal import printable

_BAR_WIDTH = 20
_CLEAR_LINE = "\r\x1b[K"


class Progress:
    """Use it in a `with`, which ends the bar's line however the job ends."""

    def __init__(self, stream: TextIO | None = None) -> None:
        self._stream = stream or sys.stdout
        self._redraws = self._stream.isatty() and os.environ.get("TERM") != "dumb"
        self._text = self._bar = ""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar:
            self._write("\n")

    def update(self, done: int, total: int, text: str) -> None:
        """Where there is no terminal, only a change of `text` prints anything."""
        text = printable(text)
        if self._redraws:
            filled = _BAR_WIDTH * min(done, total) // total if total else _BAR_WIDTH
            bar = f"[{'#' * filled:-<{_BAR_WIDTH}}] {text}"
            # A line that wraps could not be drawn over.
            bar = bar[: shutil.get_terminal_size().columns - 1]
            if bar != self._bar:
                self._bar = bar
                self._write(_CLEAR_LINE + bar)
        elif text != self._text:
            self._text = text
            self._write(f"{text}\n")

    def note(self, text: str) -> None:
        """Print a line that stays, above the bar."""
        start = _CLEAR_LINE if self._bar else ""
        self._write(f"{start}{printable(text)}\n{self._bar}")

    def _write(self, text: str) -> None:
        print(text, end="", file=self._stream, flush=True)
