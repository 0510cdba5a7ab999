"""`watz build`."""

import argparse
from pathlib import Path

from watz_sdk.build import build_project


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "directory",
        metavar="DIR",
        nargs="?",
        type=Path,
        default=Path(),
        help="the folder that holds watz.toml (default: this one)",
    )
    parser.add_argument(
        "-o", "--output", metavar="APP.wasm", type=Path, help="default: NAME.wasm in DIR"
    )


def run(args: argparse.Namespace) -> int:
    print(build_project(args.directory, args.output))
    return 0
