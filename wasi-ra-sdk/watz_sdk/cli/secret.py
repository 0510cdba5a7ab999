"""`watz secret`"""

import argparse
import sys
from pathlib import Path

from watz_sdk.client import Client, Json
from watz_sdk.terminal import print_json, print_table, short_time


def configure(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", metavar="ACTION", required=True)
    setting = actions.add_parser("set", help="store a new version of a secret")
    setting.add_argument("app", metavar="APP")
    setting.add_argument("name", metavar="NAME", help="WASI-RA receives the one called `default`")
    setting.add_argument("file", metavar="FILE", help="`-` reads standard input")
    setting.add_argument(
        "--group",
        action="append",
        default=[],
        help="grant it only on this group's boards, or on `all`; may be repeated "
        "(default: as before, which at first is all)",
    )
    listing = actions.add_parser("list", help="list an app's secrets, without their contents")
    listing.add_argument("app", metavar="APP")
    listing.add_argument("--json", action="store_true")


def run(args: argparse.Namespace) -> int:
    with Client.from_environment() as client:
        if args.action == "set":
            file = sys.stdin.buffer if args.file == "-" else Path(args.file)
            secret = client.set_secret(args.app, args.name, file, args.group)
            print(
                f"Secret {args.name} of {args.app} is at version {secret['version']}: "
                f"{secret['size']} bytes, granted on {_grant(secret)}."
            )
        elif args.json:
            print_json(client.secrets(args.app))
        else:
            rows = (
                (s["name"], s["version"], s["size"], _grant(s), short_time(s["created_at"]))
                for s in client.secrets(args.app)
            )
            print_table(("NAME", "VERSION", "BYTES", "GRANTED ON", "SET"), rows)
    return 0


def _grant(secret: Json) -> str:
    return ", ".join(secret["groups"] or ["all boards"])
