"""Keys under the key-encryption key. Replacing that rewrites these, and never a whole secret."""

import os

from cryptography.hazmat.primitives.ciphers.aead import AESGCMSIV

from watz_sdk.formats.fields import sha256
from watz_verifier.database import Database
from watz_verifier.problems import Unavailable

DATA_KEY_SIZE = 32
_ID_SIZE, _NONCE_SIZE = 8, 12


def _id_of(key: bytes) -> bytes:
    return sha256(b"WATZ1 key id" + key)[:_ID_SIZE]


class KeyRing:
    """Wraps with the current key, and unwraps with any. SIV, as it wraps every session's keys."""

    def __init__(self, current: bytes, following: bytes | None = None, old: bytes | None = None):
        self._ciphers = {_id_of(key): AESGCMSIV(key) for key in (current, following, old) if key}
        self.ids = list(self._ciphers)
        self.current = _id_of(current)
        self.old = _id_of(old) if old and old != current else None

    def wrap(self, key: bytes, row_id: bytes) -> bytes:
        nonce = os.urandom(_NONCE_SIZE)
        return self.current + nonce + self._ciphers[self.current].encrypt(nonce, key, row_id)

    def unwrap(self, wrapped: bytes, row_id: bytes) -> bytes:
        key_id, rest = wrapped[:_ID_SIZE], wrapped[_ID_SIZE:]
        if key_id not in self._ciphers:
            raise Unavailable("This replica lacks a key-encryption key that is in use.")
        return self._ciphers[key_id].decrypt(rest[:_NONCE_SIZE], rest[_NONCE_SIZE:], row_id)


async def new_data_key(db: Database, ring: KeyRing) -> tuple[bytes, bytes]:
    """Store a key for one object. Return its id and the key."""
    key = os.urandom(DATA_KEY_SIZE)
    return await store_data_key(db, ring, key), key


async def store_data_key(db: Database, ring: KeyRing, key: bytes) -> bytes:
    key_id = os.urandom(16)
    wrapped = ring.wrap(key, key_id)
    await db.execute("INSERT INTO data_keys VALUES ($1, $2, $3)", key_id, ring.current, wrapped)
    return key_id
