"""Compiled code under a signed header."""

import os
from collections.abc import Iterable
from dataclasses import dataclass

from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from watz_sdk.codes import Code
from watz_sdk.formats import cbor
from watz_sdk.formats.fields import KIB, MIB, check_digests, sha256, within_limit
from watz_sdk.formats.keys import PrivateKey
from watz_sdk.formats.manifest import Manifest
from watz_sdk.formats.refusal import Refusal
from watz_sdk.formats.signed import sign_document, verify_document

TARGET = "aarch64-wamr2.4.3-1"
CONTENT_TYPE = "application/watz-bundle"
HEADER_LIMIT = 8 * KIB
BUNDLE_LIMIT = 256 * MIB
CODE_KEY_SIZE = 16
_NONCE_SIZE = 12


@dataclass(frozen=True)
class Bundle:
    manifest: Manifest
    wasm_hash: bytes
    aot_hash: bytes
    aot: bytes  # from `encrypt_code`, if the manifest says that it is confidential

    @property
    def release(self) -> bytes:
        return release_id(self.wasm_hash, self.manifest)


def release_id(wasm_hash: bytes, manifest: Manifest) -> bytes:
    check_digests(wasm_hash)
    return sha256(wasm_hash + manifest.encode())


def encrypt_code(code_key: bytes, aot: bytes) -> bytes:
    """The nonce is random, as one key serves each compilation of a release."""
    nonce = os.urandom(_NONCE_SIZE)
    return nonce + AESGCM(code_key).encrypt(nonce, aot, None)


def sign_bundle(
    key: PrivateKey, *, wasm_hash: bytes, manifest: Manifest, aot: bytes, target: str = TARGET
) -> bytes:
    check_digests(wasm_hash)
    payload = cbor.message(target, manifest.encode(), wasm_hash, sha256(aot))
    header = sign_document(key, CONTENT_TYPE, payload)
    within_limit(header, HEADER_LIMIT, "The bundle's header")
    return within_limit(cbor.message(header, aot), BUNDLE_LIMIT, "The bundle")


def verify_bundle(data: bytes, release_keys: Iterable[bytes], target: str = TARGET) -> Bundle:
    file = cbor.Reader.message(within_limit(data, BUNDLE_LIMIT, "The bundle"), 2)
    header, aot = file.blob(), file.blob()
    file.end()

    within_limit(header, HEADER_LIMIT, "The bundle's header")
    reader = cbor.Reader.message(verify_document(header, CONTENT_TYPE, release_keys), 4)
    found_target = reader.text()
    bundle = Bundle(Manifest.decode(reader.blob()), reader.blob(32), reader.blob(32), aot)
    reader.end()
    if found_target != target:
        raise Refusal(Code.WRONG_TARGET, f"The bundle is for {found_target!r}, not {target!r}.")
    if sha256(aot) != bundle.aot_hash:
        raise Refusal(Code.CODE_ALTERED)
    return bundle
