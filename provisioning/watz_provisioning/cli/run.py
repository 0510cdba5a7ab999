"""`watz run`"""

import argparse
import contextlib
import dataclasses
import os
import signal
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

from watz_provisioning.emulator.direct_launch import hand_over, sign_launch, sign_release
from watz_provisioning.emulator.host import temporary_device
from watz_sdk.build import module_at
from watz_sdk.errors import WatzError
from watz_sdk.formats.manifest import Manifest
from watz_sdk.project import embedded_settings
from watz_sdk.sizes import parse_size
from watz_sdk.wasm import imports

if TYPE_CHECKING:
    from watz_provisioning.dev_fleet import DevFleet
    from watz_provisioning.emulator.board import Board
    from watz_provisioning.emulator.channel import Sink

_STANDARD_INPUT = 0
_CALLS_TO_VERIFIER = ("wasi_ra_net_handshake", "secret_open", "secret_version", "verified_time")
_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


@dataclasses.dataclass(frozen=True)
class _App:
    wasm: bytes
    manifest: Manifest
    arguments: list[bytes]
    environment: list[bytes]


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", metavar="APP.wasm|DIR", type=Path, help="a DIR is built first")
    parser.add_argument(
        "--on",
        choices=["host", "board"],
        default="host",
        help="this machine (the default), or an emulated board: the dev fleet's first, or else "
        "one that is booted for this run",
    )
    parser.add_argument("--memory", metavar="SIZE", help="such as 64MiB, in place of watz.toml's")
    parser.add_argument("--storage", metavar="SIZE", help="such as 1GiB, in place of watz.toml's")
    parser.add_argument(
        "--stream",
        metavar="NAME=FILE",
        action="append",
        default=[],
        help="on the host, bind one of watz.toml's streams to a file, FIFO or device",
    )
    parser.add_argument(
        "--secret",
        metavar="NAME=FILE",
        action="append",
        default=[],
        help="on the host, give the app one of watz.toml's secrets",
    )
    parser.add_argument("--watch", action="store_true", help="run again when a file is saved")
    parser.add_argument(
        "--optimise",
        "--optimize",
        action="store_true",
        help="for a DIR on the host, make fast code; by default it starts soon but runs slowly",
    )
    parser.epilog = "Words after `--` replace the app's own arguments. A trap exits with 134."


def run(args: argparse.Namespace) -> int:
    if args.on == "board" and args.stream:
        raise WatzError("--stream works on the host. A board binds streams in its watz.conf.")
    if args.on == "board" and args.secret:
        raise WatzError("--secret works on the host. For a board: `watz secret set`, `watz push`.")
    if not args.watch:
        return _run_once(args)

    from watz_sdk.watch import watch

    if not args.source.exists():
        raise WatzError(f"There is no {args.source} to watch.")
    secrets = [_path_of(word.partition("=")[2]) for word in args.secret]
    watch(args.source, list(filter(Path.is_file, secrets)), lambda: _run_once(args))


def _run_once(args: argparse.Namespace) -> int:
    app = _read_app(args)
    if args.on == "board":
        return _run_on_board(app)
    streams = _bound_files("stream", args.stream, app.manifest.streams)
    secrets = _bound_files("secret", args.secret, app.manifest.secrets)
    return _run_on_host(app, streams, secrets, quick=args.source.is_dir() and not args.optimise)


def _read_app(args: argparse.Namespace) -> _App:
    wasm = module_at(args.source)
    settings = embedded_settings(wasm)
    # Whoever runs it has the module, and wants to see its traps.
    manifest = dataclasses.replace(settings.manifest, confidential=False)
    if args.memory is not None:
        manifest = dataclasses.replace(manifest, memory=parse_size(args.memory))
    if args.storage is not None:
        manifest = dataclasses.replace(manifest, storage=parse_size(args.storage))
    arguments = [os.fsencode(word) for word in args.app_arguments or settings.arguments]
    return _App(wasm, manifest, arguments, [variable.encode() for variable in settings.environment])


def _bound_files(kind: str, words: list[str], names: tuple[str, ...]) -> dict[str, Path]:
    files: dict[str, Path] = {}
    for word in words:
        name, _, file = word.partition("=")
        if not file or not file.isprintable():
            example = f"--{kind} {names[0] if names else 'NAME'}=data.bin"
            raise WatzError(f"{word!r} is not NAME=FILE. For example: {example}")
        if name not in names:
            raise WatzError(f"The app has no {kind} {name!r}. Add it to `{kind}s` in watz.toml.")
        if name in files:
            raise WatzError(f"The {kind} {name!r} is given twice.")
        files[name] = _path_of(file)
        if not files[name].exists():
            raise WatzError(f"There is no {file} for the {kind} {name!r}.")
    return files


def _path_of(file: str) -> Path:
    # A shell leaves a `~` after the `=` as it is.
    return Path(os.path.expanduser(file)).absolute()  # noqa: PTH111


def _run_on_host(
    app: _App, streams: dict[str, Path], secrets: dict[str, Path], *, quick: bool
) -> int:
    settings: dict[str, object] = {f"stream *.{name}": path for name, path in streams.items()}
    with temporary_device() as device, contextlib.ExitStack() as stack:
        if any(wanted.name in _CALLS_TO_VERIFIER for wanted in imports(app.wasm)):
            # Slow to import.
            from watz_provisioning.emulator.local_verifier import SecretFile, local_verifier

            files = {name: SecretFile(path) for name, path in secrets.items()}
            settings |= stack.enter_context(local_verifier(device, files))
        release = device.release(app.wasm, app.manifest, quick=quick)
        documents = device.documents(release, app.arguments, app.environment)
        # Held back until they can be passed on. The child reads them while they are blocked.
        signal.pthread_sigmask(signal.SIG_BLOCK, _STOP_SIGNALS)
        with subprocess.Popen(device.hand_over(documents, settings)) as process:
            for number in _STOP_SIGNALS:
                signal.signal(number, lambda *_: process.terminate())
            signal.pthread_sigmask(signal.SIG_UNBLOCK, _STOP_SIGNALS)
            status = process.wait()
    return status if status >= 0 else 128 - status


def _run_on_board(app: _App) -> int:
    with _fleet_and_board() as (fleet, board):
        release = sign_release(fleet.keys, app.wasm, app.manifest)
        board.wait_until_up()
        device_id = board.identify()[0]
        documents = sign_launch(fleet.keys, release, device_id, app.arguments, app.environment)
        # Not sys.stdin, whose lock a thread that still reads would hold while Python exits.
        stdin = iter(lambda: os.read(_STANDARD_INPUT, 65536), b"")
        command = hand_over(board, documents, terminal=sys.stdout.isatty())
        return board.stream(command, stdin, _writer(sys.stdout), _writer(sys.stderr))


@contextlib.contextmanager
def _fleet_and_board() -> Iterator[tuple["DevFleet", "Board"]]:
    # These take longer to import than a run on the host takes.
    from watz_provisioning.dev_fleet import DevFleet, default_home, temporary_fleet
    from watz_provisioning.firmware.signing import sign_firmware
    from watz_provisioning.services import TLS_NAMES

    fleet = DevFleet(default_home())
    if boards := fleet.running_boards():
        yield fleet, boards[0]
        return
    with temporary_fleet() as fleet:
        fleet.keys.create_missing(TLS_NAMES)
        board = fleet.board("board")
        board.power_on(sign_firmware(fleet.keys, "large").chain)
        yield fleet, board


def _writer(stream: TextIO) -> "Sink":
    def write(data: bytes) -> None:
        stream.buffer.write(data)
        stream.buffer.flush()

    return write
