"""The encrypted channel that a handshake opens: msg2 goes up, msg3 comes down."""

import struct
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Self

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from watz_sdk.codes import Code
from watz_sdk.formats import cbor
from watz_sdk.formats.fields import MIB, check_name
from watz_sdk.formats.refusal import Refusal, require

SESSION_SIZE = 16
TAG_SIZE = 16
RECORD_SIZE = 65536
SECRET_LIMIT = 256 * MIB
# In place of a secret's name: the runtime attests a launch, with no lease or with one.
LAUNCH, RENEWAL = "", "_lease"
_VERDICT = struct.Struct(">IIII")
_VERDICT_RECORD = 1


def seal(key: bytes, number: int, text: bytes) -> bytes:
    return AESGCM(key).encrypt(number.to_bytes(12, "big"), text, None)


def unseal(key: bytes, number: int, record: bytes) -> bytes:
    try:
        return AESGCM(key).decrypt(number.to_bytes(12, "big"), record, None)
    except InvalidTag:
        raise Refusal(Code.MESSAGE_ALTERED) from None


def record_sizes(size: int) -> Iterator[int]:
    """The plain sizes of the records that carry a secret."""
    return (min(RECORD_SIZE, size - offset) for offset in range(0, size, RECORD_SIZE))


def msg3_size(size: int) -> int:
    return _VERDICT.size + TAG_SIZE + size + TAG_SIZE * -(-size // RECORD_SIZE)


@dataclass(frozen=True)
class Msg2:
    session: bytes
    sealed: bytes

    def __post_init__(self) -> None:
        require(len(self.session) == SESSION_SIZE, "A session id is 16 bytes.")

    def encode(self) -> bytes:
        return cbor.message(2, self.session, self.sealed)

    @classmethod
    def decode(cls, data: bytes) -> Self:
        reader = cbor.Reader.message(data, 3).expect(2)
        message = cls(reader.blob(), reader.blob())
        reader.end()
        return message


@dataclass(frozen=True)
class SecretRequest:
    """What msg2 seals."""

    secret: str
    evidence: bytes

    def __post_init__(self) -> None:
        if self.secret not in (LAUNCH, RENEWAL):
            check_name(self.secret, "secret name")

    def encode(self) -> bytes:
        return cbor.encode([self.secret, self.evidence])

    @classmethod
    def decode(cls, data: bytes) -> Self:
        reader = cbor.Reader(data)
        reader.array(2)
        request = cls(reader.text(), reader.blob())
        reader.end()
        return request


@dataclass(frozen=True)
class Channel:
    """Either end of one session. Each record may be sealed once: its number is the nonce."""

    session: bytes
    anchor: bytes
    up: bytes = field(repr=False)
    down: bytes = field(repr=False)

    def seal_msg2(self, secret: str, evidence: bytes) -> bytes:
        request = SecretRequest(secret, evidence)
        return Msg2(self.session, seal(self.up, 0, request.encode())).encode()

    def open_msg2(self, message: Msg2) -> bytes:
        """Return the encoded SecretRequest."""
        return unseal(self.up, 0, message.sealed)

    def seal_refusal(self, code: Code) -> bytes:
        """A whole msg3."""
        return seal(self.down, _VERDICT_RECORD, _VERDICT.pack(code, 0, 0, 0))

    def seal_grant(self, version: int, size: int, lease: int = 0) -> bytes:
        """The start of a msg3, which `seal_record` continues. `lease` is in seconds."""
        require(0 <= version < 1 << 32 and size >= 0, "A secret's version or size is out of range.")
        require(size <= SECRET_LIMIT, "A secret is at most 256 MiB.", Code.TOO_LARGE)
        return seal(self.down, _VERDICT_RECORD, _VERDICT.pack(Code.OK, version, lease, size))

    def seal_record(self, index: int, text: bytes) -> bytes:
        return seal(self.down, _VERDICT_RECORD + 1 + index, text)

    def lease_in(self, stream: bytes) -> int:
        """The seconds that a msg3 grants; 0 for no lease."""
        head = unseal(self.down, _VERDICT_RECORD, stream[: _VERDICT.size + TAG_SIZE])
        return int(_VERDICT.unpack(head)[2])

    def open_msg3(self, stream: bytes) -> tuple[int, bytes]:
        """Return the secret's version and bytes, or raise the verifier's refusal."""
        position = 0

        def next_record(number: int, size: int) -> bytes:
            nonlocal position
            start, position = position, position + size + TAG_SIZE
            if position > len(stream):
                raise Refusal(Code.STREAM_CUT)
            return unseal(self.down, number, stream[start:position])

        code, version, lease, size = _VERDICT.unpack(next_record(_VERDICT_RECORD, _VERDICT.size))
        if code != Code.OK:
            require(version == lease == size == 0, "A refusal comes with no secret.")
            raise Refusal(Code(code) if code in list(Code) else Code.FAILED)
        require(size <= SECRET_LIMIT, "A secret is at most 256 MiB.", Code.TOO_LARGE)
        numbered = enumerate(record_sizes(size), _VERDICT_RECORD + 1)
        secret = b"".join(next_record(number, length) for number, length in numbered)
        require(position == len(stream), "Bytes are left over.")
        return version, secret
