"""P-256 keys and signatures as they stand on the wire."""

from functools import lru_cache

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, utils
from cryptography.hazmat.primitives.kdf.hkdf import HKDF

from watz_sdk.codes import Code
from watz_sdk.formats.fields import sha256
from watz_sdk.formats.refusal import Refusal

PrivateKey = ec.EllipticCurvePrivateKey
PublicKey = ec.EllipticCurvePublicKey

POINT_SIZE = 65
SIGNATURE_SIZE = 64
_ECDSA = ec.ECDSA(hashes.SHA256())
_REPEATABLE = ec.ECDSA(hashes.SHA256(), deterministic_signing=True)


def new_key() -> PrivateKey:
    return ec.generate_private_key(ec.SECP256R1())


def point_of(key: PrivateKey | PublicKey) -> bytes:
    public = key.public_key() if isinstance(key, PrivateKey) else key
    if not isinstance(public.curve, ec.SECP256R1):
        raise Refusal(Code.BAD_POINT)
    return public.public_bytes(
        serialization.Encoding.X962, serialization.PublicFormat.UncompressedPoint
    )


@lru_cache(maxsize=16)  # reading a document checks its key, and then verifies with it
def load_point(point: bytes) -> PublicKey:
    # The library also takes compressed points, which would give one key two device ids.
    if len(point) != POINT_SIZE or point[0] != 4:
        raise Refusal(Code.BAD_POINT)
    try:
        return PublicKey.from_encoded_point(ec.SECP256R1(), point)
    except ValueError:
        raise Refusal(Code.BAD_POINT) from None


def device_id(point: bytes) -> str:
    return _hash_of(point)[:16].hex()


def key_id(point: bytes) -> bytes:
    return _hash_of(point)[:8]


@lru_cache(maxsize=256)
def _hash_of(point: bytes) -> bytes:
    return sha256(point)


def sign(key: PrivateKey, data: bytes, *, repeatable: bool = True) -> bytes:
    """Repeatable (RFC 6979) costs more, but every replica makes the same bytes of a document."""
    r, s = utils.decode_dss_signature(key.sign(data, _REPEATABLE if repeatable else _ECDSA))
    return r.to_bytes(32, "big") + s.to_bytes(32, "big")


def is_signed_by(point: bytes, signature: bytes, data: bytes) -> bool:
    r, s = int.from_bytes(signature[:32], "big"), int.from_bytes(signature[32:], "big")
    try:
        load_point(point).verify(utils.encode_dss_signature(r, s), data, _ECDSA)
    except InvalidSignature:
        return False
    return True


def derive_key(own: PrivateKey, peer: PublicKey, salt: bytes, info: bytes, size: int) -> bytes:
    return HKDF(hashes.SHA256(), size, salt, info).derive(own.exchange(ec.ECDH(), peer))
