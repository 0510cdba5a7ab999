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
    publish_keys: Sequence[bytes]

    def __post_init__(self) -> None:
        check_uints(self.serial)
        check_count(self.release_keys, 1, _MOST_KEYS, "release keys")
        check_count(self.verifier_keys, 1, _MOST_KEYS, "verifier keys")
        check_count(self.publish_keys, 1, _MOST_KEYS, "publish keys")
        for point in (*self.release_keys, *self.verifier_keys, *self.publish_keys):
            load_point(point)

    def sign(self, root_key: PrivateKey) -> bytes:
        roles = self.release_keys, self.verifier_keys, self.publish_keys
        payload = cbor.message(self.serial, *map(list, roles))
        return sign_document(root_key, CONTENT_TYPE, payload)

    @classmethod
    def verify(cls, data: bytes, root_point: bytes) -> Self:
        reader = cbor.Reader.message(verify_document(data, CONTENT_TYPE, [root_point]), 4)
        serial = reader.uint()
        roles = [reader.items(lambda: reader.blob(POINT_SIZE), _MOST_KEYS) for _ in range(3)]
        reader.end()
        return cls(serial, *roles)
