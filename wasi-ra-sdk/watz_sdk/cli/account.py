"""`watz account`"""

import argparse
import os
from urllib.parse import quote

from watz_sdk.cli.actions import Actions, add_rights, print_listing, read_password, run_action
from watz_sdk.client import Client
from watz_sdk.terminal import print_json

run = run_action


def configure(parser: argparse.ArgumentParser) -> None:
    actions = Actions(parser)
    actions.add("list", _list, as_json=True)
    setting = actions.add("set", _set, "name")
    add_rights(setting)
    setting.add_argument("--password", action="store_true", help="ask for a new one")
    setting.add_argument("--oidc", metavar="EMAIL|sub:SUBJECT", help="empty removes it")
    actions.add("delete", _delete, "name")
    actions.add("me", _me)
    actions.add("password", _password)
    actions.add("sign-out", _sign_out)


def _list(client: Client, args: argparse.Namespace) -> None:
    """list the accounts"""
    accounts = client.pages("/v1/accounts", "after", key="name")
    print_listing(args, accounts, "name", "role", "apps", "has_password", "oidc")


def _set(client: Client, args: argparse.Namespace) -> None:
    """make or change an account"""
    body = {"role": args.role, "apps": args.app}
    if args.password:
        body["password"] = read_password("New password", twice=True)
    if args.oidc is not None:
        body["oidc"] = args.oidc or None
    account = client.call("PUT", _path(args), body)
    print(f"{account['name']} has the role {account['role']}.")


def _delete(client: Client, args: argparse.Namespace) -> None:
    """remove an account, and end its sign-ins"""
    client.call("DELETE", _path(args))
    print(f"Removed {args.name}.")


def _me(client: Client, args: argparse.Namespace) -> None:
    """show whose WATZ_TOKEN is, and what it may do"""
    print_json(client.call("GET", "/v1/me"))


def _password(client: Client, args: argparse.Namespace) -> None:
    """change your own password"""
    old, new = read_password("Old password"), read_password("New password", twice=True)
    client.call("PUT", "/v1/me/password", {"old": old, "new": new})
    print("Your password is changed, and your other sign-ins have ended.")


def _sign_out(client: Client, args: argparse.Namespace) -> None:
    """end the token in WATZ_TOKEN"""
    client.call("POST", "/v1/sign-out")
    print("WATZ_TOKEN no longer works.")


def _path(args: argparse.Namespace) -> str:
    return f"/v1/accounts/{quote(os.fsencode(args.name), safe='').replace('.', '%2E')}"
