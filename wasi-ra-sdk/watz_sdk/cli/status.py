"""`watz status`"""

import argparse
import sys

from watz_sdk.cli.actions import Actions, run_action
from watz_sdk.client import Client
from watz_sdk.terminal import print_json

run = run_action


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "With no action, it fails unless the verifier is ready."
    actions = Actions(parser, default=_ready)
    parser.set_defaults(signed_in=False)
    for name, action in (("keys", _keys), ("metrics", _metrics), ("openapi", _openapi)):
        actions.add(name, action).set_defaults(signed_in=True)


def _ready(client: Client, args: argparse.Namespace) -> None:
    client.call("GET", "/health")
    client.call("GET", "/ready")
    print("The verifier is ready.")


def _keys(client: Client, args: argparse.Namespace) -> None:
    """show how far a rotation of keys has come"""
    print_json(client.call("GET", "/v1/keys"))


def _metrics(client: Client, args: argparse.Namespace) -> None:
    """print one replica's metrics"""
    client.receive("/metrics", sys.stdout.buffer)


def _openapi(client: Client, args: argparse.Namespace) -> None:
    """print the API's description"""
    print_json(client.call("GET", "/openapi.json"))
