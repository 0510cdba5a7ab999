"""`watz release`"""

import argparse
from pathlib import Path

from watz_sdk.cli.actions import Actions, positive, print_listing, run_action
from watz_sdk.client import Client
from watz_sdk.errors import WatzError
from watz_sdk.formats.fields import check_name

run = run_action


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "A RELEASE is an id, or the start of one that `list` shows."
    actions = Actions(parser)
    actions.add("list", _list, "app", as_json=True)
    actions.add("upload", _upload, "file")
    actions.add("approve", _approve, "app", "release")
    actions.add("retire", _retire, "app", "release")
    actions.add("minimum", _minimum, "app").add_argument(
        "version", metavar="VERSION", type=positive, nargs="?", help="it can never be lowered"
    )


def _list(client: Client, args: argparse.Namespace) -> None:
    """list the releases of an app"""
    releases = client.releases(args.app)
    shown = releases if args.json else [r | {"release": r["id"][:12]} for r in releases]
    columns = ("version", "release", "wasm_hash", "vetted", "withdrawn")
    print_listing(args, shown, *columns, "approved_at", "retired_at")


def _upload(client: Client, args: argparse.Namespace) -> None:
    """compile a module without pushing it, and print its id for an operator to approve"""
    print(client.send("POST", "/v1/releases", Path(args.file))["id"])


def _approve(client: Client, args: argparse.Namespace) -> None:
    """let a release run in protected groups, and receive the app's secrets"""
    client.approve_release(args.app, release := whole_id(client, args.app, args.release))
    print(f"Approved {release[:12]} for {args.app}.")


def _retire(client: Client, args: argparse.Namespace) -> None:
    """stop a release, and deny it the app's secrets"""
    client.retire_release(args.app, release := whole_id(client, args.app, args.release))
    print(f"Retired {release[:12]} of {args.app}.")


def _minimum(client: Client, args: argparse.Namespace) -> None:
    """show an app's minimum version, or raise it: boards then refuse earlier releases for good"""
    check_name(args.app, "app name")
    path = f"/v1/apps/{args.app}/minimum-version"
    if args.version:
        client.call("PUT", path, {"version": args.version})
    print(f"The minimum version of {args.app} is {client.call('GET', path)['version']}.")


def whole_id(client: Client, app: str, start: str) -> str:
    start = start.lower()
    if len(start) == 64:
        return start
    found = [str(r["id"]) for r in client.releases(app) if start and r["id"].startswith(start)]
    if len(found) != 1:
        raise WatzError(f"{len(found)} releases match {start!r}. See `watz release list {app}`.")
    return found[0]
