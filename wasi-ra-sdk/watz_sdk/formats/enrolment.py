"""The messages with which a board trades evidence for a transport certificate."""

from dataclasses import astuple, dataclass
from typing import Self

from watz_sdk.formats import cbor
from watz_sdk.formats.fields import sha256
from watz_sdk.formats.refusal import require

NONCE_SIZE = 32


def enrolment_anchor(nonce: bytes, certificate_request: bytes) -> bytes:
    return sha256(b"WATZ1 enrol" + nonce + certificate_request)


@dataclass(frozen=True)
class Challenge:
    nonce: bytes

    def __post_init__(self) -> None:
        require(len(self.nonce) == NONCE_SIZE, "A nonce is 32 bytes.")

    def encode(self) -> bytes:
        return cbor.message(self.nonce)

    @classmethod
    def decode(cls, data: bytes) -> Self:
        reader = cbor.Reader.message(data, 1)
        challenge = cls(reader.blob())
        reader.end()
        return challenge


@dataclass(frozen=True)
class EnrolmentRequest:
    nonce: bytes
    certificate_request: bytes  # PKCS#10, DER
    evidence: bytes

    def __post_init__(self) -> None:
        require(len(self.nonce) == NONCE_SIZE, "A nonce is 32 bytes.")

    def encode(self) -> bytes:
        return cbor.message(*astuple(self))

    @classmethod
    def decode(cls, data: bytes) -> Self:
        reader = cbor.Reader.message(data, 3)
        request = cls(reader.blob(), reader.blob(), reader.blob())
        reader.end()
        return request


@dataclass(frozen=True)
class Enrolment:
    certificate: str
    broker_authority: str
    broker_host: str
    broker_port: int

    def __post_init__(self) -> None:
        require(0 < self.broker_port < 65536, "A port is from 1 to 65535.")

    def encode(self) -> bytes:
        return cbor.message(*astuple(self))

    @classmethod
    def decode(cls, data: bytes) -> Self:
        reader = cbor.Reader.message(data, 4)
        enrolment = cls(reader.text(), reader.text(), reader.text(), reader.uint())
        reader.end()
        return enrolment
