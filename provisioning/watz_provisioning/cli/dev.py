"""`watz dev`"""

import argparse
import shlex
from pathlib import Path

from watz_provisioning.dev_fleet import DevFleet, default_home
from watz_provisioning.emulator.board import STREAM
from watz_sdk.cli.console import sign_in_link
from watz_sdk.errors import WatzError

_MOST_BOARDS = 32


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "State is kept in WATZ_HOME, by default in the XDG state folder."
    actions = parser.add_subparsers(metavar="ACTION", dest="action", required=True)
    up = actions.add_parser("up", help="start the servers, and boards that are endorsed")
    up.add_argument("--boards", metavar="N", type=int, default=1, help="(default: 1)")
    actions.add_parser("env", help="print the shell exports that other commands need")
    feed = actions.add_parser("feed", help=f"write a file to each board's stream `{STREAM}`")
    feed.add_argument("file", metavar="FILE", type=Path)
    actions.add_parser("down", help="stop it all; keys, database and disks stay")


def run(args: argparse.Namespace) -> int:
    fleet = DevFleet(default_home())
    if args.action == "up":
        if not 0 <= args.boards <= _MOST_BOARDS:
            raise WatzError(f"--boards must be from 0 to {_MOST_BOARDS}.")
        fleet.up(args.boards, lambda line: print(line, flush=True))
        with fleet.services.client() as client:
            print(f"The console is at {sign_in_link(client, fleet.services.url)}")
        print("That link signs you in once; `watz console` prints another.")
        print(f"A browser warns of the certificate unless it trusts {fleet.keys.authority_file}.")
        print('Next: eval "$(watz dev env)"')
    elif args.action == "feed":
        _feed(fleet, args.file.read_bytes())
    elif args.action == "down":
        fleet.down()
    else:
        _print_exports(fleet)
    return 0


def _feed(fleet: DevFleet, lines: bytes) -> None:
    if not (boards := fleet.running_boards()):
        raise WatzError(f"No board is running in {fleet.home}. Run `watz dev up`.")
    for board in boards:
        board.feed(lines)


def _print_exports(fleet: DevFleet) -> None:
    services = fleet.services
    if not services.running:
        raise WatzError(f"No fleet is running in {fleet.home}. Run `watz dev up`.")
    exports = {"URL": services.url, "TOKEN": services.token, "CA": str(services.authority_file)}
    for name, value in exports.items():
        print(f"export WATZ_{name}={shlex.quote(value)}")
