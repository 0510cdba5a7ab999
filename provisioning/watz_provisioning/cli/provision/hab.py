"""`watz provision hab`"""

import argparse
from pathlib import Path

from watz_provisioning.cli.provision.line import add_line, open_line
from watz_provisioning.factory.station import program_rpmb_key
from watz_provisioning.hab.console import read_chip
from watz_provisioning.hab.fuses import next_step
from watz_provisioning.hab.keys import fuse_words
from watz_provisioning.hab.signing import table_of_release


def configure(parser: argparse.ArgumentParser) -> None:
    steps = parser.add_subparsers(metavar="STEP", required=True)
    close = steps.add_parser(
        "close", help="reset and check the board; print the next fuse commands"
    )
    close.add_argument(
        "--release", metavar="DIR", type=Path, required=True, help="the signed factory image's"
    )
    rpmb = steps.add_parser("rpmb", help="have a closed board's factory image program its RPMB key")
    for step, action in ((close, _close), (rpmb, _rpmb)):
        add_line(step)
        step.set_defaults(step=action)


def run(args: argparse.Namespace) -> None:
    args.step(args)


def _close(args: argparse.Namespace) -> None:
    words = fuse_words(table_of_release(args.release))
    with open_line(args) as link:
        step = next_step(read_chip(link), words)
    print(step.finding)
    if step.commands:
        print("Type this at U-Boot's prompt, and then run this check again. It cannot be undone.")
        print(*(f"  {command}" for command in step.commands), sep="\n")
    else:
        print("Next: let the factory image boot, and run `watz provision hab rpmb`.")


def _rpmb(args: argparse.Namespace) -> None:
    with open_line(args) as link:
        evidence = program_rpmb_key(link)
    print(f"The RPMB key of {evidence.device_id} is programmed, and works.")
    print("Next: flash the production image, and run `watz provision enrol`.")
