"""How a chunk of a bundle travels: as one Zstandard frame, which may refer to another bundle."""

import pyzstd
from pyzstd import CParameter

from watz_sdk.codes import Code
from watz_sdk.formats.fields import MIB
from watz_sdk.formats.mqtt import CHUNK_SIZE, Chunk
from watz_sdk.formats.refusal import Refusal, require

_DELTA_REACH = 2 * MIB
# A delta gains little from a high level, and would index its prefix twenty times as slowly.
_PLAIN_LEVEL, _DELTA_LEVEL = 19, 9
_OPTIONS: dict[int, int] = {
    CParameter.windowLog: 23,  # takes in all that a delta can reach
    CParameter.checksumFlag: 1,
}
_SHORTEST_PREFIX = 8  # libzstd takes no less


def reach(offset: int) -> slice:
    """The part of its base that the chunk at this offset may refer to."""
    return slice(max(0, offset - _DELTA_REACH), offset + CHUNK_SIZE + _DELTA_REACH)


def pack(piece: bytes, prefix: bytes = b"") -> bytes:
    """`prefix` is the base's `reach`, for a delta."""
    level: dict[int, int] = {CParameter.compressionLevel: _DELTA_LEVEL if prefix else _PLAIN_LEVEL}
    return pyzstd.compress(piece, level | _OPTIONS, _as_prefix(prefix))


def unpack(chunk: Chunk, base: bytes = b"") -> bytes:
    """`base` is the whole bundle that the chunk names as its base."""
    unpacker = pyzstd.ZstdDecompressor(_as_prefix(base[reach(chunk.offset)] if chunk.base else b""))
    try:
        piece = unpacker.decompress(chunk.packed, CHUNK_SIZE + 1)
    except pyzstd.ZstdError as error:
        raise Refusal(Code.MALFORMED, f"The chunk is damaged: {error}") from None
    is_whole = unpacker.eof and not unpacker.unused_data and len(piece) <= CHUNK_SIZE
    require(is_whole, f"A chunk is one frame of at most {CHUNK_SIZE} bytes.")
    return piece


def _as_prefix(prefix: bytes) -> tuple[pyzstd.ZstdDict, int] | None:
    if len(prefix) < _SHORTEST_PREFIX:
        return None
    return pyzstd.ZstdDict(prefix, is_raw=True).as_prefix
