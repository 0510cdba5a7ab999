"""Real servers with many simulated boards endorsed, and what serving them costs."""

import contextlib
import io
import os
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from watz_bench.simulator.board import FIRMWARE, Board
from watz_bench.simulator.https import Server
from watz_provisioning.processes import Daemon
from watz_provisioning.services import Services
from watz_sdk.build import build_project
from watz_sdk.client import Client
from watz_sdk.formats.evidence import SealedIdentity
from watz_sdk.formats.key_list import KeyList
from watz_sdk.paths import SOURCE_ROOT

APP, SECRET = "simulated", bytes(range(256)) * 4
# All boards share one address. The limits are still checked, and so paid for.
_RATES = {"WATZ_RATE_PER_ADDRESS": "200000", "WATZ_RATE_PER_CALLER": "200000"}


@dataclass(frozen=True)
class Fleet:
    services: Services
    boards: list[Board]
    app: SealedIdentity

    @property
    def trusted(self) -> KeyList:
        return KeyList.verify(self.services.keys.key_list, self.services.keys.fleet_root_point)

    def server(self, token: str | None = None) -> Server:
        return Server.at(self.services.url, self.services.authority_file, token)

    def cpu_seconds(self) -> float:
        return cpu_seconds(self.services.verifier) + cpu_seconds(self.services.database.daemon)


@contextlib.contextmanager
def servers() -> Iterator[Services]:
    with tempfile.TemporaryDirectory(prefix="watz-") as home:
        services = Services(Path(home), variables=_RATES)
        services.start()
        try:
            yield services
        finally:
            services.stop()


@contextlib.contextmanager
def simulated_fleet(size: int) -> Iterator[Fleet]:
    """Every board is assigned one app, which has a secret of 1 KiB."""
    with servers() as services, services.client() as client:
        boards = [Board() for _ in range(size)]
        endorse(client, boards)
        wasm = build_project(SOURCE_ROOT / "bench/attest-app", services.home / "app.wasm")
        client.set_secret(APP, "default", io.BytesIO(SECRET))
        pushed = client.push(wasm.read_bytes(), APP, "all")
        hashes = bytes.fromhex(pushed["release"]), bytes.fromhex(pushed["wasm_hash"])
        yield Fleet(services, boards, SealedIdentity(APP, *hashes, bytes(32), bytes(32), 1, 0))


def endorse(client: Client, boards: Iterable[Board], group: str = "simulated") -> None:
    hashes = FIRMWARE.optee_hash.hex(), FIRMWARE.ta_hash.hex()
    client.accept_firmware(FIRMWARE.board, FIRMWARE.version, *hashes)
    rows = "".join(f"{board.point.hex()},{group}\n" for board in boards)
    client.send("POST", "/v1/device-file", f"public_key,group\n{rows}".encode())


def cpu_seconds(daemon: Daemon) -> float:
    """User and system time so far, of a server and all its descendants, those that ended too."""
    parents, ticks = {}, {}
    for path in Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(OSError):
            pid, fields = int(path.parent.name), path.read_bytes().rpartition(b")")[2].split()
            parents[pid], ticks[pid] = int(fields[1]), sum(map(int, fields[11:15]))

    def of_tree(root: int | None) -> int:
        return ticks.get(root or 0, 0) + sum(of_tree(p) for p, up in parents.items() if up == root)

    return of_tree(daemon.pid) / os.sysconf("SC_CLK_TCK")
