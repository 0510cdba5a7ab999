"""A running verifier, with the steps that its tests share."""

import asyncio
import os
import time

import asyncpg

from watz_sdk.formats import mqtt
from watz_sdk.project import AppSettings, settings_section
from watz_sdk.wasm import HEADER

from .simulated_board import FIRMWARE, PATIENCE, SimulatedBoard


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
        self._boards = []
        self.accept(FIRMWARE)

    def close(self):
        for board in self._boards:
            board.close()
        self.client.close()

    def accept(self, firmware):
        hashes = firmware.optee_hash.hex(), firmware.ta_hash.hex()
        self.client.accept_firmware(firmware.board, firmware.version, *hashes)

    def stranger(self):
        self._boards.append(SimulatedBoard(self.services, self._folder))
        return self._boards[-1]

    def board(self, **labels):
        board = self.stranger()
        self.client.endorse(board.point, **labels)
        return board

    def desired(self, board):
        return board.ask_desired(at_least=self.client.device(board.id)["desired_sequence"])

    def settle(self, board):
        """Return once all that the board has sent was handled, and any answer has reached it.

        The gateway and the broker both keep order, so a later round trip proves that.
        """
        witness = self.board().connect()
        witness.send("state", mqtt.State(7))
        eventually(lambda: self.client.device(witness.id)["reported_sequence"] == 7)
        board.subscribe(f"watz/{board.id}/down/#")

    def sql(self, query, *arguments):
        async def run():
            connection = await asyncpg.connect(self.services.database_url)
            try:
                return await connection.fetch(query, *arguments)
            finally:
                await connection.close()

        return asyncio.run(run())
