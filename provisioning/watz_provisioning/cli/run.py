"""`watz run`"""

import argparse
import contextlib
import dataclasses
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TextIO

from watz_provisioning.dev_fleet import DevFleet, default_home, temporary_fleet
from watz_provisioning.emulator.board import Board
from watz_provisioning.emulator.channel import Sink
from watz_provisioning.emulator.direct_launch import hand_over, sign_launch, sign_release
from watz_provisioning.firmware.signing import sign_firmware
from watz_provisioning.services import TLS_NAMES
from watz_sdk.errors import WatzError
from watz_sdk.project import embedded_settings
from watz_sdk.sizes import parse_size
from watz_sdk.wasm import SIZE_LIMIT

_STANDARD_INPUT = 0


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("module", metavar="APP.wasm", type=Path)
    parser.add_argument(
        "--on",
        choices=["board"],
        default="board",
        help="an emulated board: the dev fleet's first, or else one that is booted for this run",
    )
    parser.add_argument("--memory", metavar="SIZE", help="such as 64MiB, in place of watz.toml's")
    parser.epilog = "Words after `--` replace the app's own arguments. A trap exits with 134."


def run(args: argparse.Namespace) -> int:
    if args.module.is_dir():
        raise WatzError(f"{args.module} is a folder. Run `watz build` on it, and give the .wasm.")
    with args.module.open("rb") as file:
        wasm = file.read(SIZE_LIMIT + 1)
    settings = embedded_settings(wasm)
    manifest = settings.manifest
    if args.memory is not None:
        manifest = dataclasses.replace(manifest, memory=parse_size(args.memory))
    arguments = [os.fsencode(word) for word in args.app_arguments or settings.arguments]
    environment = [variable.encode() for variable in settings.environment]

    with _fleet_and_board() as (fleet, board):
        release = sign_release(fleet.keys, wasm, manifest)
        board.wait_until_up()
        documents = sign_launch(fleet.keys, release, board.identify()[0], arguments, environment)
        # Not sys.stdin, whose lock a thread that still reads would hold while Python exits.
        stdin = iter(lambda: os.read(_STANDARD_INPUT, 65536), b"")
        command = hand_over(board, documents)
        return board.stream(command, stdin, _writer(sys.stdout), _writer(sys.stderr))


@contextlib.contextmanager
def _fleet_and_board() -> Iterator[tuple[DevFleet, Board]]:
    fleet = DevFleet(default_home())
    if boards := fleet.running_boards():
        yield fleet, boards[0]
        return
    with temporary_fleet() as fleet:
        fleet.keys.create_missing(TLS_NAMES)
        board = fleet.board("board")
        board.power_on(sign_firmware(fleet.keys, "large").chain)
        yield fleet, board


def _writer(stream: TextIO) -> Sink:
    def write(data: bytes) -> None:
        stream.buffer.write(data)
        stream.buffer.flush()

    return write
