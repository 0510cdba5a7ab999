"""msg0 and msg1: both ends agree on a channel, and the verifier proves who it is."""

import hmac
from collections.abc import Container

from watz_sdk.codes import Code
from watz_sdk.formats import cbor, keys
from watz_sdk.formats.channel import SESSION_SIZE, TAG_SIZE, Channel, seal
from watz_sdk.formats.fields import sha256
from watz_sdk.formats.refusal import Refusal, require


def make_msg0(ephemeral: keys.PrivateKey) -> bytes:
    return cbor.message(0, keys.point_of(ephemeral))


def answer_msg0(
    msg0: bytes, verifier_key: keys.PrivateKey, ephemeral: keys.PrivateKey, session: bytes
) -> tuple[bytes, Channel]:
    """The verifier's side: return msg1. `ephemeral` and `session` must be fresh."""
    require(len(session) == SESSION_SIZE, "A session id is 16 bytes.")
    reader = cbor.Reader.message(msg0, 2).expect(0)
    attester_point = reader.blob(keys.POINT_SIZE)
    reader.end()
    peer = keys.load_point(attester_point)

    points = keys.point_of(ephemeral), keys.point_of(verifier_key)
    transcript = _transcript(attester_point, session, *points)
    signature = keys.sign(verifier_key, transcript)
    channel = _derive(ephemeral, peer, session, sha256(transcript + signature))
    return cbor.message(1, session, *points, signature, seal(channel.down, 0, b"")), channel


def accept_msg1(msg1: bytes, ephemeral: keys.PrivateKey, trusted: Container[bytes]) -> Channel:
    """The attester's side. `trusted` holds the points of the verifier keys."""
    reader = cbor.Reader.message(msg1, 6).expect(1)
    session = reader.blob(SESSION_SIZE)
    verifier_point, verifier_key = reader.blob(keys.POINT_SIZE), reader.blob(keys.POINT_SIZE)
    signature, confirmation = reader.blob(keys.SIGNATURE_SIZE), reader.blob(TAG_SIZE)
    reader.end()
    peer = keys.load_point(verifier_point)

    transcript = _transcript(keys.point_of(ephemeral), session, verifier_point, verifier_key)
    if verifier_key not in trusted or not keys.is_signed_by(verifier_key, signature, transcript):
        raise Refusal(Code.FALSE_VERIFIER)
    channel = _derive(ephemeral, peer, session, sha256(transcript + signature))
    if not hmac.compare_digest(confirmation, seal(channel.down, 0, b"")):
        raise Refusal(Code.MESSAGE_ALTERED)
    return channel


def _transcript(attester: bytes, session: bytes, verifier: bytes, verifier_key: bytes) -> bytes:
    return b"WATZ1 handshake" + attester + session + verifier + verifier_key


def _derive(own: keys.PrivateKey, peer: keys.PublicKey, session: bytes, anchor: bytes) -> Channel:
    material = keys.derive_key(own, peer, anchor, b"WATZ1 keys", 32)
    return Channel(session, anchor, up=material[:16], down=material[16:])
