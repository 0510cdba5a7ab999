"""The keys that a fleet may keep in an HSM, by their path in `offline/`, such as `boot/rot`.

A key is the file NAME.key. If the folder has hsm.json, it is in that token instead, and NAME.pub
is its public half.
"""

import dataclasses
import json
import secrets
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa
from cryptography.hazmat.primitives.asymmetric.types import PrivateKeyTypes, PublicKeyTypes

from watz_sdk.errors import WatzError
from watz_sdk.formats.keys import PrivateKey, new_key
from watz_sdk.private_files import write_private

if TYPE_CHECKING:
    from watz_provisioning.hsm import Hsm


class KeyStore:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._settings = folder / "hsm.json"

    @cached_property
    def hsm(self) -> "Hsm | None":
        if not self._settings.exists():
            return None
        from watz_provisioning.hsm import Hsm  # slow to import, and rarely needed

        try:
            return Hsm(**json.loads(self._settings.read_bytes()))
        except (ValueError, TypeError):
            raise WatzError(f"{self._settings} is damaged. Restore it from a backup.") from None

    def choose_hsm(self, module: Path, token: str) -> None:
        from watz_provisioning.hsm import Hsm

        hsm = Hsm(str(module.absolute()), token, f"watz-{secrets.token_hex(4)}/")
        hsm.check()
        write_private(self._settings, json.dumps(dataclasses.asdict(hsm), indent=2).encode())
        self.hsm = hsm

    def file(self, name: str) -> Path:
        return self.folder / f"{name}.{'pub' if self.hsm else 'key'}"

    def create_missing(self, name: str, rsa_bits: int | None = None) -> None:
        """An RSA key of that size, or else a P-256 key."""
        if self.hsm is None:
            create_key_file(self.file(name), rsa_bits)
        elif not self.file(name).exists():
            self.file(name).parent.mkdir(mode=0o700, exist_ok=True)
            write_private(self.file(name), public_pem(self.hsm.create_missing(name, rsa_bits)))

    def curve_key(self, name: str) -> PrivateKey:
        key = self._key(name)
        if not isinstance(key, PrivateKey):
            raise _damaged(self.file(name), "a P-256 key")
        return key

    def rsa_key(self, name: str, bits: int) -> rsa.RSAPrivateKey:
        key = self._key(name)
        if not isinstance(key, rsa.RSAPrivateKey) or key.public_key().key_size != bits:
            raise _damaged(self.file(name), f"an RSA-{bits} key")
        return key

    def openssl_name(self, name: str) -> str:
        return self.hsm.uri(name) if self.hsm else str(self.file(name))

    def _key(self, name: str) -> PrivateKeyTypes:
        if self.hsm is None:
            return load_key_file(self.file(name))
        try:
            public = serialization.load_pem_public_key(read_key_file(self.file(name)))
        except ValueError:
            raise _damaged(self.file(name), "a public key") from None
        return self.hsm.signer(name, public)


def create_key_file(path: Path, rsa_bits: int | None = None) -> None:
    if not path.exists():
        key = rsa.generate_private_key(65537, rsa_bits) if rsa_bits else new_key()
        path.parent.mkdir(mode=0o700, exist_ok=True)
        write_private(path, private_pem(key))


def load_key_file(path: Path) -> PrivateKeyTypes:
    try:
        return serialization.load_pem_private_key(read_key_file(path), password=None)
    except (ValueError, TypeError):
        raise _damaged(path, "a private key") from None


def read_key_file(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise WatzError(
            f"Could not read {path}: {error.strerror}. Create the fleet's keys, or restore them."
        ) from None


def private_pem(key: PrivateKeyTypes) -> bytes:
    return key.private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )


def public_pem(key: PublicKeyTypes) -> bytes:
    return key.public_bytes(
        serialization.Encoding.PEM, serialization.PublicFormat.SubjectPublicKeyInfo
    )


def _damaged(path: Path, expected: str) -> WatzError:
    return WatzError(f"{path} is not {expected} in PEM. Restore it from a backup.")
