"""`watz app`"""

import argparse

from watz_sdk.cli.actions import Actions, print_listing, run_action
from watz_sdk.cli.rollout_options import add_rollout_options, add_settings, settings_of, start
from watz_sdk.client import Client
from watz_sdk.errors import WatzError

TAKES_APP_ARGUMENTS = True


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Each change is a rollout, and applies to whichever release a board runs."
    actions = Actions(parser)
    actions.add("list", _list, "device", as_json=True)
    for name, action in (("stop", _stop), ("restart", _restart), ("remove", _remove)):
        add_rollout_options(actions.add(name, action, "app"))
    setting = actions.add("set", _set, "app")
    add_rollout_options(setting)
    add_settings(setting)
    setting.add_argument("--no-arguments", action="store_true", help="take all arguments away")


def run(args: argparse.Namespace) -> int:
    if args.app_arguments and (args.action is not _set or args.no_arguments):
        raise WatzError("Words after `--` are for `watz app set`, and without --no-arguments.")
    return run_action(args)


def _list(client: Client, args: argparse.Namespace) -> None:
    """list what a board is told to run"""
    launches = client.call("GET", f"{client.device_path(args.device)}/apps")
    print_listing(args, launches, "app", "version", "release", "run", "secrets", "rollout")


def _stop(client: Client, args: argparse.Namespace) -> None:
    """stop an app, and keep it on its boards"""
    start(client, args, action="stop")


def _restart(client: Client, args: argparse.Namespace) -> None:
    """start an app anew, whether it runs or is stopped"""
    start(client, args, action="restart")


def _remove(client: Client, args: argparse.Namespace) -> None:
    """take an app off boards"""
    start(client, args, action="remove")


def _set(client: Client, args: argparse.Namespace) -> None:
    """give an app other variables, secret versions or arguments (the words after `--`)"""
    start(client, args, **settings_of(args) | ({"arguments": []} if args.no_arguments else {}))
