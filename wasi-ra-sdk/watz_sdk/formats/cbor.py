"""Strict CBOR. The reader is a cursor that is told what comes next, so nothing else gets in."""

from collections import defaultdict
from collections.abc import Callable
from functools import cache
from typing import TypeVar, cast

import cbor2

from watz_sdk.codes import Code
from watz_sdk.formats.refusal import Refusal, require

VERSION = 1
T = TypeVar("T")

_UINT, _NEGATIVE, _BYTES, _TEXT, _ARRAY, _MAP, _TAG = range(7)
_KINDS = ("a number", "a negative number", "bytes", "text", "an array", "a map", "a tag")
# By additional information: how many bytes follow, and the least value that needs them.
_WIDTHS = {24: (1, 24), 25: (2, 1 << 8), 26: (4, 1 << 16), 27: (8, 1 << 32)}
_recent: dict[object, list[tuple[bytes, object]]] = defaultdict(list)


def encode(value: object) -> bytes:
    """Encode with definite lengths and shortest integers; maps keep their order."""
    return cbor2.dumps(value)


def message(*items: object) -> bytes:
    """Encode an array that starts with the format version."""
    return encode([VERSION, *items])


class Reader:
    def __init__(self, data: bytes) -> None:
        self._data = data
        self._position = 0

    @classmethod
    def message(cls, data: bytes, items: int) -> "Reader":
        """Open an array of the format version and `items` more."""
        reader = cls(data)
        length = reader._head(_ARRAY)
        require(length > 0, "The format version is missing.")
        # Another version may have another length, so the version is judged first.
        if reader.uint() != VERSION:
            raise Refusal(Code.UNSUPPORTED_VERSION)
        require(length == items + 1, "The message has the wrong number of items.")
        return reader

    def uint(self) -> int:
        return self._head(_UINT)

    def blob(self, size: int | None = None) -> bytes:
        length = self._head(_BYTES)
        if size is not None and size != length:
            raise _malformed(f"Expected {size} bytes, not {length}.")
        return self._take(length)

    def text(self) -> str:
        try:
            return self._take(self._head(_TEXT)).decode()
        except UnicodeDecodeError:
            raise Refusal(Code.MALFORMED, "Text is not UTF-8.") from None

    def boolean(self) -> bool:
        byte = self._take(1)
        require(byte in (b"\xf4", b"\xf5"), "Expected true or false.")
        return byte == b"\xf5"

    def array(self, length: int) -> None:
        if self._head(_ARRAY) != length:
            raise _malformed(f"Expected an array of {length}.")

    def items(self, read: Callable[[], T], most: int) -> tuple[T, ...]:
        length = self._head(_ARRAY)
        require(length <= most, f"A list has more than {most} items.")
        return tuple(read() for _ in range(length))

    def recurring(self, read: Callable[["Reader"], T]) -> T:
        """Read a stretch that is the same in most messages. Its result must be immutable."""
        start, recent = self._position, _recent[read]
        for stretch, result in recent:
            if self._data.startswith(stretch, start):
                self._position += len(stretch)
                return cast(T, result)
        found = read(self)
        _recent[read] = [(self._data[start : self._position], found), *recent[:7]]
        return found

    def map(self, *lengths: int) -> int:
        length = self._head(_MAP)
        require(length in lengths, "A map has the wrong number of keys.")
        return length

    def tag(self, number: int) -> None:
        if self._head(_TAG) != number:
            raise _malformed(f"Expected tag {number}.")

    def expect(self, value: int | str) -> "Reader":
        """Step over a constant, such as a map key."""
        wanted = _constant(value)
        if not self._data.startswith(wanted, self._position):
            raise _malformed(f"Expected {value!r}.")
        self._position += len(wanted)
        return self

    def end(self) -> None:
        require(self._position == len(self._data), "Bytes are left over.")

    # These run for every item of every message, so they make no calls that they can do without.
    def _head(self, major: int) -> int:
        try:
            first = self._data[self._position]
        except IndexError:
            raise _malformed("The input ends too soon.") from None
        self._position += 1
        if first >> 5 != major:
            raise _malformed(f"Expected {_KINDS[major]}.")
        information = first & 31
        if information < 24:
            return information
        if information not in _WIDTHS:
            raise _malformed("A length is not definite.")
        width, least = _WIDTHS[information]
        value = int.from_bytes(self._take(width))
        if value < least:
            raise _malformed("A number is not in its shortest form.")
        return value

    def _take(self, count: int) -> bytes:
        start = self._position
        self._position = end = start + count
        if end > len(self._data):
            raise _malformed("The input ends too soon.")
        return self._data[start:end]


@cache
def _constant(value: int | str) -> bytes:
    return encode(value)


def _malformed(detail: str) -> Refusal:
    return Refusal(Code.MALFORMED, detail)
