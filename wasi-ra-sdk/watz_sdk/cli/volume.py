"""`watz volume`"""

import argparse

from watz_sdk.client import Client
from watz_sdk.errors import WatzError


def configure(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(metavar="ACTION", required=True)
    reset = actions.add_parser("reset", help="restart an app on one board with an empty volume")
    reset.add_argument("app", metavar="APP")
    reset.add_argument("--device", metavar="ID", required=True)
    reset.add_argument("--yes", action="store_true", help="its files may be lost for good")


def run(args: argparse.Namespace) -> int:
    if not args.yes:
        raise WatzError(
            f"This deletes all of {args.app}'s files on that board. Add --yes to do it."
        )
    with Client.from_environment() as client:
        volume = client.reset_volume(args.app, args.device)
    print(f"{args.app} will start with an empty volume on board {volume['device']}.")
    return 0
