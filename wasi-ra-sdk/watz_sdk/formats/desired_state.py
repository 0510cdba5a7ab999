"""What one board should run."""

from collections.abc import Iterable
from dataclasses import astuple, dataclass
from typing import Self

from watz_sdk.formats import cbor, fields
from watz_sdk.formats.keys import PrivateKey
from watz_sdk.formats.signed import sign_document, verify_document

CONTENT_TYPE = "application/watz-desired"
MOST_APPS = 16


@dataclass(frozen=True)
class DesiredApp:
    name: str
    launch: bytes  # a signed launch record
    release: bytes
    bundle_hash: bytes
    bundle_size: int
    run: bool = True  # otherwise it is stopped, and its files are kept

    def __post_init__(self) -> None:
        fields.check_name(self.name, "app name")
        fields.check_digests(self.release, self.bundle_hash)
        fields.check_uints(self.bundle_size)


@dataclass(frozen=True)
class DesiredState:
    device_id: str
    sequence: int
    apps: tuple[DesiredApp, ...]

    def __post_init__(self) -> None:
        fields.check_device_id(self.device_id)
        fields.check_uints(self.sequence)
        fields.check_count(self.apps, 0, MOST_APPS, "apps on a board")

    def sign(self, key: PrivateKey) -> bytes:
        apps = [astuple(app) for app in self.apps]
        payload = cbor.message(bytes.fromhex(self.device_id), self.sequence, apps)
        return sign_document(key, CONTENT_TYPE, payload)

    @classmethod
    def verify(cls, data: bytes, release_keys: Iterable[bytes]) -> Self:
        reader = cbor.Reader.message(verify_document(data, CONTENT_TYPE, release_keys), 3)

        def read_app() -> DesiredApp:
            reader.array(6)
            name, launch, release = reader.text(), reader.blob(), reader.blob()
            return DesiredApp(name, launch, release, reader.blob(), reader.uint(), reader.boolean())

        state = cls(reader.blob(16).hex(), reader.uint(), reader.items(read_app, MOST_APPS))
        reader.end()
        return state
