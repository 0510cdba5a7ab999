"""`watz device`"""

import argparse
import sys
from pathlib import Path

from watz_sdk.cli.actions import Actions, cell, input_file, print_listing, run_action
from watz_sdk.cli.outcomes import describe_outcome
from watz_sdk.client import Client, Json
from watz_sdk.terminal import print_json, print_table, printable

run = run_action

_STATUSES = ("pending", "online", "offline", "stale", "refused", "revoked", "decommissioned")
_ORDERS = ("name", "group", "status", "last_seen", "attested_at")
_SHOWN = ("id", "name", "group", "labels", "status", "refusal", "last_seen", "attested_at")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "A DEVICE is an id, the start of one, a name, or a public key in hex."
    actions = Actions(parser)
    listing = actions.add("list", _list, as_json=True)
    _add_filters(listing)
    listing.add_argument("--sort", choices=_ORDERS, help="list only the first 1000 in this order")
    listing.add_argument("--descending", action="store_true", help="of --sort")
    _add_filters(actions.add("count", _count, as_json=True))
    actions.add("show", _show, "device", as_json=True)
    endorse, change = actions.add("endorse", _endorse, "device"), actions.add("set", _set, "device")
    for command in (endorse, change):
        command.add_argument("--name")
        command.add_argument("--group")
    change.add_argument("--label", metavar="KEY=VALUE", action="append", default=[])
    actions.add("attest", _attest, "device")
    actions.add("revoke", _revoke, "device")
    actions.add("decommission", _decommission, "device")
    importing = actions.add("import", _import, "file", as_json=True)
    importing.add_argument("--dry-run", action="store_true", help="check it, and change nothing")
    exporting = actions.add("export", _export, as_json=True)
    exporting.add_argument("file", metavar="FILE", nargs="?", help="(default: standard output)")
    _add_filters(exporting)


def _add_filters(command: argparse.ArgumentParser) -> None:
    command.add_argument("--search", metavar="TEXT", help="part of a name, or the start of an id")
    command.add_argument("--status", choices=_STATUSES)
    command.add_argument("--group")
    command.add_argument("--label", metavar="KEY=VALUE", action="append")


def _filters(args: argparse.Namespace) -> Json:
    return {name: getattr(args, name) for name in ("search", "status", "group", "label")}


def _list(client: Client, args: argparse.Namespace) -> None:
    """list the boards"""
    if args.sort:
        order = {"order": args.sort, "descending": args.descending, "limit": 1000}
        devices = client.call("GET", "/v1/sorted-devices", **order, **_filters(args))
    else:
        devices = client.devices(**_filters(args))
    print_listing(args, devices, "id", "name", "group", "status", "last_seen")


def _count(client: Client, args: argparse.Namespace) -> None:
    """count the boards of each status"""
    count = client.call("GET", "/v1/device-count", **_filters(args))
    if args.json:
        print_json(count)
    else:
        heading = "BOARDS" if count["exact"] else "BOARDS (ESTIMATE)"
        print_table(("STATUS", heading), [*count["statuses"].items(), ("total", count["total"])])


def _show(client: Client, args: argparse.Namespace) -> None:
    """show one board and its apps"""
    device = client.device(args.device)
    if args.json:
        print_json(device)
        return
    for field in (*_SHOWN, "public_key"):
        print(f"{field.replace('_', ' '):13}{printable(str(cell(device, field) or '-'))}")
    if apps := device["apps"].items():
        print()
        rows = (
            (name, app["release"][:12], app["phase"], describe_outcome(app)) for name, app in apps
        )
        print_table(("APP", "RELEASE", "PHASE", "DETAIL"), rows)


def _endorse(client: Client, args: argparse.Namespace) -> None:
    """trust a board's key"""
    print(f"Endorsed {client.endorse(args.device, args.name, args.group)['id']}.")


def _set(client: Client, args: argparse.Namespace) -> None:
    """change a board's name, group or labels; an empty value removes one"""
    given = {"name": args.name, "group": args.group}
    body: Json = {field: value or None for field, value in given.items() if value is not None}
    pairs = (label.partition("=") for label in args.label)
    body["labels"] = {key: value or None for key, _, value in pairs}
    print(f"Changed {client.call('PATCH', client.device_path(args.device), body)['id']}.")


def _attest(client: Client, args: argparse.Namespace) -> None:
    """ask a board to attest now, or when it next connects"""
    device = client.call("POST", f"{client.device_path(args.device)}/attest")
    print(f"Asked {device['id']} to attest. `watz attestation list` will have the verdict.")


def _revoke(client: Client, args: argparse.Namespace) -> None:
    """stop trusting a board's key, for good"""
    print(f"Revoked {client.revoke(args.device)['id']}.")


def _decommission(client: Client, args: argparse.Namespace) -> None:
    """take a board out of service, and remove its apps and their logs"""
    device = client.call("POST", f"{client.device_path(args.device)}/decommission")
    print(f"Decommissioned {device['id']}.")


def _import(client: Client, args: argparse.Namespace) -> None:
    """endorse the boards of a CSV file with the columns public_key, name and group"""
    outcome = client.send("POST", "/v1/device-file", input_file(args.file), dry_run=args.dry_run)
    if args.json:
        print_json(outcome)
        return
    counts = (f"{outcome[kind]} {kind}" for kind in ("endorsed", "updated", "unchanged"))
    print(f"{'Dry run, so nothing was changed' if args.dry_run else 'Done'}: {', '.join(counts)}.")
    if outcome["skipped"]:
        print(f"Skipped {outcome['skipped']} whose status is pending, revoked or decommissioned.")
    if outcome["ignored_columns"]:
        print(f"Columns that were not used: {printable(', '.join(outcome['ignored_columns']))}.")


def _export(client: Client, args: argparse.Namespace) -> None:
    """write the boards as CSV"""
    if args.json:
        print_json(client.devices(**_filters(args)))
    elif args.file in (None, "-"):
        client.receive("/v1/device-file", sys.stdout.buffer, **_filters(args))
    else:
        with Path(args.file).open("wb") as file:
            client.receive("/v1/device-file", file, **_filters(args))
