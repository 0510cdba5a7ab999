"""The verifier's time, in answer to a TA's nonce."""

from watz_sdk.formats import cbor
from watz_sdk.formats.keys import PrivateKey
from watz_sdk.formats.signed import sign_document

CONTENT_TYPE = "application/watz-time"


def answer_time_request(request: bytes, key: PrivateKey, nanoseconds: int) -> bytes:
    reader = cbor.Reader.message(request, 1)
    nonce = reader.blob(32)
    reader.end()
    return sign_document(key, CONTENT_TYPE, cbor.message(nonce, nanoseconds))
