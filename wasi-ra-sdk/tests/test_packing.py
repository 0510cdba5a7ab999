import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from watz_sdk.formats.mqtt import CHUNK_SIZE, PACKED_LIMIT, Chunk
from watz_sdk.formats.packing import pack, reach, unpack
from watz_sdk.formats.refusal import Refusal

DIGEST = bytes(32)
NOISE = random.Random(1).randbytes(CHUNK_SIZE)


@settings(derandomize=True, database=None, deadline=None, max_examples=60)
@given(st.binary(min_size=1), st.binary(), st.sampled_from([0, CHUNK_SIZE, 100 * CHUNK_SIZE]))
def test_any_piece_comes_back_against_any_base(piece, base, offset):
    chunk = Chunk(DIGEST, offset, pack(piece + base, base[reach(offset)]), DIGEST)
    assert unpack(Chunk.decode(chunk.encode()), base) == piece + base


def test_noise_still_fits_a_chunk():
    assert CHUNK_SIZE < len(pack(NOISE)) <= PACKED_LIMIT


def test_base_that_looks_like_a_dictionary_is_only_bytes():
    base = b"\x37\xa4\x30\xec" + NOISE
    chunk = Chunk(DIGEST, 0, pack(NOISE, base), DIGEST)
    assert len(chunk.packed) < 200 and unpack(chunk, base) == NOISE


@pytest.mark.parametrize(
    "packed",
    [
        b"noise",
        pack(b"cut")[:-1],
        pack(b"two") * 2,
        pack(bytes(CHUNK_SIZE + 1)),
        pack(NOISE, NOISE),
    ],
    ids=["no frame", "cut", "two frames", "too long", "another base"],
)
def test_bad_chunk_is_refused(packed):
    with pytest.raises(Refusal):
        unpack(Chunk(DIGEST, 0, packed, DIGEST), NOISE[::-1])
