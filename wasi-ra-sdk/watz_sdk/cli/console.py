"""`watz console`"""

import argparse

from watz_sdk.cli.actions import run_action
from watz_sdk.client import Client
from watz_sdk.fleets import chosen_fleet

run = run_action


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "The link signs one browser in, once, with the rights of your token."
    parser.set_defaults(
        action=lambda client, _: print(sign_in_link(client, chosen_fleet(signed_in=False).url))
    )


def sign_in_link(client: Client, url: str) -> str:
    return url.rstrip("/") + str(client.call("POST", "/v1/session/links")["path"])
