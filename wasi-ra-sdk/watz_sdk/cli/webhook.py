"""`watz webhook`"""

import argparse

from watz_sdk.cli.actions import Actions, positive, print_listing, run_action
from watz_sdk.client import Client

run = run_action


def configure(parser: argparse.ArgumentParser) -> None:
    actions = Actions(parser)
    actions.add("list", _list, as_json=True)
    adding = actions.add("add", _add, "url")
    adding.add_argument("--event", action="append", help="repeatable (default: all)")
    actions.add("remove", _remove).add_argument("id", metavar="ID", type=positive)
    deliveries = actions.add("deliveries", _deliveries, as_json=True)
    deliveries.add_argument("id", metavar="ID", type=positive)
    deliveries.add_argument("--last", metavar="N", type=positive, help="only the latest N")
    actions.add("allow", _allow).add_argument("networks", metavar="NETWORK", nargs="*")
    actions.add("allowed", _allowed, as_json=True)


def _list(client: Client, args: argparse.Namespace) -> None:
    """list the webhooks"""
    print_listing(args, client.call("GET", "/v1/webhooks"), "id", "url", "events")


def _add(client: Client, args: argparse.Namespace) -> None:
    """add a webhook, and print the secret that signs its calls, this once"""
    body = {"url": args.url} | ({"events": args.event} if args.event else {})
    made = client.call("POST", "/v1/webhooks", body)
    print(f"Webhook {made['id']} has the secret {made['secret']}")


def _remove(client: Client, args: argparse.Namespace) -> None:
    """remove a webhook, and what is still to be sent to it"""
    client.call("DELETE", f"/v1/webhooks/{args.id}")
    print(f"Removed webhook {args.id}.")


def _deliveries(client: Client, args: argparse.Namespace) -> None:
    """list what was sent to a webhook, and why it failed"""
    entries = client.latest(f"/v1/webhooks/{args.id}/deliveries", args.last)
    print_listing(args, entries, "created_at", "event", "attempts", "delivered_at", "last_error")


def _allow(client: Client, args: argparse.Namespace) -> None:
    """replace the list of private networks that webhooks may call"""
    networks = client.call("PUT", "/v1/webhook-networks", {"networks": args.networks})["networks"]
    print(f"Webhooks may call {', '.join(['public addresses', *networks])}.")


def _allowed(client: Client, args: argparse.Namespace) -> None:
    """list the private networks that webhooks may call"""
    networks = client.call("GET", "/v1/webhook-networks")["networks"]
    print_listing(args, ({"network": network} for network in networks), "network")
