"""COSE_Sign1 with a signed content type."""

from collections.abc import Iterable
from functools import cache
from typing import NamedTuple, Self

from cbor2 import CBORTag

from watz_sdk.codes import Code
from watz_sdk.formats import cbor, keys
from watz_sdk.formats.refusal import Refusal

_SIGN1_TAG = 18
_ALGORITHM, _CONTENT_TYPE, _KEY_ID = 1, 3, 4
_ES256 = -7


def sign_document(key: keys.PrivateKey, content_type: str, payload: bytes) -> bytes:
    protected = _protected(content_type)
    signature = keys.sign(key, _to_be_signed(protected, payload))
    unprotected = {_KEY_ID: keys.key_id(keys.point_of(key))}
    return cbor.encode(CBORTag(_SIGN1_TAG, [protected, unprotected, payload, signature]))


def verify_document(data: bytes, content_type: str, signers: Iterable[bytes]) -> bytes:
    """Return the payload, if one of these points signed it."""
    return Envelope.parse(data, content_type).verify(signers)


class Envelope(NamedTuple):
    """A document of the right form and type, whose signature is still to be checked."""

    protected: bytes
    key_id: bytes
    unverified_payload: bytes
    signature: bytes

    @classmethod
    def parse(cls, data: bytes, content_type: str) -> Self:
        reader = cbor.Reader(data)
        reader.tag(_SIGN1_TAG)
        reader.array(4)
        protected = reader.blob()
        reader.map(1)
        key_id = reader.expect(_KEY_ID).blob(8)
        envelope = cls(protected, key_id, reader.blob(), reader.blob(keys.SIGNATURE_SIZE))
        reader.end()

        if protected != _protected(content_type):
            _check_form(protected)
            raise Refusal(Code.WRONG_DOCUMENT)
        return envelope

    def verify(self, signers: Iterable[bytes]) -> bytes:
        signer = next((point for point in signers if keys.key_id(point) == self.key_id), None)
        if signer is None:
            raise Refusal(Code.UNKNOWN_SIGNER)
        signed = _to_be_signed(self.protected, self.unverified_payload)
        if not keys.is_signed_by(signer, self.signature, signed):
            raise Refusal(Code.BAD_SIGNATURE)
        return self.unverified_payload


@cache
def _protected(content_type: str) -> bytes:
    return cbor.encode({_ALGORITHM: _ES256, _CONTENT_TYPE: content_type})


def _check_form(protected: bytes) -> None:
    header = cbor.Reader(protected)
    header.map(2)
    header.expect(_ALGORITHM).expect(_ES256).expect(_CONTENT_TYPE).text()
    header.end()


def _to_be_signed(protected: bytes, payload: bytes) -> bytes:
    return cbor.encode(["Signature1", protected, b"", payload])
