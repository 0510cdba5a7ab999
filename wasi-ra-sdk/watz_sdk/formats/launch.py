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
_MOST_STRINGS = 256


@dataclass(frozen=True)
class LaunchRecord:
    device_id: str
    app: str
    sequence: int
    release: bytes
    arguments: Sequence[bytes] = ()
    environment: Sequence[bytes] = ()  # each b"NAME=value"
    # A higher one than the volume's own empties the volume.
    volume_generation: int = field(default=0, kw_only=True)
    version: int = field(default=0, kw_only=True)  # the release's number within the app
    # The board raises the app's two floors to these, and refuses what lies below them.
    minimum_version: int = field(default=0, kw_only=True)
    oldest_sequence: int = field(default=0, kw_only=True)

    def __post_init__(self) -> None:
        fields.check_device_id(self.device_id)
        fields.check_app_name(self.app)
        fields.check_uints(self.sequence, *self._counters)
        fields.check_digests(self.release)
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
        reader = cbor.Reader.message(verify_document(data, CONTENT_TYPE, release_keys), 10)
        record = cls(
            reader.blob(16).hex(),
            reader.text(),
            reader.uint(),
            reader.blob(),
            reader.items(reader.blob, _MOST_STRINGS),
            reader.items(reader.blob, _MOST_STRINGS),
            volume_generation=reader.uint(),
            version=reader.uint(),
            minimum_version=reader.uint(),
            oldest_sequence=reader.uint(),
        )
        reader.end()
        return record

    @property
    def _counters(self) -> tuple[int, ...]:
        return self.volume_generation, self.version, self.minimum_version, self.oldest_sequence

    def _payload(self) -> bytes:
        lists = (list(self.arguments), list(self.environment))
        device_id = bytes.fromhex(self.device_id)
        return cbor.message(
            device_id, self.app, self.sequence, self.release, *lists, *self._counters
        )
