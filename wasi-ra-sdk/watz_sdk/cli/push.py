"""`watz push`"""

import argparse
import contextlib
import time
from pathlib import Path

from watz_sdk.build import build_project
from watz_sdk.cli.outcomes import describe_outcome
from watz_sdk.client import Client, Json, Unreachable
from watz_sdk.errors import WatzError
from watz_sdk.wasm import SIZE_LIMIT

_POLL_SECONDS = 0.2


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", metavar="APP.wasm|DIR", type=Path, help="a DIR is built first")
    parser.add_argument("--app", metavar="NAME", required=True)
    parser.add_argument("--to", metavar="all|GROUP|DEVICE", required=True)
    parser.add_argument("--wait", action="store_true", help="until every board has started it")
    parser.add_argument(
        "--timeout", metavar="SECONDS", type=int, default=300, help="of --wait (default: 300)"
    )
    parser.add_argument(
        "--env",
        metavar="NAME=VALUE",
        type=_variable,
        action="append",
        default=[],
        help="repeatable",
    )
    parser.epilog = "Words after `--` replace the arguments in the app's watz.toml."


def run(args: argparse.Namespace) -> int:
    with Client.from_environment() as client:
        path = build_project(args.source) if args.source.is_dir() else args.source
        with path.open("rb") as file:
            wasm = file.read(SIZE_LIMIT + 1)
        pushed = client.push(wasm, args.app, args.to, args.app_arguments or None, dict(args.env))
        print(f"Pushed release {pushed['release'][:12]} of {args.app} to {_boards(pushed)}.")
        print(f"Its .wasm has the SHA-256 {pushed['wasm_hash']}.", flush=True)
        if not pushed["boards"]:
            print("Boards that are endorsed later will get it.")
        elif args.wait:
            _wait(client, pushed, args.timeout)
    return 0


def _wait(client: Client, deployment: Json, timeout: int) -> None:
    deadline = time.monotonic() + timeout
    shown = ""
    while True:
        phases = deployment["phases"]
        summary = ", ".join(f"{count} {phase}" for phase, count in sorted(phases.items()))
        if not deployment["boards"]:
            raise WatzError("A later change took this push off all its boards.")
        if summary != shown:
            print(shown := summary, flush=True)
        if deployment["failures"]:
            failure, app = deployment["failures"][0], deployment["app"]
            raise WatzError(
                f"{app} failed on board {failure['device']}: {describe_outcome(failure)}. "
                f"See `watz logs {app}` and `watz attestation list`."
            )
        if set(phases) <= {"running", "exited"}:
            return
        if time.monotonic() > deadline:
            raise WatzError(
                f"After {timeout} s, not every board has started it ({summary}). "
                "The push stands; `watz device list` shows which boards are offline."
            )
        time.sleep(_POLL_SECONDS)
        with contextlib.suppress(Unreachable):  # it may be back before the deadline
            deployment = client.deployment(deployment["id"])


def _boards(deployment: Json) -> str:
    return "1 board" if deployment["boards"] == 1 else f"{deployment['boards']} boards"


def _variable(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not name or not equals:
        raise argparse.ArgumentTypeError(f"{text!r} is not NAME=VALUE")
    return name, value
