"""`watz release`"""

import argparse

from watz_sdk.client import Client
from watz_sdk.errors import WatzError
from watz_sdk.terminal import print_json, print_table, short_time


def configure(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", metavar="ACTION", required=True)
    listing = actions.add_parser("list", help="list the releases that were pushed for an app")
    listing.add_argument("app", metavar="APP")
    listing.add_argument("--json", action="store_true")
    retire = actions.add_parser("retire", help="stop a release, and deny it the app's secrets")
    retire.add_argument("app", metavar="APP")
    retire.add_argument("release", metavar="RELEASE", help="its id, or the start of it")


def run(args: argparse.Namespace) -> int:
    with Client.from_environment() as client:
        releases = client.releases(args.app)
        if args.action == "retire":
            start = args.release.lower()
            found = [r["id"] for r in releases if start and r["id"].startswith(start)]
            if len(found) != 1:
                raise WatzError(
                    f"{len(found)} releases match {start!r}. See `watz release list {args.app}`."
                )
            client.retire_release(args.app, found[0])
            print(f"Retired {found[0][:12]} of {args.app}.")
        elif args.json:
            print_json(releases)
        else:
            rows = (
                (
                    r["id"][:12],
                    r["wasm_hash"],
                    *map(short_time, (r["approved_at"], r["retired_at"])),
                )
                for r in releases
            )
            print_table(("RELEASE", "WASM SHA-256", "APPROVED", "RETIRED"), rows)
    return 0
