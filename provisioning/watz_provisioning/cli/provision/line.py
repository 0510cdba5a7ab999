"""The options that say how the station reaches a board."""

import argparse
from contextlib import AbstractContextManager

from watz_provisioning.factory.link import Link, over_command, over_port
from watz_sdk.cli.actions import positive


def add_line(parser: argparse.ArgumentParser) -> None:
    line = parser.add_mutually_exclusive_group(required=True)
    line.add_argument("--port", help="a serial port, or socket://HOST:PORT")
    line.add_argument("--command", help="is the line, such as 'ssh root@board watzctl station'")
    parser.add_argument("--baud", type=positive, default=115200, help="(default: %(default)s)")
    parser.add_argument(
        "--timeout",
        metavar="SECONDS",
        type=positive,
        default=120,
        help="how long to wait for an answer (default: %(default)s)",
    )


def open_line(args: argparse.Namespace) -> AbstractContextManager[Link]:
    if args.port is None:
        return over_command(args.command, args.timeout)
    return over_port(args.port, args.baud, args.timeout)
