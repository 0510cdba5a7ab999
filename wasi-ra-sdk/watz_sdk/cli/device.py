"""`watz device`"""

import argparse

from watz_sdk.cli.outcomes import describe_outcome
from watz_sdk.client import Client
from watz_sdk.terminal import print_json, print_table, short_time

_DEVICE = "a board's id, four or more digits of it, its name, or its public key in hex"


def configure(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(metavar="ACTION", required=True)
    for name, action, summary in (
        ("list", _list, "list the boards"),
        ("show", _show, "show one board and its apps"),
        ("endorse", _endorse, "trust a board's key, or change its name or group"),
        ("revoke", _revoke, "stop trusting a board's key, for good"),
    ):
        command = actions.add_parser(name, help=summary, description=summary)
        command.set_defaults(action=action)
        if action is not _list:
            command.add_argument("device", metavar="DEVICE", help=_DEVICE)
        if action is _endorse:
            command.add_argument("--name")
            command.add_argument("--group")
        if action in (_list, _show):
            command.add_argument("--json", action="store_true")


def run(args: argparse.Namespace) -> int:
    with Client.from_environment() as client:
        args.action(client, args)
    return 0


def _list(client: Client, args: argparse.Namespace) -> None:
    devices = client.devices()
    if args.json:
        print_json(devices)
        return
    rows = (
        (d["id"], d["name"], d["group"], d["status"], short_time(d["last_seen"])) for d in devices
    )
    print_table(("ID", "NAME", "GROUP", "STATUS", "LAST SEEN"), rows)


def _show(client: Client, args: argparse.Namespace) -> None:
    device = client.device(args.device)
    if args.json:
        print_json(device)
        return
    device["last_seen"] = short_time(device["last_seen"])
    for field in ("id", "name", "group", "status", "last_seen", "public_key"):
        print(f"{field.replace('_', ' '):11}{device[field] or '-'}")
    if apps := device["apps"].items():
        print()
        rows = (
            (name, app["release"][:12], app["phase"], describe_outcome(app)) for name, app in apps
        )
        print_table(("APP", "RELEASE", "PHASE", "DETAIL"), rows)


def _endorse(client: Client, args: argparse.Namespace) -> None:
    print(f"Endorsed {client.endorse(args.device, args.name, args.group)['id']}.")


def _revoke(client: Client, args: argparse.Namespace) -> None:
    print(f"Revoked {client.revoke(args.device)['id']}.")
