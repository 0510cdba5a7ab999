"""What appraising one quote for another service costs, against Keylime's verifier.

Both are sent the same number of requests on as many kept-alive TLS connections, turn by turn.
Ours is the CPU time of the verifier and PostgreSQL.
"""

import base64
import json
import random
import statistics
from collections.abc import Sequence

import uvloop

from watz_bench.attest_server import BOARDS, CONNECTIONS, ROUNDS, UNIT
from watz_bench.row import Row
from watz_bench.simulator import keylime
from watz_bench.simulator.fleet import Fleet, cpu_seconds, simulated_fleet
from watz_bench.simulator.https import Connection, Server, post_all
from watz_provisioning.processes import Daemon
from watz_sdk.errors import WatzError
from watz_sdk.formats.evidence import Kind

_BASELINE = "Keylime's verifier"


class _OneShot(Connection):
    async def post(self, path: str, body: bytes = b"") -> bytes:
        try:
            return await super().post(path, body)
        finally:
            self.close()


def measure(boards: int = BOARDS, each: int = 2000) -> list[Row]:
    with simulated_fleet(boards) as fleet:
        (folder := fleet.services.home / "keylime").mkdir()
        with keylime.keylime(folder, fleet.services.keys) as (daemon, server):
            return uvloop.run(_measure(fleet, daemon, server, keylime.requests(folder, 16), each))


async def _measure(
    fleet: Fleet, daemon: Daemon, server: Server, quotes: list[bytes], each: int
) -> list[Row]:
    rows, own_server = [], fleet.server(fleet.services.token)
    for name, kind, width, count in (
        ("verify", Connection, CONNECTIONS, each),
        ("verify/one-at-a-time", Connection, 1, each // 4),
        ("verify/fresh-tls", _OneShot, CONNECTIONS, each // 4),
    ):
        ours, theirs = ([kind(s) for _ in range(width)] for s in (own_server, server))
        rounds = [
            (
                *await _ours(fleet, ours, count),
                await _theirs(daemon, theirs, random.choices(quotes, k=count)),
            )
            for _ in range(1 + ROUNDS)
        ][1:]  # the first warms up
        for connection in ours + theirs:
            connection.close()
        challenge, cost, baseline = (1000 * statistics.median(c) for c in zip(*rounds, strict=True))
        rows.append(Row(name, UNIT, cost, baseline, _BASELINE))
        if name == "verify":  # Keylime leaves it to its caller to make a nonce and use it once
            rows.append(Row("verify/with-challenge", UNIT, challenge + cost, baseline, _BASELINE))
    return rows


async def _ours(fleet: Fleet, connections: Sequence[Connection], count: int) -> tuple[float, float]:
    """Return the cost of a challenge, and of a verification."""
    start = fleet.cpu_seconds()
    challenges = await post_all(connections, "/v1/challenges", [b""] * count)
    challenging = fleet.cpu_seconds() - start
    bodies = []
    for board, challenge in zip(random.choices(fleet.boards, k=count), challenges, strict=True):
        nonce = json.loads(challenge)["nonce"]
        quote = base64.b64encode(board.evidence(Kind.APP, bytes.fromhex(nonce), fleet.app))
        bodies.append(json.dumps({"nonce": nonce, "evidence": quote.decode()}).encode())
    start = fleet.cpu_seconds()
    answers = await post_all(connections, "/v1/verify", bodies)
    verifying = fleet.cpu_seconds() - start
    if wrong := [answer for answer in answers if json.loads(answer)["verdict"] != "ok"]:
        raise WatzError(f"The verifier refused a good quote: {wrong[0]!r}")
    return challenging / count, verifying / count


async def _theirs(daemon: Daemon, connections: Sequence[Connection], bodies: list[bytes]) -> float:
    before = cpu_seconds(daemon)
    answers = await post_all(connections, keylime.PATH, bodies)
    cost = (cpu_seconds(daemon) - before) / len(bodies)
    # A failed check is still a 200.
    if wrong := [answer for answer in answers if not json.loads(answer)["results"]["valid"]]:
        raise WatzError(f"Keylime refused a good quote: {wrong[0]!r}")
    return cost
