"""What the operator's commands share: an action a function, and listings as a table or JSON."""

import argparse
import getpass
import json
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import IO

from watz_sdk.client import Client, Json
from watz_sdk.errors import WatzError
from watz_sdk.terminal import print_json, print_table, short_time

Action = Callable[[Client, argparse.Namespace], None]


class Actions:
    def __init__(self, parser: argparse.ArgumentParser, *, default: Action | None = None) -> None:
        self._parsers = parser.add_subparsers(metavar="ACTION", required=default is None)
        parser.set_defaults(action=default, signed_in=True)

    def add(
        self, name: str, action: Action, *positionals: str, as_json: bool = False
    ) -> argparse.ArgumentParser:
        """The action's docstring is its help."""
        command = self._parsers.add_parser(name, help=action.__doc__, description=action.__doc__)
        command.set_defaults(action=action)
        for positional in positionals:
            command.add_argument(positional, metavar=positional.upper())
        if as_json:
            command.add_argument("--json", action="store_true")
        return command


def run_action(args: argparse.Namespace) -> int:
    with Client.from_environment(signed_in=getattr(args, "signed_in", True)) as client:
        args.action(client, args)
    return 0


def print_listing(args: argparse.Namespace, entries: Iterable[Json], *columns: str) -> None:
    if args.json:
        print_json(list(entries))
    else:
        headings = [column.removesuffix("_at").replace("_", " ").upper() for column in columns]
        print_table(headings, ([cell(entry, column) for column in columns] for entry in entries))


def cell(entry: Json, column: str) -> object:
    value = entry[column]
    if column in ("time", "last_seen") or column.endswith("_at"):
        return short_time(value)
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, list):
        return ", ".join(map(str, value)) or None
    if isinstance(value, dict):
        return json.dumps(value, ensure_ascii=False) if value else None
    return value


def positive(text: str) -> int:
    if not (text.isdecimal() and 0 < int(text[:30]) < 2**63):
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 1")
    return int(text)


def input_file(name: str) -> Path | IO[bytes]:
    return sys.stdin.buffer if name == "-" else Path(name)


def add_rights(command: argparse.ArgumentParser) -> None:
    roles = ("viewer", "developer", "operator", "admin")
    command.add_argument("--role", choices=roles, required=True)
    command.add_argument("--app", action="append", default=[], help="a developer's; repeatable")


def read_password(prompt: str, *, twice: bool = False) -> str:
    """From the terminal, or else a line of standard input; never from an argument."""
    if not sys.stdin.isatty():
        return sys.stdin.readline().rstrip("\r\n")
    try:
        password = getpass.getpass(f"{prompt}: ")
        if twice and getpass.getpass("Again: ") != password:
            raise WatzError("The two passwords differ.")
    except EOFError:
        raise WatzError("No password was given.") from None
    return password
