"""`watz status`"""

import argparse
import sys

from watz_sdk.cli.actions import Actions, print_listing, run_action
from watz_sdk.client import Client
from watz_sdk.terminal import print_json

run = run_action


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "With no action, it fails unless the verifier is ready."
    actions = Actions(parser, default=_ready)
    parser.set_defaults(signed_in=False)
    for name, action in (("keys", _keys), ("metrics", _metrics), ("openapi", _openapi)):
        actions.add(name, action).set_defaults(signed_in=True)
    actions.add("apps", _apps, as_json=True).set_defaults(signed_in=True)
    census = actions.add("census", _census)
    census.add_argument("--exact", action="store_true", help="read every board, not a sample")
    census.set_defaults(signed_in=True)


def _ready(client: Client, args: argparse.Namespace) -> None:
    client.call("GET", "/health")
    client.call("GET", "/ready")
    print("The verifier is ready.")


def _apps(client: Client, args: argparse.Namespace) -> None:
    """list the apps"""
    apps = client.pages("/v1/apps", "after", key="name")
    print_listing(args, apps, "name", "releases", "awaiting_approval", "secrets", "changed_at")


def _census(client: Client, args: argparse.Namespace) -> None:
    """count the boards that run each release and each firmware"""
    print_json(client.call("GET", "/v1/census", exact=args.exact))


def _keys(client: Client, args: argparse.Namespace) -> None:
    """show how far a rotation of keys has come"""
    print_json(client.call("GET", "/v1/keys"))


def _metrics(client: Client, args: argparse.Namespace) -> None:
    """print one replica's metrics"""
    client.receive("/metrics", sys.stdout.buffer)


def _openapi(client: Client, args: argparse.Namespace) -> None:
    """print the API's description"""
    print_json(client.call("GET", "/openapi.json"))
