"""`watz logs`"""

import argparse
import json
import re
from collections.abc import Iterable

from watz_sdk.client import Client, Json
from watz_sdk.terminal import print_json, printable


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("app", metavar="APP")
    parser.add_argument("--device", metavar="ID", help="only this board, with no id before lines")
    parser.add_argument("--follow", action="store_true", help="keep printing until interrupted")
    parser.add_argument(
        "--json", action="store_true", help="an array; with --follow, one object a line"
    )


def run(args: argparse.Namespace) -> int:
    with Client.from_environment() as client:
        entries = (client.follow_logs if args.follow else client.logs)(args.app, args.device)
        if not args.json:
            _print_text(entries, labelled=args.device is None)
        elif args.follow:
            for entry in entries:
                print(json.dumps(entry), flush=True)
        else:
            print_json(entries)
    return 0


def _print_text(entries: Iterable[Json], labelled: bool) -> None:
    open_line = None  # whose line is unfinished: another board or run must not continue it
    for entry in entries:
        writer = entry["device"], entry["run"]
        label = f"{entry['device'][:8]}  " if labelled else ""
        for piece in re.findall(r"[^\n]*\n|[^\n]+", entry["text"].replace("\r\n", "\n")):
            start = "" if open_line == writer else f"\n{label}" if open_line else label
            print(start + printable(piece, keep="\n\t"), end="")
            open_line = None if piece.endswith("\n") else writer
        print(end="", flush=True)
    if open_line:
        print()
