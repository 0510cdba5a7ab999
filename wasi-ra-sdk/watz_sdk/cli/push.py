"""`watz push`"""

import argparse
from pathlib import Path

from watz_sdk.build import build_project
from watz_sdk.cli.rollout_options import add_rollout_options, add_settings, settings_of, start
from watz_sdk.client import Client
from watz_sdk.formats.fields import check_name
from watz_sdk.wasm import SIZE_LIMIT


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", metavar="APP.wasm|DIR", type=Path, help="a DIR is built first")
    parser.add_argument("--app", metavar="NAME", required=True)
    add_rollout_options(parser)
    add_settings(parser)
    parser.epilog = "Words after `--` replace the arguments in the app's watz.toml."


def run(args: argparse.Namespace) -> int:
    check_name(args.app, "app name")
    with Client.from_environment() as client:
        path = build_project(args.source) if args.source.is_dir() else args.source
        with path.open("rb") as file:
            release = client.upload(file.read(SIZE_LIMIT + 1))
        print(f"Release {release['id'][:12]}: its .wasm has the SHA-256 {release['wasm_hash']}.")
        start(client, args, release=release["id"], **settings_of(args))
    return 0
