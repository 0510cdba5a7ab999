"""Builds test apps, and runs them on an emulated board as root there could."""

import hashlib
import json
import secrets
import subprocess
import tempfile
from functools import cache
from pathlib import Path

from watz_provisioning.emulator.direct_launch import hand_over, sign_launch, sign_release
from watz_sdk.build import build_project
from watz_sdk.formats.keys import new_key, point_of
from watz_sdk.project import embedded_settings

PROGRAMS = Path(__file__).parent / "programs"
TRAPPED, REFUSED, STOPPED = 134, 125, 143

_releases = {}


def unique(prefix):
    return f"{prefix}-{secrets.token_hex(4)}"


def flip(data, index, bit=0):
    changed = bytearray(data)
    changed[index] ^= 1 << bit
    return bytes(changed)


def received(secret):
    """What programs/fetch.c prints when it gets this secret."""
    checksum = 0
    for byte in secret:
        checksum = (checksum * 31 + byte) % 2**32
    return f"received {len(secret)} {checksum}\n"


@cache
def c_app(name, **settings):
    """Build programs/NAME.c. Settings are those of watz.toml, with tuples for lists."""
    with tempfile.TemporaryDirectory() as folder:
        settings = {"name": "test", "sources": [str(PROGRAMS / f"{name}.c")]} | settings
        lines = (f"{key} = {json.dumps(value)}\n" for key, value in settings.items())
        Path(folder, "watz.toml").write_text("".join(lines))
        return build_project(Path(folder)).read_bytes()


def wat_app(text):
    command = ["wat2wasm", "-", "--output=/dev/stdout"]
    return subprocess.run(command, input=text.encode(), stdout=subprocess.PIPE, check=True).stdout


def release_of(keys, wasm, manifest=None):
    manifest = manifest or embedded_settings(wasm).manifest
    key = (keys.folder, hashlib.sha256(wasm).digest(), manifest)
    if key not in _releases:
        _releases[key] = sign_release(keys, wasm, manifest)
    return _releases[key]


def approve(client, wasm, app):
    """Approve a release by pushing it to a board that does not exist."""
    client.push(wasm, app, client.endorse(point_of(new_key()))["id"])


class Bench:
    """A running board, with the keys that it trusts."""

    def __init__(self, board, keys):
        board.wait_until_up()
        self.board, self.keys = board, keys
        self.id, self.public_key = board.identify()

    def documents(self, wasm, *arguments, environment=(), app=None, manifest=None):
        release = release_of(self.keys, wasm, manifest)
        words = [str(word).encode() for word in arguments]
        variables = [variable.encode() for variable in environment]
        return sign_launch(self.keys, release, self.id, words, variables, app)

    def hand_over(self, documents, stdin=b""):
        return self.board.run(*hand_over(self.board, documents), stdin=stdin)

    def run(self, wasm, *arguments, stdin=b"", **options):
        return self.hand_over(self.documents(wasm, *arguments, **options), stdin)

    def install(self, documents):
        """Leave the documents on the board; return a shell command that runs them."""
        folder = f"/tmp/{unique('app')}"
        for name in ("key_list", "launch", "bundle"):
            self.board.put(f"{folder}/{name}", getattr(documents, name))
        return f"watzctl run {folder}/key_list {folder}/launch {folder}/bundle"

    def shell(self, script, stdin=b""):
        return self.board.output_of("sh", "-c", script, stdin=stdin)
