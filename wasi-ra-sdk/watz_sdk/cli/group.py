"""`watz group`"""

import argparse

from watz_sdk.cli.actions import Actions, print_listing, run_action
from watz_sdk.client import Client

run = run_action


def configure(parser: argparse.ArgumentParser) -> None:
    actions = Actions(parser)
    actions.add("list", _list, as_json=True)
    actions.add("protect", _protect, "group")
    actions.add("unprotect", _unprotect, "group")


def _list(client: Client, args: argparse.Namespace) -> None:
    """list the groups"""
    groups = client.pages("/v1/groups", "after", key="name")
    print_listing(args, groups, "name", "boards", "protected")


def _protect(client: Client, args: argparse.Namespace) -> None:
    """let a group run only what an operator has approved"""
    client.call("POST", "/v1/groups", {"name": args.group, "protected": True})
    print(f"{args.group} is protected.")


def _unprotect(client: Client, args: argparse.Namespace) -> None:
    """let developers push to a group"""
    client.call("POST", "/v1/groups", {"name": args.group, "protected": False})
    print(f"{args.group} is not protected.")
