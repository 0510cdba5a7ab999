"""`watz attestation`"""

import argparse
import json

from watz_sdk.client import Client, Json
from watz_sdk.errors import WatzError
from watz_sdk.terminal import print_json, print_table, short_time


def configure(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(metavar="ACTION", required=True)
    listing = actions.add_parser("list", help="list attestations, oldest first")
    listing.add_argument("--device", metavar="ID")
    listing.add_argument("--app", metavar="NAME")
    listing.add_argument("--last", metavar="N", type=int, help="only the latest N")
    listing.add_argument("--json", action="store_true")


def run(args: argparse.Namespace) -> int:
    if args.last is not None and args.last < 1:
        raise WatzError("--last must be 1 or more.")
    with Client.from_environment() as client:
        entries = client.attestations(args.device, args.app, args.last)
    if args.json:
        print_json(entries)
    else:
        print_table(("TIME", "DEVICE", "PURPOSE", "APP", "VERDICT", "FINDING"), map(_row, entries))
    return 0


def _row(entry: Json) -> tuple[object, ...]:
    expected, observed = json.dumps(entry["expected"]), json.dumps(entry["observed"])
    finding = entry["claim"] and f"{entry['claim']}: expected {expected}, observed {observed}"
    columns = (entry[name] for name in ("device", "purpose", "app", "verdict"))
    return short_time(entry["time"]), *columns, finding
