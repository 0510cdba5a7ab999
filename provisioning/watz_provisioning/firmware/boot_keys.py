"""The offline keys of the boot chain, and the one that signs a product's other TAs."""

import hashlib
from pathlib import Path

from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from watz_sdk.errors import WatzError
from watz_sdk.private_files import locked, write_private

# By the names of TF-A's cert_create.
CHAIN_KEYS = ("rot", "trusted-world", "non-trusted-world", "soc-fw", "tos-fw", "nt-fw")
TA_KEY = "ta"
_KEY_BITS = 2048


class BootKeys:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def create_missing(self) -> None:
        with locked(self._folder):
            for name in (*CHAIN_KEYS, TA_KEY):
                if not self.file(name).exists():
                    pem = rsa.generate_private_key(65537, _KEY_BITS).private_bytes(
                        serialization.Encoding.PEM,
                        serialization.PrivateFormat.PKCS8,
                        serialization.NoEncryption(),
                    )
                    write_private(self.file(name), pem)

    def file(self, name: str) -> Path:
        return self._folder / f"{name}.key"

    @property
    def root_key_hash(self) -> bytes:
        """What a board's fuses hold."""
        der = self._public_key("rot").public_bytes(
            serialization.Encoding.DER, serialization.PublicFormat.SubjectPublicKeyInfo
        )
        return hashlib.sha256(der).digest()

    @property
    def ta_modulus(self) -> bytes:
        return self._public_key(TA_KEY).public_numbers().n.to_bytes(_KEY_BITS // 8)

    def _public_key(self, name: str) -> rsa.RSAPublicKey:
        try:
            key = serialization.load_pem_private_key(self.file(name).read_bytes(), password=None)
        except (ValueError, TypeError):
            key = None
        if not isinstance(key, rsa.RSAPrivateKey) or key.key_size != _KEY_BITS:
            raise WatzError(f"{self.file(name)} is not an RSA-2048 key. Restore it from a backup.")
        return key.public_key()
