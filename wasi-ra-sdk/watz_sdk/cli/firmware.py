"""`watz firmware`"""

import argparse
from pathlib import Path

from watz_sdk.cli.actions import Actions, print_listing, run_action
from watz_sdk.client import Client, Json
from watz_sdk.errors import WatzError
from watz_sdk.formats.reference_values import read_reference_values

run = run_action


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "A BOARD is a kind of board, such as qemu-small. Hashes are SHA-256, in hex."
    actions = Actions(parser)
    actions.add("list", _list, as_json=True)
    actions.add("import", _import, "file")
    for name, action in (("accept", _accept), ("retire", _retire), ("minimum", _minimum)):
        command = actions.add(name, action, "board")
        command.add_argument("version", metavar="VERSION", type=int)
        for digest in ("optee_hash", "ta_hash") if action is not _minimum else ():
            command.add_argument(digest, metavar=digest.upper())
    actions.add("minimums", _minimums, as_json=True)


def _list(client: Client, args: argparse.Namespace) -> None:
    """list the builds"""
    print_listing(args, client.firmware(), "board", "version", "optee_hash", "ta_hash", "status")


def _accept(client: Client, args: argparse.Namespace) -> None:
    """trust a build"""
    _report(client.accept_firmware(args.board, args.version, args.optee_hash, args.ta_hash))


def _import(client: Client, args: argparse.Namespace) -> None:
    """trust the build whose reference values `watz provision sign` wrote"""
    built = read_reference_values(Path(args.file))
    values = built.board, built.version, built.optee_hash.hex(), built.ta_hash.hex()
    for known in client.firmware():
        listed = known["board"], known["version"], known["optee_hash"], known["ta_hash"]
        if listed == values and known["status"] == "retired":
            raise WatzError("That build was retired. Only `watz firmware accept` trusts it again.")
    _report(client.accept_firmware(*values))


def _retire(client: Client, args: argparse.Namespace) -> None:
    """stop trusting a build"""
    _report(client.retire_firmware(args.board, args.version, args.optee_hash, args.ta_hash))


def _minimum(client: Client, args: argparse.Namespace) -> None:
    """refuse every older version"""
    client.call("POST", "/v1/firmware/minimums", {"board": args.board, "version": args.version})
    print(f"Firmware of {args.board} below version {args.version} is refused.")


def _minimums(client: Client, args: argparse.Namespace) -> None:
    """list the minimum versions"""
    print_listing(args, client.call("GET", "/v1/firmware/minimums"), "board", "version")


def _report(build: Json) -> None:
    print(f"Firmware {build['version']} of {build['board']} is {build['status']}.")
