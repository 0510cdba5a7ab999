"""`watz attestation`"""

import argparse
import base64
import json
from pathlib import Path

from watz_sdk.cli.actions import Actions, positive, print_listing, run_action
from watz_sdk.client import Client, Json
from watz_sdk.errors import WatzError
from watz_sdk.formats.evidence import SIZE_LIMIT
from watz_sdk.terminal import print_json

run = run_action


def configure(parser: argparse.ArgumentParser) -> None:
    actions = Actions(parser)
    listing = actions.add("list", _list, as_json=True)
    listing.add_argument("--device", metavar="ID")
    listing.add_argument("--app", metavar="NAME")
    listing.add_argument("--refused", action="store_true", help="only refusals")
    listing.add_argument("--last", metavar="N", type=positive, help="only the latest N")
    counting = actions.add("count", _count, as_json=True)
    counting.add_argument("--hours", metavar="N", type=positive, default=24, help="(default: 24)")
    actions.add("challenge", _challenge)
    actions.add("verify", _verify, "nonce", "file")
    actions.add("keys", _keys).set_defaults(signed_in=False)


def _list(client: Client, args: argparse.Namespace) -> None:
    """list attestations, oldest first"""
    entries = client.attestations(args.device, args.app, args.last, refused=args.refused)
    shown = entries if args.json else [entry | {"finding": _finding(entry)} for entry in entries]
    print_listing(args, shown, "time", "device", "purpose", "app", "verdict", "finding")


def _count(client: Client, args: argparse.Namespace) -> None:
    """count attestations and refusals by the hour"""
    hours = client.call("GET", "/v1/attestation-counts", hours=args.hours)
    print_listing(args, hours, "time", "accepted", "refused", "refusals")


def _challenge(client: Client, args: argparse.Namespace) -> None:
    """print a nonce for an app to quote"""
    print(client.call("POST", "/v1/challenges")["nonce"])


def _verify(client: Client, args: argparse.Namespace) -> None:
    """appraise an app's quote, and print the result's token"""
    with Path(args.file).open("rb") as file:
        evidence = base64.b64encode(file.read(SIZE_LIMIT + 1)).decode()
    result = client.call("POST", "/v1/verify", {"nonce": args.nonce, "evidence": evidence})
    print(result["token"])
    if result["verdict"] != "ok":
        raise WatzError(f"The verdict is {result['verdict']}. See `watz attestation list`.")


def _keys(client: Client, args: argparse.Namespace) -> None:
    """print the keys that sign results, as a JWKS"""
    print_json(client.call("GET", "/.well-known/jwks.json"))


def _finding(entry: Json) -> str | None:
    expected, observed = json.dumps(entry["expected"]), json.dumps(entry["observed"])
    return f"{entry['claim']}: expected {expected}, observed {observed}" if entry["claim"] else None
