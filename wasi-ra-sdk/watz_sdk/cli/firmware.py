"""`watz firmware`"""

import argparse

from watz_sdk.client import Client
from watz_sdk.terminal import print_json, print_table

_COLUMNS = ("board", "version", "optee_hash", "ta_hash", "status")


def configure(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", metavar="ACTION", required=True)
    actions.add_parser("list", help="list the builds").add_argument("--json", action="store_true")
    for name, summary in (("accept", "trust a build"), ("retire", "stop trusting a build")):
        command = actions.add_parser(name, help=summary, description=summary)
        command.add_argument("board", metavar="BOARD", help="such as qemu-small")
        command.add_argument("version", metavar="VERSION", type=int)
        command.add_argument("optee_hash", metavar="OPTEE_HASH", help="SHA-256, in hex")
        command.add_argument("ta_hash", metavar="TA_HASH", help="SHA-256, in hex")


def run(args: argparse.Namespace) -> int:
    with Client.from_environment() as client:
        if args.action != "list":
            change = client.accept_firmware if args.action == "accept" else client.retire_firmware
            build = change(args.board, args.version, args.optee_hash, args.ta_hash)
            print(f"Firmware {build['version']} of {build['board']} is {build['status']}.")
        elif args.json:
            print_json(client.firmware())
        else:
            rows = ([build[column] for column in _COLUMNS] for build in client.firmware())
            print_table(("BOARD", "VERSION", "OP-TEE", "TA", "STATUS"), rows)
    return 0
