"""`watz reader`"""

import argparse
import os
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization

from watz_sdk.client import Client, Json
from watz_sdk.errors import WatzError
from watz_sdk.formats.keys import new_key
from watz_sdk.terminal import print_json, print_table, printable, short_time


def configure(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(metavar="ACTION", dest="action", required=True)
    add = actions.add_parser("add", help="make a key and a certificate for the broker")
    listing = actions.add_parser("list", help="list an app's readers")
    remove = actions.add_parser("remove", help="send a reader nothing more")
    for action in (add, listing, remove):
        action.add_argument("app", metavar="APP")
    add.add_argument("folder", metavar="DIR", type=Path, help="a new folder, for the three files")
    listing.add_argument("--json", action="store_true")
    remove.add_argument("reader", metavar="READER")


def run(args: argparse.Namespace) -> int:
    with Client.from_environment() as client:
        if args.action == "add":
            _add(client, args.app, args.folder)
        elif args.action == "remove":
            client.remove_reader(args.app, args.reader)
        elif args.json:
            print_json(client.readers(args.app))
        else:
            rows = [
                (r["id"], r["topic"], short_time(r["created_at"])) for r in client.readers(args.app)
            ]
            print_table(("ID", "TOPIC", "ADDED"), rows)
    return 0


def _add(client: Client, app: str, folder: Path) -> None:
    reader = write_reader(client, app, folder)
    print(f"Wrote reader.key, reader.crt and broker.crt in {folder}.")
    print(
        printable(
            f"Subscribe to {reader['topic']} at {reader['broker_host']}:{reader['broker_port']}."
        )
    )


def write_reader(client: Client, app: str, folder: Path) -> Json:
    if folder.exists() and any(folder.iterdir()):
        raise WatzError(f"{folder} is not empty, and no key is overwritten. Name a new folder.")
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    key = new_key()
    request = x509.CertificateSigningRequestBuilder(x509.Name([])).sign(key, hashes.SHA256())
    reader = client.add_reader(app, request.public_bytes(serialization.Encoding.DER))

    pem = key.private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    with os.fdopen(os.open(folder / "reader.key", os.O_WRONLY | os.O_CREAT, 0o600), "wb") as file:
        file.write(pem)
    (folder / "reader.crt").write_text(reader["certificate"])
    (folder / "broker.crt").write_text(reader["broker_authorities"])
    return reader
