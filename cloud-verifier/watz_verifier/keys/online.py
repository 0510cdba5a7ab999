"""Reads the folder of online keys. The verifier never sees the fleet root's private half."""

import contextlib
import ssl
from collections.abc import Iterator
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import serialization

from watz_sdk.errors import WatzError
from watz_sdk.formats.fields import sha256
from watz_sdk.formats.key_folder import fingerprint
from watz_sdk.formats.key_list import KeyList
from watz_sdk.formats.keys import PrivateKey, point_of
from watz_verifier.keys.wrapping import KeyRing


class OnlineKeys:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        with self._using(""):
            self.fingerprint = fingerprint(folder)  # first, so that a change meanwhile is seen
        self.release = self._private_key("release.key")
        self.verifier = self._private_key("verifier.key")
        self.publish = [self._private_key("publish.key")]
        if (folder / "publish.old.key").exists():
            self.publish.append(self._private_key("publish.old.key"))
        self.ring = KeyRing(
            self._key_encryption(""), *map(self._other_key_encryption, (".next", ".old"))
        )
        with self._using("fleet-root.point") as path:
            root = path.read_bytes()
        with self._using("key-list.cose") as path:
            self.key_list = path.read_bytes()
            self.listed = KeyList.verify(self.key_list, root)
            self._check_listed()
        self._read_client_authority()
        self._read_tls_files()

    def serve_with(self, tls: ssl.SSLContext) -> None:
        """Have a listener's context present this certificate to new connections."""
        with self._using("https.crt") as path:
            tls.load_cert_chain(path, path.with_suffix(".key"))
        self.https_tls = tls

    def _read_client_authority(self) -> None:
        self.client_authority_key = self._private_key("client-authority.key")
        with self._using("client-authority.crt") as path:
            self.client_authority = x509.load_pem_x509_certificate(path.read_bytes())
            if self.client_authority.public_key() != self.client_authority_key.public_key():
                raise ValueError("it is not for client-authority.key")
        with self._using("client-authority.chain") as path:
            self.client_chain = path.read_text() if path.exists() else ""

    def _read_tls_files(self) -> None:
        with self._using("server-authorities.crt") as path:
            self.broker_authorities = path.read_text()
            self.gateway_tls = ssl.create_default_context(cadata=self.broker_authorities)
        with self._using("gateway.crt") as path:
            self.gateway_tls.load_cert_chain(path, path.with_suffix(".key"))
            # Mosquitto lets any client join a shared subscription whose name it knows.
            self.share = sha256(b"WATZ1 share" + path.with_suffix(".key").read_bytes()).hex()[:32]
        self.serve_with(ssl.create_default_context(ssl.Purpose.CLIENT_AUTH))

    def _check_listed(self) -> None:
        first = (
            self.listed.release_keys[0],
            self.listed.verifier_keys[0],
            self.listed.publish_keys[0],
        )
        if first != tuple(map(point_of, (self.release, self.verifier, self.publish[0]))):
            raise ValueError("it does not list release.key, verifier.key and publish.key first")

    def _key_encryption(self, age: str) -> bytes:
        with self._using(f"key-encryption{age}.key") as path:
            if len(key := path.read_bytes()) != 32:
                raise ValueError("it is not 32 bytes long")
            return key

    def _other_key_encryption(self, age: str) -> bytes | None:
        exists = (self._folder / f"key-encryption{age}.key").exists()
        return self._key_encryption(age) if exists else None

    def _private_key(self, name: str) -> PrivateKey:
        with self._using(name) as path:
            key = serialization.load_pem_private_key(path.read_bytes(), password=None)
            if not isinstance(key, PrivateKey):
                raise ValueError("it is not a P-256 key")
            return key

    @contextlib.contextmanager
    def _using(self, name: str) -> Iterator[Path]:
        try:
            yield self._folder / name
        except (OSError, ValueError, TypeError, WatzError) as error:
            cause = getattr(error, "strerror", None) or error
            raise WatzError(
                f"Could not use {self._folder / name}: {cause}. "
                "Set WATZ_KEYS to the fleet's folder of online keys."
            ) from None
