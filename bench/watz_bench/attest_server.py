"""What a whole attestation with its secret costs the servers, against its curve operations alone.

The cost is the CPU time of the verifier and PostgreSQL. Boards make their messages between the
requests, so that the server is what is kept busy.
"""

import asyncio
import random
import statistics
import time
from collections.abc import Sequence

import uvloop
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec

from watz_bench.row import Row
from watz_bench.simulator.fleet import SECRET, Fleet, simulated_fleet
from watz_bench.simulator.https import Connection, post_all
from watz_sdk.errors import WatzError
from watz_sdk.formats import handshake, keys
from watz_sdk.formats.evidence import Kind

BOARDS, CONNECTIONS, ROUNDS = 100_000, 32, 5
UNIT = "ms of CPU"
_BASELINE = "its four P-256 operations"


def measure(boards: int = BOARDS, each: int = 2000) -> list[Row]:
    with simulated_fleet(boards) as fleet:
        return uvloop.run(_measure(fleet, each))


async def _measure(fleet: Fleet, each: int) -> list[Row]:
    connections = [Connection(fleet.server()) for _ in range(CONNECTIONS)]
    await _kept_alive(fleet, connections, each)  # warms up
    rounds = [
        (
            _curve_operations(each // 2),
            await _kept_alive(fleet, connections, each),
            await _kept_alive(fleet, connections[:1], each // 4),
            await _fresh(fleet, each // 4),
        )
        for _ in range(ROUNDS)
    ]
    for connection in connections:
        connection.close()
    baseline, *costs = (1000 * statistics.median(column) for column in zip(*rounds, strict=True))
    names = ("attest-server", "attest-server/one-at-a-time", "attest-server/fresh-tls")
    return [Row(n, UNIT, cost, baseline, _BASELINE) for n, cost in zip(names, costs, strict=True)]


async def _kept_alive(fleet: Fleet, connections: Sequence[Connection], count: int) -> float:
    boards, trusted = random.choices(fleet.boards, k=count), fleet.trusted.verifier_keys
    ephemerals = [keys.new_key() for _ in boards]
    before = fleet.cpu_seconds()
    msg0s = [handshake.make_msg0(key) for key in ephemerals]
    msg1s = await post_all(connections, "/v1/attest/handshake", msg0s)
    channels = [
        handshake.accept_msg1(m, k, trusted) for m, k in zip(msg1s, ephemerals, strict=True)
    ]
    msg2s = [
        channel.seal_msg2("default", board.evidence(Kind.CHANNEL, channel.anchor, fleet.app))
        for board, channel in zip(boards, channels, strict=True)
    ]
    msg3s = await post_all(connections, "/v1/attest/evidence", msg2s)
    cost = (fleet.cpu_seconds() - before) / count
    _check([channel.open_msg3(m)[1] for channel, m in zip(channels, msg3s, strict=True)])
    return cost


async def _fresh(fleet: Fleet, count: int) -> float:
    boards = iter(random.choices(fleet.boards, k=count))
    server, trusted = fleet.server(), fleet.trusted

    async def work() -> None:
        for board in boards:
            connection = Connection(server)
            _check([await board.fetch_secret(connection, trusted, fleet.app)])
            connection.close()

    before = fleet.cpu_seconds()
    await asyncio.gather(*(work() for _ in range(CONNECTIONS)))
    return (fleet.cpu_seconds() - before) / count


def _check(secrets: list[bytes]) -> None:
    if set(secrets) != {SECRET}:
        raise WatzError("A board received another secret than was set.")


def _curve_operations(count: int) -> float:
    """A key pair, a signature, a key agreement and a verification, with all keys loaded."""
    own, algorithm, message = keys.new_key(), ec.ECDSA(hashes.SHA256()), bytes(256)
    peer = own.public_key()
    before = time.process_time()
    for _ in range(count):
        keys.new_key().exchange(ec.ECDH(), peer)
        peer.verify(own.sign(message, algorithm), message, algorithm)
    return (time.process_time() - before) / count
