"""What an app publishes, sealed to the verifier with no round trip, and how boards send it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from watz_sdk.formats import cbor, keys
from watz_sdk.formats.channel import unseal
from watz_sdk.formats.fields import KIB, sha256, within_limit
from watz_sdk.formats.refusal import require

DATA_LIMIT = 16 * KIB
_MOST_IN_BATCH = 64


@dataclass(frozen=True)
class Publication:
    recipient_id: bytes
    sender: bytes  # a point that one run of one app has to itself
    evidence: bytes
    number: int
    sealed: bytes

    def encode(self) -> bytes:
        return cbor.message(self.recipient_id, self.sender, self.evidence, self.number, self.sealed)

    @classmethod
    def decode(cls, data: bytes) -> Self:
        reader = cbor.Reader.message(within_limit(data, DATA_LIMIT + 2 * KIB, "The publication"), 5)
        publication = cls(
            reader.blob(8),
            reader.blob(keys.POINT_SIZE),
            reader.blob(),
            reader.uint(),
            reader.blob(),
        )
        reader.end()
        return publication

    def open(self, key: bytes) -> bytes:
        return unseal(key, self.number, self.sealed)


def anchor_of(sender: bytes, recipient: bytes) -> bytes:
    return sha256(b"WATZ1 publish" + sender + recipient)


def key_of(own: keys.PrivateKey, peer: bytes, anchor: bytes) -> bytes:
    return keys.derive_key(own, keys.load_point(peer), anchor, b"WATZ1 publish key", 16)


def encode_batch(publications: Sequence[bytes]) -> bytes:
    return cbor.message(list(publications))


def decode_batch(data: bytes) -> Sequence[bytes]:
    reader = cbor.Reader.message(data, 1)
    publications = reader.items(reader.blob, _MOST_IN_BATCH)
    reader.end()
    require(bool(publications), "The batch is empty.")
    return publications


def receipt_for(batch: bytes, *, taken: bool) -> bytes:
    return cbor.message(sha256(batch), int(taken))
