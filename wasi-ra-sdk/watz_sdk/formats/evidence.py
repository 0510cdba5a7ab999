"""What a board says about itself and an app: an EAT, signed by its attestation key."""

from dataclasses import astuple, dataclass
from enum import IntEnum
from typing import Self

from watz_sdk.formats import cbor, fields, keys
from watz_sdk.formats.refusal import require
from watz_sdk.formats.signed import Envelope, sign_document

CONTENT_TYPE = "application/eat+cwt"
PROFILE = "urn:watz:evidence:1"
SIZE_LIMIT = fields.KIB

_NONCE, _UEID, _OEMBOOT, _PROFILE = 10, 256, 262, 265
_KIND, _KEY, _BOARD, _EMULATED, _PROTECTED, _VERSION, _OPTEE, _TA, _APP = range(-70001, -70010, -1)


class Kind(IntEnum):
    PLATFORM = 1
    CHANNEL = 2
    APP = 3
    PUBLISHER = 4


@dataclass(frozen=True)
class Firmware:
    board: str
    version: int
    optee_hash: bytes
    ta_hash: bytes

    def __post_init__(self) -> None:
        fields.check_text(self.board, 0, SIZE_LIMIT, "a board's name")
        fields.check_uints(self.version)
        fields.check_digests(self.optee_hash, self.ta_hash)


@dataclass(frozen=True)
class SealedIdentity:
    app: str
    release: bytes
    wasm_hash: bytes
    aot_hash: bytes
    launch_hash: bytes
    launch_sequence: int
    reset_count: int

    def __post_init__(self) -> None:
        fields.check_app_name(self.app)
        fields.check_digests(self.release, self.wasm_hash, self.aot_hash, self.launch_hash)
        fields.check_uints(self.launch_sequence, self.reset_count)


@dataclass(frozen=True)
class Evidence:
    anchor: bytes
    kind: Kind
    attestation_key: bytes
    firmware: Firmware
    secure_boot: bool
    emulated: bool
    memory_protected: bool
    identity: SealedIdentity | None = None

    def __post_init__(self) -> None:
        fields.check_count(self.anchor, 8, 64, "bytes in an anchor")
        keys.load_point(self.attestation_key)
        require(
            (self.identity is None) == (self.kind is Kind.PLATFORM),
            "Evidence names an app in all kinds but platform.",
        )

    @property
    def device_id(self) -> str:
        return keys.device_id(self.attestation_key)

    def payload(self) -> bytes:
        claims: dict[int, object] = {
            _NONCE: self.anchor,
            _UEID: self._ueid(),
            _OEMBOOT: self.secure_boot,
            _PROFILE: PROFILE,
            _KIND: int(self.kind),
            _KEY: self.attestation_key,
            _BOARD: self.firmware.board,
            _EMULATED: self.emulated,
            _PROTECTED: self.memory_protected,
            _VERSION: self.firmware.version,
            _OPTEE: self.firmware.optee_hash,
            _TA: self.firmware.ta_hash,
        }
        if self.identity:
            claims[_APP] = astuple(self.identity)
        return cbor.encode(claims)

    def sign(self, key: keys.PrivateKey) -> bytes:
        require(keys.point_of(key) == self.attestation_key, "Evidence must name its signer.")
        document = sign_document(key, CONTENT_TYPE, self.payload())
        return fields.within_limit(document, SIZE_LIMIT, "The evidence")

    @classmethod
    def verify(cls, data: bytes) -> Self:
        """Check that the key inside signed it. Whether to trust that key is for appraisal."""
        fields.within_limit(data, SIZE_LIMIT, "The evidence")
        envelope = Envelope.parse(data, CONTENT_TYPE)
        evidence, ueid = cls._read(cbor.Reader(envelope.unverified_payload))
        envelope.verify([evidence.attestation_key])
        require(ueid == evidence._ueid(), "The UEID does not belong to the attestation key.")
        return evidence

    @classmethod
    def _read(cls, reader: cbor.Reader) -> tuple[Self, bytes]:
        has_identity = reader.map(12, 13) == 13
        anchor = reader.expect(_NONCE).blob()
        ueid = reader.expect(_UEID).blob(17)
        secure_boot = reader.expect(_OEMBOOT).boolean()
        kind = reader.expect(_PROFILE).expect(PROFILE).expect(_KIND).uint()
        require(Kind.PLATFORM <= kind <= Kind.PUBLISHER, "The evidence is of no known kind.")
        key = reader.expect(_KEY).blob(keys.POINT_SIZE)
        firmware, emulated, protected = reader.recurring(_read_platform)
        identity = _read_identity(reader.expect(_APP)) if has_identity else None
        reader.end()
        evidence = cls(
            anchor, Kind(kind), key, firmware, secure_boot, emulated, protected, identity
        )
        return evidence, ueid

    def _ueid(self) -> bytes:
        return b"\x01" + bytes.fromhex(self.device_id)


def _read_platform(reader: cbor.Reader) -> tuple[Firmware, bool, bool]:
    board = reader.expect(_BOARD).text()
    emulated = reader.expect(_EMULATED).boolean()
    protected = reader.expect(_PROTECTED).boolean()
    version = reader.expect(_VERSION).uint()
    firmware = Firmware(board, version, reader.expect(_OPTEE).blob(), reader.expect(_TA).blob())
    return firmware, emulated, protected


def _read_identity(reader: cbor.Reader) -> SealedIdentity:
    reader.array(7)
    app = reader.text()
    release, wasm_hash, aot_hash, launch_hash = (reader.blob() for _ in range(4))
    return SealedIdentity(
        app, release, wasm_hash, aot_hash, launch_hash, reader.uint(), reader.uint()
    )
