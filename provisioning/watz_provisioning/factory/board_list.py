"""The factory list: the CSV file that `watz device import` takes."""

import contextlib
import fcntl
import io
import os
import re
import stat
from collections.abc import Iterator
from pathlib import Path

from watz_sdk.errors import WatzError
from watz_sdk.formats.keys import device_id
from watz_sdk.private_files import write_private
from watz_verifier.devices.device_file import Row, find_header, read_rows, write_rows
from watz_verifier.devices.names import check_title

_HEADER = b"id,public_key,name,group\r\n"


def add_board(path: Path, point: bytes, name: str | None, group: str | None) -> tuple[Row, bool]:
    """Return the board's row, and whether it is new. The list's other bytes stay as they are."""
    wanted = {"name": name and check_title(name), "group": group and check_title(group)}
    path = path.resolve()
    with _folder_to_ourselves(path.parent):
        before = (path.read_bytes() if path.exists() else b"") or _HEADER
        try:
            after = before + _line_for(before, point, wanted)
            row, is_new = _find(after, point)
        except WatzError as error:
            raise WatzError(f"{path} is unchanged. {error}") from None
        if is_new:
            mode = stat.S_IMODE(path.stat().st_mode) if path.exists() else 0o644
            write_private(path, after)
            path.chmod(mode)
        return row, is_new


def _line_for(content: bytes, point: bytes, wanted: dict[str, str | None]) -> bytes:
    """In the list's own columns, separator and line ending."""
    _, delimiter, header = find_header(_lines(content))
    if lacking := [column for column, value in wanted.items() if value and column not in header]:
        raise WatzError(f"It has no column {lacking[0]}. Add one.")
    values = wanted | {"id": device_id(point), "public_key": point.hex()}
    cells = (write_rows([[values.get(column)]]).removesuffix("\r\n") for column in header)
    ending = found[0] if (found := re.search(rb"\r\n|\n|\r", content)) else b"\r\n"
    start = b"" if content.endswith((b"\n", b"\r")) else ending
    return start + delimiter.join(cells).encode() + ending


def _find(content: bytes, point: bytes) -> tuple[Row, bool]:
    """Read the list with the new row at its end, as the verifier would."""
    rows = list(read_rows(_lines(content))[1])
    if bad := next((row for row in rows if row.problem), None):
        raise WatzError(f"Line {bad.line}: {bad.problem}")
    *earlier, new = rows
    if listed := next((row for row in earlier if row.id == new.id), None):
        if new.name not in (None, listed.name) or new.group not in (None, listed.group):
            raise WatzError(f"Line {listed.line} gives this board another name or group. Edit it.")
        return listed, False
    if content.lower().count(point.hex().encode()) > 1:
        raise WatzError("It has this board as one that is not in service. Edit its status.")
    if new.name and (other := next((row for row in earlier if row.name == new.name), None)):
        raise WatzError(f"Line {other.line} gives another board the name {new.name!r}.")
    return new, True


def _lines(content: bytes) -> Iterator[str]:
    return io.TextIOWrapper(io.BytesIO(content), "utf-8-sig", errors="replace")


@contextlib.contextmanager
def _folder_to_ourselves(folder: Path) -> Iterator[None]:
    """The list is replaced whole, so the lock is on its folder, and so is the last flush."""
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
