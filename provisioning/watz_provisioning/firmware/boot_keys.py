"""The offline keys of the boot chain, and the one that signs a product's other TAs."""

import hashlib
from pathlib import Path

from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from watz_provisioning.certificates import authority_certificate
from watz_provisioning.fleet_keys import FleetKeys
from watz_provisioning.key_store import public_pem
from watz_sdk.private_files import locked, write_private

# By the names of TF-A's cert_create.
CHAIN_KEYS = ("rot", "trusted-world", "non-trusted-world", "soc-fw", "tos-fw", "nt-fw")
TA_KEY = "ta"
_FIT_KEY = "fit"
_KEY_BITS = 2048


class BootKeys:
    def __init__(self, keys: FleetKeys) -> None:
        self._store = keys.store
        self._folder = keys.offline / "boot"
        # Once it is there, a missing key has been lost or taken offline, and is not made anew.
        self._published = keys.online / "ta.pub"

    def create_missing(self) -> None:
        if not self._published.exists():
            with locked(self._folder):
                for name in (*CHAIN_KEYS, TA_KEY):
                    self._store.create_missing(f"boot/{name}", _KEY_BITS)

    def create_for_image_builds(self) -> None:
        """All the keys, with the certificate and the public key that the Yocto layer reads."""
        self.create_missing()
        if not self._published.exists():
            with locked(self._folder):
                self._store.create_missing(f"boot/{_FIT_KEY}", _KEY_BITS)
                certificate = authority_certificate(self._key(_FIT_KEY), "WATZ kernel images")
                write_private(self._folder / f"{_FIT_KEY}.crt", certificate)
                write_private(self._published, public_pem(self._key(TA_KEY).public_key()))

    def file(self, name: str) -> Path:
        return self._store.file(f"boot/{name}")

    def openssl_name(self, name: str) -> str:
        return self._store.openssl_name(f"boot/{name}")

    def openssl_variables(self) -> dict[str, str]:
        return self._store.hsm.engine_variables() if self._store.hsm else {}

    @property
    def root_key_hash(self) -> bytes:
        """What a board's fuses hold."""
        public = self._key("rot").public_key()
        der = public.public_bytes(
            serialization.Encoding.DER, serialization.PublicFormat.SubjectPublicKeyInfo
        )
        return hashlib.sha256(der).digest()

    @property
    def ta_modulus(self) -> bytes:
        return self._key(TA_KEY).public_key().public_numbers().n.to_bytes(_KEY_BITS // 8)

    def _key(self, name: str) -> rsa.RSAPrivateKey:
        return self._store.rsa_key(f"boot/{name}", _KEY_BITS)
