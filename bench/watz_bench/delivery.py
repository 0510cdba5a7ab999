"""What the agent costs a board: the bytes of an update, and memory and traffic while it is idle."""

import itertools
import re
import sys
import time
from collections.abc import Callable
from dataclasses import replace

from watz_bench.packets import Packet, capture_options, read_packets
from watz_bench.rig import make
from watz_bench.row import Row
from watz_provisioning.dev_fleet import DevFleet, temporary_fleet, wait_for
from watz_sdk.client import Client
from watz_sdk.errors import WatzError
from watz_sdk.formats.desired_state import MOST_APPS
from watz_sdk.formats.fields import MIB

_SHORT_SECONDS, _LONG_SECONDS, _SAMPLES = 5, 900, 4
_QUIET_SECONDS = 10  # by when a connection's second report, and every ACK, has passed
_DAYS, _DAY_SECONDS = 31, 86400
_GOAL = "the goal"


class _Rig:
    def __init__(self, fleet: DevFleet, client: Client) -> None:
        self._client, self._capture = client, fleet.home / "capture.pcap"
        self._ports = {fleet.services.port, fleet.services.broker_port}
        self.board = fleet.board("board")
        self._chain, self._site = fleet.accepted_firmware("large").chain, fleet.site()
        self._power_on("")
        self._id, key = self.board.identify()
        client.endorse(key)
        found = wait_for("the board to connect", self._connection)
        self.keepalive, self.report_every = map(int, found.groups())

    def _power_on(self, settings: str) -> None:
        site = replace(self._site, settings=settings)
        self.board.power_on(self._chain, site, qemu_options=capture_options(self._capture))
        self.board.wait_until_up()

    def _connection(self) -> re.Match[bytes] | None:
        pattern = rb"keepalive = (\d+) and report_every = (\d+)"
        return re.search(pattern, self.board.console.read_bytes())

    def reboot(self, keepalive: int, report_every: int) -> None:
        self.board.power_off()
        self._power_on(f"keepalive = {keepalive}\nreport_every = {report_every}\n")
        wait_for("the board to connect", self._connection)
        self.settle()

    def packets(self) -> list[Packet]:
        """All but those of watz-devd."""
        packets = read_packets(self._capture)
        return [p for p in packets if not p.ports or self._ports.intersection(p.ports)]

    def settle(self) -> None:
        time.sleep(_QUIET_SECONDS)

    def bytes_of(self, action: Callable[[], None]) -> int:
        before = len(self.packets())
        action()
        self.settle()
        return sum(packet.size for packet in self.packets()[before:])

    def bytes_of_each_exchange(self) -> int:
        """The largest of several, when an idle board makes one every few seconds."""
        before = len(self.packets())
        time.sleep((_SAMPLES + 1) * 2 * _SHORT_SECONDS)
        packets, sizes = self.packets()[before:], [0]
        for earlier, packet in itertools.pairwise(p for p in packets if p.ports):
            if packet.time - earlier.time > _SHORT_SECONDS / 2:
                sizes.append(0)
            sizes[-1] += packet.size
        if len(sizes) <= _SAMPLES:
            raise WatzError("The board made too few exchanges to measure.")
        return max(sizes) + _arp_bytes(self.packets())

    def install(self, wasm: bytes, app: str, arguments: list[str]) -> None:
        release = self._client.push(wasm, app, self._id, arguments)["release"]

        def is_confirmed() -> bool:
            report = self._client.device(self._id)["apps"].get(app, {})
            return report.get("release") == release and report["phase"] in ("running", "exited")

        wait_for(f"{app} to be confirmed; see {self.board.console}", is_confirmed)

    def attest(self) -> None:
        before = self.board.console.read_bytes().count(b"enrolled")
        self._client.call("POST", f"/v1/devices/{self._id}/attest")
        wait_for(
            "it to attest", lambda: self.board.console.read_bytes().count(b"enrolled") > before
        )

    def private_memory(self, mode: str) -> int:
        """Of the processes of watzd whose arguments match. Clean pages of files are left out."""
        script = """for p in $(pidof watzd); do
            if tr '\\0' ' ' </proc/$p/cmdline | grep -qEe "$0"; then cat /proc/$p/smaps_rollup; fi
        done"""
        text = self.board.output_of("sh", "-c", script, mode)
        return 1024 * sum(map(int, re.findall(r"^Anonymous: +(\d+) kB", text, re.MULTILINE)))


def _arp_bytes(packets: list[Packet]) -> int:
    """After a long pause, an exchange may well begin with an ARP request and its answer."""
    return 2 * max(packet.size for packet in packets if not packet.ports)


def _monthly_traffic(rig: _Rig) -> float:
    """Each kind of exchange is measured alone, and counted as often as the defaults bring it."""
    rig.reboot(keepalive=_SHORT_SECONDS, report_every=_LONG_SECONDS)
    ping = rig.bytes_of_each_exchange()
    rig.reboot(keepalive=_LONG_SECONDS, report_every=_SHORT_SECONDS)
    report = rig.bytes_of_each_exchange()
    rig.reboot(keepalive=_LONG_SECONDS, report_every=_LONG_SECONDS)
    connection = sum(packet.size for packet in rig.packets())
    attestation = rig.bytes_of(rig.attest)
    print(f"Bytes: {ping=}, {report=}, {connection=}, {attestation=}", file=sys.stderr)
    daily = _DAY_SECONDS * (ping / rig.keepalive + report / rig.report_every)
    # The verifier asks for an attestation up to a tenth of a day early.
    return _DAYS * (daily + attestation / 0.9 + connection)


def measure() -> list[Row]:
    old, new = (make(p).read_bytes() for p in ("ports/sqlite.wasm", "bench/changed-sqlite.wasm"))
    idle = make("bench/idle.wasm").read_bytes()
    arguments = ["sql", ":memory:"]
    with temporary_fleet() as fleet:
        fleet.services.start()
        with fleet.services.client() as client:
            rig = _Rig(fleet, client)
            rig.settle()
            whole = rig.bytes_of(lambda: rig.install(old, "sqlite", arguments))
            delta = rig.bytes_of(lambda: rig.install(new, "sqlite", arguments))
            size = int(rig.board.output_of("sh", "-c", "cat /data/watz/bundles/* | wc -c"))
            rig.install(idle, "idle", [])
            rig.settle()
            agent, app = rig.private_memory("watzd( --tunnel)? $"), rig.private_memory("--run-app")
            traffic = _monthly_traffic(rig)
            for number in range(2, MOST_APPS):
                rig.install(idle, f"idle-{number}", [])
            most_traffic = _monthly_traffic(rig)
    return [
        Row("delivery", "bytes", delta, size, "the whole bundle"),
        Row("delivery/delta-to-compressed", "bytes", delta, whole, "the first install"),
        Row("delivery/idle-memory", "MiB", agent / MIB, 8, _GOAL),
        Row("delivery/idle-memory-with-an-app", "MiB", (agent + app) / MIB, 8, _GOAL),
        Row("delivery/idle-traffic", "MB a month", traffic / 1e6, 10, _GOAL),
        Row("delivery/idle-traffic-16-apps", "MB a month", most_traffic / 1e6, 10, _GOAL),
    ]
