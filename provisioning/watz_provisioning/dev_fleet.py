"""A whole fleet on one machine: the servers, fresh keys and emulated boards, under one folder."""

import contextlib
import os
import signal
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TypeVar

from watz_provisioning.emulator.board import HOST_ADDRESS, Board, Site
from watz_provisioning.firmware.signing import Firmware, Layout, sign_firmware
from watz_provisioning.services import Services
from watz_sdk.client import Client
from watz_sdk.errors import WatzError
from watz_sdk.private_files import locked

T = TypeVar("T")

_POLL_SECONDS = 0.1
_PATIENCE_SECONDS = 180


def default_home() -> Path:
    state = os.environ.get("XDG_STATE_HOME") or Path.home() / ".local/state"
    return Path(os.environ.get("WATZ_HOME") or Path(state, "watz")).absolute()


def wait_for(what: str, find: Callable[[], T | None], timeout: float = _PATIENCE_SECONDS) -> T:
    """Return the first result of `find` that is not empty, false or None."""
    deadline = time.monotonic() + timeout
    while not (found := find()):
        if time.monotonic() > deadline:
            raise WatzError(f"Waited {timeout:g} s for {what}.")
        time.sleep(_POLL_SECONDS)
    return found


def accept_firmware(client: Client, firmware: Firmware) -> None:
    built = firmware.measurements
    client.accept_firmware(firmware.board_name, built.version, built.optee_hash, built.ta_hash)


class DevFleet:
    def __init__(self, home: Path) -> None:
        self.home = home
        self.services = Services(home, HOST_ADDRESS)
        self.keys = self.services.keys
        self._boards = home / "boards"

    def board(self, name: str) -> Board:
        return Board(self._boards / name)

    def running_boards(self) -> list[Board]:
        folders = sorted(self._boards.glob("[!.]*"))
        return [board for board in map(Board, folders) if board.running]

    def site(self, *, runs_agent: bool = True) -> Site:
        return Site(self.services.port, self.services.authority_file.read_bytes(), runs_agent)

    def accepted_firmware(self, layout: Layout) -> Firmware:
        firmware = sign_firmware(self.keys, layout)
        with self.services.client() as client:
            accept_firmware(client, firmware)
        return firmware

    def up(self, board_count: int, report: Callable[[str], None]) -> None:
        """Return once that many boards are online. A failure leaves nothing running."""
        with locked(self._boards):
            try:
                self._up(board_count, report)
            except BaseException:
                self._down()
                raise

    def down(self) -> None:
        if self.home.exists():
            with locked(self._boards):
                self._down()

    def _up(self, board_count: int, report: Callable[[str], None]) -> None:
        boards = [self.board(f"board-{number + 1}") for number in range(board_count)]
        # Servers that start anew may get other ports than the boards were given.
        kept = {board.folder for board in boards} if self.services.running else set()
        for board in self.running_boards():
            if board.folder not in kept:
                board.power_off()

        self.services.start()
        report(f"The verifier is at {self.services.url}.")
        if not boards:
            return
        chain = self.accepted_firmware("large").chain
        # Booting more boards than there are CPUs at once only makes each miss its deadline.
        at_once = os.cpu_count() or 1
        with self.services.client() as client:
            for first in range(0, len(boards), at_once):
                for board in boards[first : first + at_once]:
                    board.power_on(chain, self.site())
                for board in boards[first : first + at_once]:
                    report(_bring_online(client, board))

    def _down(self) -> None:
        with contextlib.ExitStack() as stack:  # stops the rest even if one fails
            stack.callback(self.services.stop)
            for board in self.running_boards():
                stack.callback(board.power_off)


def _bring_online(client: Client, board: Board) -> str:
    board.wait_until_up()
    device_id, public_key = board.identify()
    devices = client.devices()
    known = next((device for device in devices if device["id"] == device_id), None)
    if known is None or known["status"] in ("pending", "decommissioned"):
        name_is_free = all(device["name"] != board.folder.name for device in devices)
        client.endorse(public_key, board.folder.name if name_is_free else None)
    elif known["status"] == "revoked":
        return f"{board.folder.name} ({device_id}) is revoked. Remove {board.folder} for a new one."
    wait_for(
        f"{board.folder.name} to come online; see {board.console}",
        lambda: client.device(device_id)["status"] == "online",
    )
    return f"{board.folder.name} ({device_id}) is online."


@contextlib.contextmanager
def temporary_fleet() -> Iterator[DevFleet]:
    """A fleet with nothing started yet, of which nothing is left afterwards, even on a signal."""
    endings = (signal.SIGTERM, signal.SIGHUP)
    before = [signal.signal(ending, lambda number, _: sys.exit(128 + number)) for ending in endings]
    try:
        with tempfile.TemporaryDirectory(prefix="watz-") as home:
            fleet = DevFleet(Path(home))
            try:
                yield fleet
            finally:
                fleet.down()
    finally:
        for ending, handler in zip(endings, before, strict=True):
            signal.signal(ending, handler)
