"""The online keys, vouched for by the fleet root."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from watz_sdk.formats import cbor
from watz_sdk.formats.fields import check_count, check_uints
from watz_sdk.formats.keys import POINT_SIZE, PrivateKey, load_point
from watz_sdk.formats.signed import sign_document, verify_document

CONTENT_TYPE = "application/watz-keys"
_MOST_KEYS = 4


@dataclass(frozen=True)
class KeyList:
    serial: int
    release_keys: Sequence[bytes]  # points
    verifier_keys: Sequence[bytes]

    def __post_init__(self) -> None:
        check_uints(self.serial)
        check_count(self.release_keys, 1, _MOST_KEYS, "release keys")
        check_count(self.verifier_keys, 1, _MOST_KEYS, "verifier keys")
        for point in (*self.release_keys, *self.verifier_keys):
            load_point(point)

    def sign(self, root_key: PrivateKey) -> bytes:
        payload = cbor.message(self.serial, list(self.release_keys), list(self.verifier_keys))
        return sign_document(root_key, CONTENT_TYPE, payload)

    @classmethod
    def verify(cls, data: bytes, root_point: bytes) -> Self:
        reader = cbor.Reader.message(verify_document(data, CONTENT_TYPE, [root_point]), 3)
        serial = reader.uint()
        release_keys = reader.items(lambda: reader.blob(POINT_SIZE), _MOST_KEYS)
        verifier_keys = reader.items(lambda: reader.blob(POINT_SIZE), _MOST_KEYS)
        reader.end()
        return cls(serial, release_keys, verifier_keys)
