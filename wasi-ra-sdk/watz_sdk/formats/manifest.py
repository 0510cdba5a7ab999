"""What an app may use."""

from dataclasses import dataclass
from typing import Self

from watz_sdk.formats import cbor
from watz_sdk.formats.fields import MIB, check_count, check_name, check_text
from watz_sdk.formats.refusal import require

PAGE_SIZE = 65536
MEMORY_LIMIT = 512 * MIB
_MOST_SECRETS = 16
_MOST_VERIFIERS = 8


@dataclass(frozen=True)
class Manifest:
    memory: int = 16 * MIB
    secrets: tuple[str, ...] = ("default",)
    verifiers: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        require(
            type(self.memory) is int
            and 0 <= self.memory <= MEMORY_LIMIT
            and self.memory % PAGE_SIZE == 0,
            "An app's memory must be a multiple of 64 KiB, up to the limit of 512 MiB.",
        )
        check_count(self.secrets, 0, _MOST_SECRETS, "secrets")
        for secret in self.secrets:
            check_name(secret, "secret name")
        check_count(self.verifiers, 0, _MOST_VERIFIERS, "verifiers")
        for verifier in self.verifiers:
            check_text(verifier, 1, 255, "a verifier's address")

    def encode(self) -> bytes:
        return cbor.encode(
            {"memory": self.memory, "secrets": self.secrets, "verifiers": self.verifiers}
        )

    @classmethod
    def decode(cls, data: bytes) -> Self:
        reader = cbor.Reader(data)
        reader.map(3)
        memory = reader.expect("memory").uint()
        secrets = reader.expect("secrets").items(reader.text, _MOST_SECRETS)
        verifiers = reader.expect("verifiers").items(reader.text, _MOST_VERIFIERS)
        reader.end()
        return cls(memory, secrets, verifiers)
