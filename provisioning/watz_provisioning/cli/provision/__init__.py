"""`watz provision`"""

import argparse

from watz_provisioning.cli.provision import enrol, hab, init, rotate, sign

_ACTIONS = {
    "init": (init, "make a fleet's keys; what exists is kept"),
    "sign": (sign, "sign an image, and write its reference values and bill of materials"),
    "hab": (hab, "take an i.MX board through closing HAB and programming its RPMB key"),
    "enrol": (enrol, "challenge a board, add it to the factory list and make its label"),
    "rotate": (rotate, "take one step in replacing keys"),
}


def configure(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(metavar="ACTION", required=True)
    for name, (module, summary) in _ACTIONS.items():
        action = actions.add_parser(name, help=summary, description=summary)
        action.set_defaults(action=module.run)
        module.configure(action)


def run(args: argparse.Namespace) -> int:
    args.action(args)
    return 0
