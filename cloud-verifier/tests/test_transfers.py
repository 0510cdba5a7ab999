"""How chunks are packed and kept, and how the gateway mends lost messages."""

import asyncio
import random

import pytest

from watz_sdk.formats import mqtt
from watz_sdk.formats.fields import sha256
from watz_sdk.formats.manifest import Manifest
from watz_sdk.formats.packing import unpack
from watz_verifier.transfers.cache import Cache

from .fleet import module, unique


def fetch(board, app, offset=0, base=None):
    board.send("fetch", mqtt.Fetch(app.bundle_hash, offset, base))
    return mqtt.Chunk.decode(board.receive("chunk"))


def deliver(fleet, board, app, data, **manifest):
    fleet.client.push(module(data, manifest=Manifest(**manifest)), app, board.id)
    return next(wanted for wanted in fleet.desired(board).apps if wanted.name == app)


@pytest.fixture
def data(app):
    return random.Random(app).randbytes(300_000).hex().encode()


def test_bundle_is_compressed_and_the_next_release_travels_as_a_delta(fleet, app, data):
    board = fleet.board().connect()
    first = deliver(fleet, board, app, data)
    base, _ = board.download(first)
    assert len(fetch(board, first).packed) < 0.6 * mqtt.CHUNK_SIZE

    second = deliver(fleet, board, app, b"moved on" + data)
    offsets = range(0, second.bundle_size, mqtt.CHUNK_SIZE)
    chunks = [fetch(board, second, offset, first.bundle_hash) for offset in offsets]
    assert sha256(b"".join(unpack(chunk, base) for chunk in chunks)) == second.bundle_hash
    assert sum(len(chunk.packed) for chunk in chunks) < 2000


@pytest.mark.parametrize("base", ["unknown", "another app's", "confidential", "for confidential"])
def test_no_delta_tells_of_a_bundle_that_is_not_the_boards_to_read(fleet, app, data, base):
    board, owner = fleet.board().connect(), fleet.board().connect()
    other_app = unique("other") if base == "another app's" else app
    other = deliver(fleet, owner, other_app, data, confidential=base == "confidential")
    wanted = deliver(fleet, board, app, data + b"!", confidential=base == "for confidential")
    chunk = fetch(board, wanted, base=bytes(32) if base == "unknown" else other.bundle_hash)
    assert chunk == fetch(board, wanted) and chunk.base is None


def test_chunk_is_packed_once_and_what_is_kept_goes_only_to_its_own_boards(fleet, app, data):
    board, stranger = fleet.board().connect(), fleet.board().connect()
    wanted = deliver(fleet, board, app, data)
    first = fetch(board, wanted)
    (row,) = fleet.sql("SELECT * FROM packed_chunks WHERE bundle_hash = $1", wanted.bundle_hash)
    assert row["data"] == first.packed

    # As if another replica had packed it.
    insert = "INSERT INTO packed_chunks VALUES ($1, $2, '', 'from a replica')"
    fleet.sql(insert, wanted.bundle_hash, mqtt.CHUNK_SIZE)
    assert fetch(board, wanted, mqtt.CHUNK_SIZE).packed == b"from a replica"

    stranger.send("fetch", mqtt.Fetch(wanted.bundle_hash, 0))
    board.send("fetch", mqtt.Fetch(wanted.bundle_hash, 100 * mqtt.CHUNK_SIZE))
    fleet.settle(stranger)
    fleet.settle(board)
    for asker in (stranger, board):
        assert not any(message.topic.endswith("/chunk") for message in asker.inbox.queue)


def test_cache_makes_a_result_once_for_a_crowd_and_drops_the_oldest():
    made, cache = [], Cache(5000)

    def get(key):
        async def make():
            made.append(key)
            await asyncio.sleep(0)
            return key * 1000

        return cache.get(key, make)

    async def crowd():
        assert set(await asyncio.gather(*(get(b"a") for _ in range(100)))) == {b"a" * 1000}
        for key in b"bcadab":
            await get(bytes([key]))

    asyncio.run(crowd())
    assert b"".join(made) == b"abcdb"


def test_current_report_is_answered_and_a_board_that_missed_its_news_is_asked_again(fleet, app):
    board = fleet.board().connect()
    state = mqtt.State(fleet.desired(board).sequence).encode()
    board.send("state", state)
    while board.receive("heard") != sha256(state):
        pass
    fleet.client.push(module(), app, board.id)
    board.receive("desired")  # and is lost
    while board.receive("heard") != b"":
        pass
