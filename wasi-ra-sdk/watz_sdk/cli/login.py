"""`watz login`"""

import argparse
import base64
import dataclasses
import os
import secrets
import shlex
import sys
import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import httpx

from watz_sdk.cli.actions import read_password
from watz_sdk.client import Client, Json
from watz_sdk.errors import WatzError
from watz_sdk.fleets import (
    Fleet,
    default_name,
    keep_fleet,
    kept_fleet,
    kept_fleets,
    kept_names,
    same_url,
)
from watz_sdk.formats.fields import check_name, sha256
from watz_sdk.terminal import printable

_PATIENCE_SECONDS = 300
_FIRST_NAME = "default"


def configure(parser: argparse.ArgumentParser) -> None:
    who = parser.add_mutually_exclusive_group()
    who.add_argument("name", metavar="ACCOUNT", nargs="?", help="without it, sign in through OIDC")
    who.add_argument("--with-token", action="store_true", help="read an API token, and keep that")
    parser.add_argument("--fleet", help="the name to keep it under (default: as last time)")
    parser.add_argument("--url", help="the verifier's (default: the kept one, or WATZ_URL)")
    parser.add_argument("--ca", metavar="FILE", help="its authority, if the system lacks that")
    parser.add_argument(
        "--print", action="store_true", help="keep nothing, and print a line for `eval`"
    )
    parser.add_argument(
        "--port", type=int, default=0, help="for the browser's return (default: any free one)"
    )
    parser.epilog = "A sign-in lasts 12 hours. CI sets WATZ_URL, WATZ_TOKEN and WATZ_CA instead."


def run(args: argparse.Namespace) -> int:
    if not 0 <= args.port < 65536:
        raise WatzError("--port must be from 1 to 65535.")
    name, fleet = _destination(args)
    fleet = dataclasses.replace(fleet, token=_token(fleet, args))
    if args.print:
        print(f"export WATZ_TOKEN={shlex.quote(str(fleet.token))}")
        return 0
    with Client.of(fleet) as client:
        caller = client.call("GET", "/v1/me")["name"]
    path = keep_fleet(name, fleet)
    print(f"Logged in to {name} as {printable(caller)}. The token is in {path}.")
    url = os.environ.get("WATZ_URL") or fleet.url
    if os.environ.get("WATZ_TOKEN") or not same_url(url, fleet.url):
        print("Variables come first. To use it, run: unset WATZ_URL WATZ_TOKEN WATZ_CA")
    return 0


def _destination(args: argparse.Namespace) -> tuple[str, Fleet]:
    """Only --fleet and --url together move a kept name to another verifier."""
    name = args.fleet or os.environ.get("WATZ_FLEET")
    url = args.url or (None if name in kept_names() else os.environ.get("WATZ_URL"))
    if not name and url:
        known = (each for each, fleet in kept_fleets().items() if same_url(url, fleet.url))
        name = next(known, None)
        if not name and _FIRST_NAME in kept_names() and not args.print:
            raise WatzError(f"{url} is a new fleet. Name it with --fleet.")
    name = name or (None if url else default_name()) or _FIRST_NAME
    check_name(name, "fleet name")

    fleet = kept_fleet(name) if name in kept_names() else None
    if url and not (fleet and same_url(url, fleet.url)):
        fleet = Fleet(url)
    if not fleet:
        raise WatzError("Say where the verifier is: watz login --fleet NAME --url https://HOST")
    authority = args.ca or fleet.authority or os.environ.get("WATZ_CA")
    return name, Fleet(fleet.url, None, str(Path(authority).absolute()) if authority else None)


def _token(fleet: Fleet, args: argparse.Namespace) -> str:
    if args.with_token:
        if not (token := read_password("Token").strip()):
            raise WatzError("No token came on standard input. `watz token create` makes one.")
        return token
    with Client.of(fleet) as client:
        if args.name:
            given = {"name": args.name, "password": read_password("Password")}
            made = client.call("POST", "/v1/sign-in", given)
        else:
            made = client.call("POST", "/v1/sign-in/oidc", _authorization(client, args.port))
    return str(made["token"])


def _authorization(client: Client, port: int) -> Json:
    """Send the browser to the provider, and take its return on loopback, as RFC 8252 describes."""
    provider = client.call("GET", "/v1/sign-in/oidc")
    verifier, state = secrets.token_urlsafe(32), secrets.token_urlsafe(16)
    challenge = base64.urlsafe_b64encode(sha256(verifier.encode())).rstrip(b"=").decode()
    answer: dict[str, str] = {}

    class Return(BaseHTTPRequestHandler):
        timeout = 5  # browsers open spare connections, and send nothing on them

        def do_GET(self) -> None:
            query = dict(parse_qsl(urlsplit(self.path).query))
            if query.get("state") != state:
                self.send_error(400)
                return
            answer.update(query)
            self.send_response(200)
            self.send_header("Content-Type", "text/plain")
            self.end_headers()
            self.wfile.write(b"You can go back to the terminal.\n")

        def log_message(self, *_: object) -> None:
            """The request holds the code."""

    with HTTPServer(("127.0.0.1", port), Return) as server:
        redirect_uri = f"http://127.0.0.1:{server.server_port}/"
        query = {"response_type": "code", "redirect_uri": redirect_uri, "state": state}
        query |= {"client_id": provider["client_id"], "scope": provider["scope"]}
        query |= {"code_challenge": challenge, "code_challenge_method": "S256", "nonce": challenge}
        url = httpx.URL(provider["authorization_endpoint"]).copy_merge_params(query)
        print(f"Open this in a browser:\n{url}", file=sys.stderr, flush=True)
        server.timeout, deadline = 1, time.monotonic() + _PATIENCE_SECONDS
        while not answer and time.monotonic() < deadline:
            server.handle_request()
    if "code" not in answer:
        cause = printable(answer.get("error", "no answer in 5 minutes"))
        raise WatzError(f"The provider did not sign you in: {cause}.")
    return {"code": answer["code"], "code_verifier": verifier, "redirect_uri": redirect_uri}
