"""`watz login`"""

import argparse
import base64
import secrets
import shlex
import sys
import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl, urlsplit

import httpx

from watz_sdk.cli.actions import read_password
from watz_sdk.client import Client, Json
from watz_sdk.errors import WatzError
from watz_sdk.formats.fields import sha256
from watz_sdk.terminal import printable

_PATIENCE_SECONDS = 300


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", nargs="?", help="without it, sign in through OIDC")
    parser.add_argument(
        "--port", type=int, default=0, help="for the browser's return (default: any free one)"
    )
    parser.epilog = 'Use it as: eval "$(watz login)". The token lasts 12 hours.'


def run(args: argparse.Namespace) -> int:
    if not 0 <= args.port < 65536:
        raise WatzError("--port must be from 1 to 65535.")
    with Client.from_environment(signed_in=False) as client:
        if args.name:
            given = {"name": args.name, "password": read_password("Password")}
            made = client.call("POST", "/v1/sign-in", given)
        else:
            made = client.call("POST", "/v1/sign-in/oidc", _authorization(client, args.port))
    print(f"export WATZ_TOKEN={shlex.quote(made['token'])}")
    return 0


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
