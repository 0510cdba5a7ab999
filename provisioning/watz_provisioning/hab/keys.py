"""The four super root keys (SRKs), the two keys under the first, and their hash in the fuses."""

import struct
from collections.abc import Sequence
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives.asymmetric import rsa
from cryptography.hazmat.primitives.serialization import Encoding

from watz_provisioning.certificates import authority_certificate, signing_certificate
from watz_provisioning.fleet_keys import FleetKeys
from watz_provisioning.key_store import read_key_file
from watz_sdk.errors import WatzError
from watz_sdk.formats.fields import sha256
from watz_sdk.private_files import locked, write_private

KEY_BITS = 4096
_ROOTS = ("SRK1", "SRK2", "SRK3", "SRK4")
SIGNERS = ("CSF", "IMG")
_TABLE_TAG, _HAB_VERSION = 0xD7, 0x40
_KEY_TAG, _PKCS1, _IS_AUTHORITY = 0xE1, 0x21, 0x80


class HabKeys:
    def __init__(self, keys: FleetKeys) -> None:
        self.store = keys.store
        self.folder = keys.offline / "hab"
        # Once it is there, a missing key has been lost or taken offline, and is not made anew.
        self._table = keys.online / "srk-table.bin"

    def certificate(self, name: str) -> Path:
        return self.folder / f"{name}.pem"

    def create_missing(self) -> None:
        if self._table.exists():
            return
        with locked(self.folder):
            for name in (*_ROOTS, *SIGNERS):
                self.store.create_missing(f"hab/{name}", KEY_BITS)
                if not self.certificate(name).exists():
                    write_private(self.certificate(name), self._certify(name))
            write_private(self._table, self._table_of_certificates())

    @property
    def table(self) -> bytes:
        if not self._table.exists():
            raise WatzError(f"There is no {self._table}. Run `watz provision init` with --hab.")
        return self._table.read_bytes()

    def check(self) -> None:
        """A board whose fuses are of another table than its image's never boots again."""
        if self.table != self._table_of_certificates():
            raise WatzError(f"{self._table} is not of the keys in {self.folder}. Restore both.")

    def _table_of_certificates(self) -> bytes:
        return srk_table([self._public_key(name) for name in _ROOTS])

    def _public_key(self, name: str) -> rsa.RSAPublicKey:
        try:
            key = x509.load_pem_x509_certificate(read_key_file(self.certificate(name))).public_key()
        except ValueError:
            key = None
        if not isinstance(key, rsa.RSAPublicKey):
            raise WatzError(f"{self.certificate(name)} is damaged. Restore it from a backup.")
        return key

    def _key(self, name: str) -> rsa.RSAPrivateKey:
        return self.store.rsa_key(f"hab/{name}", KEY_BITS)

    def _certify(self, name: str) -> bytes:
        if name in _ROOTS:
            return authority_certificate(self._key(name), f"WATZ {name}")
        issuer = read_key_file(self.certificate(_ROOTS[0])), self._key(_ROOTS[0])
        certificate = signing_certificate(self._key(name), f"WATZ {name}", *issuer)
        if self.store.hsm:
            der = x509.load_pem_x509_certificate(certificate).public_bytes(Encoding.DER)
            self.store.hsm.keep_certificate(f"hab/{name}", der)
        return certificate


def srk_table(keys: Sequence[rsa.RSAPublicKey]) -> bytes:
    return _record(_TABLE_TAG, _HAB_VERSION, b"".join(map(_key_record, keys)))


def fuse_words(table: bytes) -> tuple[int, ...]:
    """The hash of the keys' hashes, as the eight words of SRK_HASH."""
    records: list[bytes] = []
    at = 4
    while at < len(table) and table[at] == _KEY_TAG and len(records) < len(_ROOTS):
        size = int.from_bytes(table[at + 1 : at + 3])
        records.append(table[at : at + size])
        at += size
    if len(records) != len(_ROOTS) or table != _record(_TABLE_TAG, _HAB_VERSION, table[4:at]):
        raise WatzError("srk-table.bin is damaged. Restore it from a backup.")
    return struct.unpack("<8I", sha256(b"".join(map(sha256, records))))


def _key_record(key: rsa.RSAPublicKey) -> bytes:
    numbers = key.public_numbers()
    modulus, exponent = (n.to_bytes((n.bit_length() + 7) // 8) for n in (numbers.n, numbers.e))
    sizes = struct.pack(">3xBHH", _IS_AUTHORITY, len(modulus), len(exponent))
    return _record(_KEY_TAG, _PKCS1, sizes + modulus + exponent)


def _record(tag: int, parameter: int, body: bytes) -> bytes:
    return struct.pack(">BHB", tag, 4 + len(body), parameter) + body
