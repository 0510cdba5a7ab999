"""Starts an app on a development board with documents signed here, with no verifier between."""

import hashlib
import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

from watz_sdk.code_cache import cached_code
from watz_sdk.formats.bundle import TARGET, release_id, sign_bundle
from watz_sdk.formats.keys import PrivateKey
from watz_sdk.formats.launch import LaunchRecord
from watz_sdk.formats.manifest import Manifest

if TYPE_CHECKING:  # slow to import, and a run on the host has no use for it
    from watz_provisioning.emulator.board import Board

# Opened and then removed, so that nothing is left however the app ends.
_RUN_AND_FORGET = """cd "$0" && exec 3<keys 4<launch 5<bundle && cd / && rm -r "$0" &&
exec watzctl run "$@" /proc/self/fd/3 /proc/self/fd/4 /proc/self/fd/5"""


class Signer(Protocol):
    @property
    def release_key(self) -> PrivateKey: ...
    @property
    def key_list(self) -> bytes: ...


@dataclass(frozen=True)
class Release:
    id: bytes
    bundle: bytes


@dataclass(frozen=True)
class Documents:
    key_list: bytes
    launch: bytes
    bundle: bytes


def sign_release(
    keys: Signer, wasm: bytes, manifest: Manifest, target: str = TARGET, *, quick: bool = False
) -> Release:
    wasm_hash = hashlib.sha256(wasm).digest()
    aot = cached_code(wasm, target, quick=quick)
    bundle = sign_bundle(
        keys.release_key, wasm_hash=wasm_hash, manifest=manifest, aot=aot, target=target
    )
    return Release(release_id(wasm_hash, manifest), bundle)


def sign_launch(
    keys: Signer,
    release: Release,
    device_id: str,
    arguments: Sequence[bytes] = (),
    environment: Sequence[bytes] = (),
    app: str | None = None,
    volume_generation: int = 0,
) -> Documents:
    """Without `app`, the name is a reserved one, to which no secret can be granted."""
    name = app or f"_run-{secrets.token_hex(8)}"
    record = LaunchRecord(
        device_id,
        name,
        1,
        release.id,
        arguments,
        environment,
        volume_generation=volume_generation,
    )
    return Documents(keys.key_list, record.sign(keys.release_key), release.bundle)


def hand_over(board: "Board", documents: Documents, *, terminal: bool = False) -> list[str]:
    """Copy the documents to the board, and return the command that runs them once.

    With `terminal`, the app is told that its output goes to one.
    """
    folder = f"/tmp/run-{secrets.token_hex(8)}"
    board.put(f"{folder}/keys", documents.key_list)
    board.put(f"{folder}/launch", documents.launch)
    board.put(f"{folder}/bundle", documents.bundle)
    return ["sh", "-c", _RUN_AND_FORGET, folder, *(["--terminal"] if terminal else [])]
