"""`watz audit`"""

import argparse

from watz_sdk.cli.actions import Actions, positive, print_listing, run_action
from watz_sdk.client import Client

run = run_action

_FILTERS = ("actor", "action", "subject")


def configure(parser: argparse.ArgumentParser) -> None:
    listing = Actions(parser).add("list", _list, as_json=True)
    for name in _FILTERS:
        listing.add_argument(f"--{name}", dest=f"by_{name}", metavar=name.upper())
    listing.add_argument("--last", metavar="N", type=positive, help="only the latest N")


def _list(client: Client, args: argparse.Namespace) -> None:
    """list the changes, oldest first"""
    filters = {name: getattr(args, f"by_{name}") for name in _FILTERS}
    entries = client.latest("/v1/audit", args.last, filters)
    print_listing(args, entries, "time", *_FILTERS, "details")
