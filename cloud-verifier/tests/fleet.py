"""A running verifier, with the steps that its tests share."""

import asyncio
import contextlib
import os
import ssl
import time

import asyncpg
import httpx
import pytest

from watz_provisioning.ports import free_port
from watz_provisioning.processes import Daemon
from watz_sdk.client import Client
from watz_sdk.formats import mqtt
from watz_sdk.formats.refusal import Refusal
from watz_sdk.project import AppSettings, settings_section
from watz_sdk.wasm import HEADER

from .simulated_board import FIRMWARE, PATIENCE, SimulatedBoard

NO_RATE_LIMITS = {
    f"WATZ_RATE_{kind}": "100000" for kind in ("PER_ADDRESS", "PER_CALLER", "OF_STRANGERS")
}


def refusal_of(action, *arguments, **options):
    with pytest.raises(Refusal) as refusal:
        action(*arguments, **options)
    return refusal.value.code


def unique(prefix):
    return f"{prefix}-{os.urandom(4).hex()}"


def eventually(check):
    deadline = time.monotonic() + PATIENCE
    while not (result := check()):
        assert time.monotonic() < deadline, "it never came true"
        time.sleep(0.02)
    return result


def module(data=b"", **settings):
    """A module with 16 pages of memory that hold `data`, and a `_start` that does nothing."""

    def sized(content):  # a length may be padded to five bytes
        groups = [len(content) >> shift & 0x7F for shift in range(0, 35, 7)]
        return bytes([group | 0x80 for group in groups[:4]] + groups[4:]) + content

    sections = {
        1: b"\x01\x60\0\0",
        3: b"\x01\0",
        5: b"\x01\0\x10",
        7: b"\x02\x06_start\0\0\x06memory\x02\0",
        10: b"\x01\x02\0\x0b",
        11: b"\x01\0\x41\0\x0b" + sized(data),
    }
    body = b"".join(bytes([kind]) + sized(content) for kind, content in sections.items())
    return HEADER + body + settings_section(AppSettings(**settings))


class Fleet:
    def __init__(self, services, folder):
        self.services = services
        self.client = services.client()
        self._folder = folder
        self._stack = contextlib.ExitStack()
        self.accept(FIRMWARE)

    def close(self):
        self._stack.close()
        self.client.close()

    def token(self, role, *apps):
        body = {"name": role, "role": role, "apps": apps}
        return self.client.call("POST", "/v1/tokens", body)["token"]

    def client_with(self, token, url=None):
        client = Client(url or self.services.url, token, self.services.authority_file)
        return self._stack.enter_context(client)

    def acting_as(self, role, *apps):
        return self.client_with(self.token(role, *apps))

    def http(self, token=None, url=None):
        client = httpx.Client(
            base_url=url or self.services.url,
            verify=ssl.create_default_context(cafile=self.services.authority_file),
            headers={"Authorization": f"Bearer {token}"} if token else {},
            trust_env=False,
            timeout=60,
        )
        self._stack.callback(client.close)
        return client

    def replica(self, **variables):
        """Start another verifier on the same servers. Return it and its URL."""
        replica, port = Daemon(unique("replica"), self._folder), free_port()
        self._stack.callback(replica.stop)
        self.services.start_replica(replica, port, variables)
        return replica, f"https://127.0.0.1:{port}"

    def status(self, board):
        return self.client.device(board.id)["status"]

    def accept(self, firmware):
        hashes = firmware.optee_hash.hex(), firmware.ta_hash.hex()
        self.client.accept_firmware(firmware.board, firmware.version, *hashes)

    def stranger(self):
        board = SimulatedBoard(self.services, self._folder)
        self._stack.callback(board.close)
        return board

    def board(self, **labels):
        board = self.stranger()
        self.client.endorse(board.point, **labels)
        return board

    def desired(self, board):
        return board.ask_desired(at_least=self.client.device(board.id)["desired_sequence"])

    def settle(self, board):
        """Return once all that the board has sent was handled, and any answer has reached it.

        The broker keeps order, so once a later message is handled, the rest have reached the inbox.
        """
        witness = self.board().connect()
        witness.send("state", mqtt.State(7))
        eventually(lambda: self.client.device(witness.id)["reported_sequence"] == 7)
        http = self.http(self.services.token)
        eventually(lambda: "\nwatz_board_messages_waiting_bytes 0.0" in http.get("/metrics").text)
        board.subscribe(f"watz/{board.id}/down/#")

    def sql(self, query, *arguments):
        async def run():
            connection = await asyncpg.connect(self.services.database_url)
            try:
                while True:  # a test takes none of the locks that order the verifier's changes
                    with contextlib.suppress(asyncpg.DeadlockDetectedError):
                        return await connection.fetch(query, *arguments)
            finally:
                await connection.close()

        return asyncio.run(run())
