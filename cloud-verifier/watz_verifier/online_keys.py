"""The keys that the verifier holds. It never sees the fleet root's private half."""

import contextlib
import ssl
from collections.abc import Iterator
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.kdf.hkdf import HKDF

from watz_sdk.errors import WatzError
from watz_sdk.formats import cbor
from watz_sdk.formats.key_list import KeyList
from watz_sdk.formats.keys import PrivateKey, point_of


class OnlineKeys:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.release = self._private_key("release.key")
        self.verifier = self._private_key("verifier.key")
        self.client_authority_key = self._private_key("client-authority.key")
        with self._using("client-authority.crt") as path:
            self.client_authority = x509.load_pem_x509_certificate(path.read_bytes())
        with self._using("key-encryption.key") as path:
            self._key_encryption = path.read_bytes()
            if len(self._key_encryption) != 32:
                raise ValueError("it is not 32 bytes long")
        with self._using("fleet-root.point") as path:
            root = path.read_bytes()
        with self._using("key-list.cose") as path:
            self.key_list = path.read_bytes()
            self._check_listed(KeyList.verify(self.key_list, root))
        with self._using("server-authority.crt") as path:
            self.server_authority = path.read_text()
            self.gateway_tls = ssl.create_default_context(cadata=self.server_authority)
        with self._using("gateway.crt") as path:
            self.gateway_tls.load_cert_chain(path, path.with_suffix(".key"))
        with self._using("https.crt") as path:
            self.https_tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
            self.https_tls.load_cert_chain(path, path.with_suffix(".key"))

    def storage_key(self, *purpose: str | bytes) -> bytes:
        """A key for one stored object, so its nonces can count from 0 and it can't be moved."""
        derivation = HKDF(hashes.SHA256(), 32, salt=None, info=cbor.encode(purpose))
        return derivation.derive(self._key_encryption)

    def _check_listed(self, listed: KeyList) -> None:
        if (
            point_of(self.release) not in listed.release_keys
            or point_of(self.verifier) not in listed.verifier_keys
        ):
            raise ValueError("it does not list release.key and verifier.key")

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
