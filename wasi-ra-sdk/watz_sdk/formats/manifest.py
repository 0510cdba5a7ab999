"""What an app may use."""

import re
from dataclasses import asdict, astuple, dataclass
from typing import Self

from watz_sdk.formats import cbor
from watz_sdk.formats.fields import MIB, check_count, check_name, check_text
from watz_sdk.formats.refusal import require

PAGE_SIZE = 65536
MEMORY_LIMIT = 512 * MIB
STORAGE_LIMIT = 4096 * MIB
WHOLE_CPU = 100
_MOST_SECRETS = 16
_MOST_VERIFIERS = 8
_MOST_PEERS = 16
_MOST_LISTENERS = 8
_MOST_STREAMS = 16
_ADDRESS = re.compile("(tcp|udp)://[!-~]{1,122}")
_LONGEST_WAIT = 86400


@dataclass(frozen=True)
class Health:
    """What confirms a new launch, in seconds."""

    period: int = 2  # how long it must be healthy
    interval: int = 0  # unless 0, the app must call watz_health() at least this often
    timeout: int = 120  # from its first start

    def __post_init__(self) -> None:
        require(
            all(type(time) is int and 0 <= time <= _LONGEST_WAIT for time in astuple(self)),
            f"A time of the health check is a whole number of seconds, up to {_LONGEST_WAIT}.",
        )
        require(self.period < self.timeout, "The health check's timeout must exceed its period.")


@dataclass(frozen=True)
class Manifest:
    memory: int = 16 * MIB
    secrets: tuple[str, ...] = ("default",)
    verifiers: tuple[str, ...] = ()
    storage: int = 64 * MIB
    cpu: int = WHOLE_CPU  # percent of one CPU
    connect: tuple[str, ...] = ()
    listen: tuple[str, ...] = ()
    streams: tuple[str, ...] = ()
    confidential: bool = False  # the code travels and rests encrypted
    health: Health = Health()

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
        require(
            type(self.storage) is int and 0 <= self.storage <= STORAGE_LIMIT,
            "An app's storage is limited to 4 GiB.",
        )
        require(
            type(self.cpu) is int and 1 <= self.cpu <= WHOLE_CPU,
            "An app's share of a CPU is a whole percentage, from 1 to 100.",
        )
        check_count(self.connect, 0, _MOST_PEERS, "addresses to connect to")
        check_count(self.listen, 0, _MOST_LISTENERS, "addresses to listen on")
        for address in (*self.connect, *self.listen):
            require(
                bool(_ADDRESS.fullmatch(address)),
                "An address is tcp://HOST:PORT or udp://HOST:PORT, in up to 128 ASCII characters.",
            )
        check_count(self.streams, 0, _MOST_STREAMS, "streams")
        for stream in self.streams:
            check_name(stream, "stream name")
        require(type(self.confidential) is bool, "`confidential` is true or false.")

    def encode(self) -> bytes:
        return cbor.encode(asdict(self) | {"health": astuple(self.health)})

    @classmethod
    def decode(cls, data: bytes) -> Self:
        reader = cbor.Reader(data)
        reader.map(10)
        manifest = cls(
            reader.expect("memory").uint(),
            reader.expect("secrets").items(reader.text, _MOST_SECRETS),
            reader.expect("verifiers").items(reader.text, _MOST_VERIFIERS),
            reader.expect("storage").uint(),
            reader.expect("cpu").uint(),
            reader.expect("connect").items(reader.text, _MOST_PEERS),
            reader.expect("listen").items(reader.text, _MOST_LISTENERS),
            reader.expect("streams").items(reader.text, _MOST_STREAMS),
            reader.expect("confidential").boolean(),
            _read_health(reader.expect("health")),
        )
        reader.end()
        return manifest


def _read_health(reader: cbor.Reader) -> Health:
    reader.array(3)
    return Health(reader.uint(), reader.uint(), reader.uint())
