"""`watz token`"""

import argparse
import sys

from watz_sdk.cli.actions import Actions, add_rights, positive, print_listing, run_action
from watz_sdk.client import Client
from watz_sdk.terminal import short_time

run = run_action


def configure(parser: argparse.ArgumentParser) -> None:
    actions = Actions(parser)
    actions.add("list", _list, as_json=True)
    creating = actions.add("create", _create, "name")
    add_rights(creating)
    creating.add_argument("--days", type=positive, default=90, help="up to 366 (default: 90)")
    actions.add("revoke", _revoke).add_argument("id", metavar="ID", type=positive)


def _list(client: Client, args: argparse.Namespace) -> None:
    """list the API tokens"""
    tokens = client.pages("/v1/tokens", "after")
    print_listing(args, tokens, "id", "name", "role", "apps", "expires_at", "revoked_at")


def _create(client: Client, args: argparse.Namespace) -> None:
    """print a new token, this once"""
    body = {"name": args.name, "role": args.role, "apps": args.app, "days": args.days}
    made = client.call("POST", "/v1/tokens", body)
    print(made["token"])
    print(f"Token {made['id']} lasts until {short_time(made['expires_at'])}.", file=sys.stderr)


def _revoke(client: Client, args: argparse.Namespace) -> None:
    """end a token at once"""
    client.call("DELETE", f"/v1/tokens/{args.id}")
    print(f"Revoked token {args.id}.")
