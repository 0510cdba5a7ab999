"""A list of boards as CSV, as spreadsheets save it and as they may safely open it.

Checking a million keys takes a while, so the verifier runs this module as a process of its own:
it reads the file on standard input, and writes rows for PostgreSQL's COPY to standard output.
"""

import csv
import io
import itertools
import json
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from watz_sdk.errors import WatzError
from watz_sdk.formats.keys import device_id, load_point
from watz_verifier.devices.names import check_title

MOST_ROWS = 1_000_000
USED_COLUMNS = ("public_key", "name", "group", "id", "status")
_LINES_BEFORE_HEADER = 100
_NOT_IN_SERVICE = ("pending", "revoked", "decommissioned")
# Where a spreadsheet would see the start of a formula. Some split a line at semicolons, and then
# drop the quotes and spaces that a part starts with.
_START = r"""(?=[" ]*['=+\-@\t\r])"""
_FORMULA = re.compile(f"(^|;){_START}")
_GUARDED = re.compile(f"(^|;)'{_START}")


class Row(NamedTuple):
    line: int
    problem: str | None = None
    id: str | None = None
    public_key: str | None = None
    name: str | None = None
    group: str | None = None
    skipped: bool = False


def write_rows(rows: Iterable[Sequence[object]]) -> str:
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows(
        [_FORMULA.sub(r"\1'", "" if cell is None else str(cell)) for cell in row] for row in rows
    )
    return text.getvalue()


def read_rows(lines: Iterator[str]) -> tuple[list[str], Iterator[Row]]:
    """Return the columns that are not used, and the rows."""
    header_line, delimiter, header = find_header(lines)
    if repeated := [column for column in USED_COLUMNS if header.count(column) > 1]:
        raise WatzError(f"The header on line {header_line} has two columns {repeated[0]}.")
    ignored = [column for column in header if column and column not in USED_COLUMNS]
    return ignored, _rows(lines, header_line, delimiter, header)


def find_header(lines: Iterator[str]) -> tuple[int, str, list[str]]:
    """Return its line, the separator and the columns."""
    for number, line in enumerate(itertools.islice(lines, _LINES_BEFORE_HEADER), 1):
        for delimiter in ",;\t|":
            cells = next(
                csv.reader([line[:10_000]], delimiter=delimiter, skipinitialspace=True), []
            )
            header = [re.sub(r"[\s_-]+", "_", cell.strip().lower()) for cell in cells]
            header = ["public_key" if name == "publickey" else name for name in header]
            if "public_key" in header:
                return number, delimiter, header
    raise WatzError(
        "The file has no header with the column public_key. Add one, and save it as CSV in UTF-8."
    )


def _rows(lines: Iterator[str], above: int, delimiter: str, header: list[str]) -> Iterator[Row]:
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    count, line = 0, above + 1
    try:
        for cells in reader:
            if any(cells := [cell.strip() for cell in cells]):
                if (count := count + 1) > MOST_ROWS:
                    raise WatzError(f"The file is over the limit of {MOST_ROWS:,} rows. Split it.")
                try:
                    yield _row(line, header, cells)
                except WatzError as error:
                    yield Row(line, str(error))
            line = above + reader.line_num + 1
    except csv.Error as error:
        yield Row(line, f"This is not CSV from here on: {error}. Look for a stray quote.")


def _row(line: int, header: list[str], cells: list[str]) -> Row:
    if any(cells[len(header) :]):
        raise WatzError("It has more cells than the header. Put quotes around a name with a comma.")
    if "\n" in "".join(cells) and any(re.search(r"\n.*[0-9a-fA-F]{130}", cell) for cell in cells):
        raise WatzError("A quote that is not closed takes in the rows below. Close it.")
    values = dict(zip(header, cells, strict=False))
    if values.get("status", "").lower() in _NOT_IN_SERVICE:  # as in an export
        return Row(line, skipped=True)
    point = _point(values.get("public_key", ""))
    identity = device_id(point)
    # A factory's own serial numbers may stand under that heading too.
    listed = values.get("id", "").lower()
    if listed != identity and re.fullmatch("[0-9a-f]{32}", listed):
        raise WatzError(f"The key belongs to board {identity}, not {listed}.")
    name, group = _title(values.get("name")), _title(values.get("group"))
    return Row(line, None, identity, rf"\x{point.hex()}", name, group)


def _point(cell: str) -> bytes:
    try:
        point = bytes.fromhex(cell.lower().removeprefix("0x").replace(":", ""))
        load_point(point)
    except (ValueError, WatzError):
        raise WatzError(
            f"The public key {cell[:20]!r}{'…' * (len(cell) > 20)} is not an uncompressed P-256 "
            "point: 130 hex digits, from 04."
        ) from None
    return point


def _title(cell: str | None) -> str | None:
    if not cell:
        return None
    if "\ufffd" in cell:
        raise WatzError(f"{cell[:40]!r} is not in UTF-8. Save the file as CSV in UTF-8.")
    return check_title(_GUARDED.sub(r"\1", cell.replace("\xa0", " ")))


def _main() -> None:
    source = io.TextIOWrapper(sys.stdin.buffer, "utf-8-sig", errors="replace")
    with io.TextIOWrapper(sys.stdout.buffer, "utf-8", newline="") as target:
        try:
            ignored, rows = read_rows(source)
            csv.writer(target).writerows(rows)
            outcome: dict[str, object] = {"ignored": [name[:100] for name in ignored[:100]]}
        except WatzError as error:
            outcome = {"error": str(error)}
    json.dump(outcome, sys.stderr)


if __name__ == "__main__":
    _main()
