"""What the agent costs a board: the bytes of an update, and memory and traffic while it is idle."""

import itertools
import re
import statistics
import sys
import time
from collections.abc import Callable

from watz_bench.packets import Packet, capture_options, read_packets
from watz_bench.rig import make
from watz_bench.row import Row
from watz_provisioning.dev_fleet import DevFleet, temporary_fleet, wait_for
from watz_sdk.client import Client
from watz_sdk.formats.desired_state import MOST_APPS
from watz_sdk.formats.fields import MIB

_SHORT_SECONDS, _LONG_SECONDS, _SAMPLES = 5, 900, 3
_QUIET_SECONDS = 10  # by when a connection's second report, and every ACK, has passed
_DAYS, _DAY_SECONDS = 31, 86400
_GOAL = "the goal"


class _Rig:
    def __init__(self, fleet: DevFleet, client: Client) -> None:
        self._client, self._capture = client, fleet.home / "capture.pcap"
        self._ports = {fleet.services.port, fleet.services.broker_port}
        self.board = fleet.board("board")
        chain, capturing = fleet.accepted_firmware("large").chain, capture_options(self._capture)
        self.board.power_on(chain, fleet.site(), qemu_options=capturing)
        self.board.wait_until_up()
        self._id, key = self.board.identify()
        client.endorse(key)
        first = wait_for("the board to connect", self._connections)[0]
        self.keepalive, self.report_every = map(int, first)

    def _connections(self) -> list[tuple[bytes, bytes]]:
        pattern = rb"keepalive = (\d+) and report_every = (\d+)\s"
        return re.findall(pattern, self.board.console.read_bytes())

    def restart_agent(self, keepalive: int, report_every: int) -> None:
        before = len(self._connections())
        settings = f"keepalive = {keepalive}\nreport_every = {report_every}\n".encode()
        script = "cat >>/etc/watz/watz.conf && killall watzd"
        self.board.output_of("sh", "-c", script, stdin=settings)
        wait_for("the board to connect", lambda: self._connections()[before:])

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

    def bytes_of_each_exchange(self, keepalive: int, report_every: int) -> int:
        """The median of several, when an idle board makes one every few seconds."""
        self.restart_agent(keepalive, report_every)
        self.settle()
        before = len(self.packets())

        def whole_exchanges() -> list[int]:
            sizes = [0]
            for earlier, packet in itertools.pairwise(
                p for p in self.packets()[before:] if p.ports
            ):
                if packet.time - earlier.time > _SHORT_SECONDS / 2:
                    sizes.append(0)
                sizes[-1] += packet.size
            return sizes[1:-1]

        wait_for("the exchanges", lambda: len(whole_exchanges()) >= _SAMPLES)
        return statistics.median_high(whole_exchanges()) + _arp_bytes(self.packets())

    def install(self, wasm: bytes, apps: list[str], *arguments: str) -> None:
        (release,) = {self._client.push(wasm, app, self._id, arguments)["release"] for app in apps}

        def are_confirmed() -> bool:
            reports = self._client.device(self._id)["apps"]
            ends = {(release, "running"), (release, "exited")}
            return all(
                a in reports and (reports[a]["release"], reports[a]["phase"]) in ends for a in apps
            )

        wait_for(f"{apps[0]} to be confirmed", are_confirmed)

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


def _monthly_traffic(rig: _Rig, idle: bytes) -> list[float]:
    """With the apps that are there, and with as many as there can be.

    Each kind of exchange is measured alone, and counted as often as the defaults bring it.
    """
    ping = rig.bytes_of_each_exchange(_SHORT_SECONDS, _LONG_SECONDS)
    connection = rig.bytes_of(lambda: rig.restart_agent(_LONG_SECONDS, _LONG_SECONDS))
    attestation = rig.bytes_of(rig.attest)
    reports = [rig.bytes_of_each_exchange(_LONG_SECONDS, _SHORT_SECONDS)]
    rig.install(idle, [f"idle-{number}" for number in range(2, MOST_APPS)])
    reports.append(rig.bytes_of_each_exchange(_LONG_SECONDS, _SHORT_SECONDS))
    print(f"Bytes: {ping=}, {reports=}, {connection=}, {attestation=}", file=sys.stderr)
    # The verifier asks for an attestation up to a tenth of a day early.
    daily = _DAY_SECONDS / rig.keepalive * ping + attestation / 0.9 + connection
    return [_DAYS * (daily + _DAY_SECONDS / rig.report_every * report) for report in reports]


def measure() -> list[Row]:
    old, new = (make(p).read_bytes() for p in ("ports/sqlite.wasm", "bench/changed-sqlite.wasm"))
    idle = make("bench/idle.wasm").read_bytes()
    arguments = ["sql", ":memory:"]
    with temporary_fleet() as fleet:
        fleet.services.start()
        with fleet.services.client() as client:
            rig = _Rig(fleet, client)
            rig.settle()
            whole = rig.bytes_of(lambda: rig.install(old, ["sqlite"], *arguments))
            delta = rig.bytes_of(lambda: rig.install(new, ["sqlite"], *arguments))
            size = int(rig.board.output_of("sh", "-c", "cat /data/watz/bundles/* | wc -c"))
            rig.install(idle, ["idle"])
            rig.settle()
            agent, app = rig.private_memory("watzd( --tunnel)? $"), rig.private_memory("--run-app")
            print(f"Bytes: {whole=}, {delta=}, {size=}, {agent=}, {app=}", file=sys.stderr)
            traffic, most_traffic = _monthly_traffic(rig, idle)
    return [
        Row("delivery", "bytes", delta, size, "the whole bundle"),
        Row("delivery/delta-to-compressed", "bytes", delta, whole, "the first install"),
        Row("delivery/idle-memory", "MiB", agent / MIB, 8, _GOAL),
        Row("delivery/idle-memory-with-an-app", "MiB", (agent + app) / MIB, 8, _GOAL),
        Row("delivery/idle-traffic", "MB a month", traffic / 1e6, 10, _GOAL),
        Row("delivery/idle-traffic-16-apps", "MB a month", most_traffic / 1e6, 10, _GOAL),
    ]
