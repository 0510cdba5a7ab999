"""The signed record without which the TA starts no app."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Self

from watz_sdk.formats import cbor, fields
from watz_sdk.formats.keys import PrivateKey
from watz_sdk.formats.refusal import require
from watz_sdk.formats.signed import sign_document, verify_document

CONTENT_TYPE = "application/watz-launch"
SIZE_LIMIT = 32 * fields.KIB
_MOST_RELEASES = 4
_MOST_STRINGS = 256


@dataclass(frozen=True)
class LaunchRecord:
    device_id: str
    app: str
    sequence: int
    releases: Sequence[bytes]
    arguments: Sequence[bytes] = ()
    environment: Sequence[bytes] = ()  # each b"NAME=value"
    # A higher one than the volume's own empties the volume.
    volume_generation: int = field(default=0, kw_only=True)

    def __post_init__(self) -> None:
        fields.check_device_id(self.device_id)
        fields.check_app_name(self.app)
        fields.check_uints(self.sequence, self.volume_generation)
        fields.check_count(self.releases, 1, _MOST_RELEASES, "releases")
        fields.check_digests(*self.releases)
        fields.check_count(self.arguments, 0, _MOST_STRINGS, "arguments")
        fields.check_count(self.environment, 0, _MOST_STRINGS, "environment variables")
        for string in (*self.arguments, *self.environment):
            require(b"\0" not in string, "An argument or environment variable contains NUL.")
        for variable in self.environment:
            require(variable.find(b"=") > 0, "An environment variable must be NAME=value.")

    @property
    def hash(self) -> bytes:
        """The `launch-hash` of evidence."""
        return fields.sha256(self._payload())

    def sign(self, key: PrivateKey) -> bytes:
        document = sign_document(key, CONTENT_TYPE, self._payload())
        return fields.within_limit(
            document, SIZE_LIMIT, "The launch record, with its arguments and environment,"
        )

    @classmethod
    def verify(cls, data: bytes, release_keys: Iterable[bytes]) -> Self:
        fields.within_limit(data, SIZE_LIMIT, "The launch record")
        reader = cbor.Reader.message(verify_document(data, CONTENT_TYPE, release_keys), 7)
        record = cls(
            reader.blob(16).hex(),
            reader.text(),
            reader.uint(),
            reader.items(reader.blob, _MOST_RELEASES),
            reader.items(reader.blob, _MOST_STRINGS),
            reader.items(reader.blob, _MOST_STRINGS),
            volume_generation=reader.uint(),
        )
        reader.end()
        return record

    def _payload(self) -> bytes:
        lists = (list(self.releases), list(self.arguments), list(self.environment))
        device_id = bytes.fromhex(self.device_id)
        return cbor.message(device_id, self.app, self.sequence, *lists, self.volume_generation)
