"""`watz console`"""

import argparse
import os

from watz_sdk.cli.actions import run_action
from watz_sdk.client import Client

run = run_action


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "The link signs one browser in, once, with the rights of WATZ_TOKEN."
    parser.set_defaults(
        action=lambda client, _: print(sign_in_link(client, os.environ["WATZ_URL"]))
    )


def sign_in_link(client: Client, url: str) -> str:
    return url.rstrip("/") + str(client.call("POST", "/v1/session/links")["path"])
