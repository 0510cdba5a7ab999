"""The payloads of the topics under `watz/ID/`."""

from dataclasses import astuple, dataclass
from typing import Self

from watz_sdk.formats import cbor, fields
from watz_sdk.formats.refusal import require

CHUNK_SIZE = 262144
LOG_LIMIT = 16384
PHASES = ("fetching", "running", "exited", "failed")
STDOUT, STDERR = 1, 2
# The gateway bans a board by giving it this role in Mosquitto's dynamic security plugin.
CONTROL_TOPIC, BANNED_ROLE = "$CONTROL/dynamic-security/v1", "banned"
# The protocol sets no bound, but an honest board lists at most its old and its new apps.
_MOST_APP_STATES = 64


@dataclass(frozen=True)
class AppState:
    name: str
    release: bytes
    launch_sequence: int
    phase: str
    code: int = 0
    exit_status: int = 0
    detail: str = ""

    def __post_init__(self) -> None:
        fields.check_name(self.name, "app name")
        fields.check_digests(self.release)
        fields.check_uints(self.launch_sequence, self.code, self.exit_status)
        require(self.phase in PHASES, "The app is in no known phase.")
        fields.check_text(self.detail, 0, 256, "a detail")


@dataclass(frozen=True)
class State:
    """`up/state`"""

    desired_sequence: int
    apps: tuple[AppState, ...] = ()

    def __post_init__(self) -> None:
        fields.check_uints(self.desired_sequence)
        fields.check_count(self.apps, 0, _MOST_APP_STATES, "apps in a state")

    def encode(self) -> bytes:
        return cbor.message(*astuple(self))

    @classmethod
    def decode(cls, data: bytes) -> Self:
        reader = cbor.Reader.message(data, 2)

        def read_app() -> AppState:
            reader.array(7)
            name, release, sequence = reader.text(), reader.blob(), reader.uint()
            phase, code, exit_status = reader.text(), reader.uint(), reader.uint()
            return AppState(name, release, sequence, phase, code, exit_status, reader.text())

        state = cls(reader.uint(), reader.items(read_app, _MOST_APP_STATES))
        reader.end()
        return state


@dataclass(frozen=True)
class Desired:
    """`down/desired`: two signed documents."""

    key_list: bytes
    desired_state: bytes

    def encode(self) -> bytes:
        return cbor.message(*astuple(self))

    @classmethod
    def decode(cls, data: bytes) -> Self:
        reader = cbor.Reader.message(data, 2)
        desired = cls(reader.blob(), reader.blob())
        reader.end()
        return desired


@dataclass(frozen=True)
class Fetch:
    """`up/fetch`"""

    bundle_hash: bytes
    offset: int

    def __post_init__(self) -> None:
        _check_place(self.bundle_hash, self.offset)

    def encode(self) -> bytes:
        return cbor.message(*astuple(self))

    @classmethod
    def decode(cls, data: bytes) -> Self:
        reader = cbor.Reader.message(data, 2)
        fetch = cls(reader.blob(), reader.uint())
        reader.end()
        return fetch


@dataclass(frozen=True)
class Chunk:
    """`down/chunk`"""

    bundle_hash: bytes
    offset: int
    data: bytes

    def __post_init__(self) -> None:
        _check_place(self.bundle_hash, self.offset)
        fields.check_count(self.data, 1, CHUNK_SIZE, "bytes in a chunk")

    def encode(self) -> bytes:
        return cbor.message(*astuple(self))

    @classmethod
    def decode(cls, data: bytes) -> Self:
        reader = cbor.Reader.message(data, 3)
        chunk = cls(reader.blob(), reader.uint(), reader.blob())
        reader.end()
        return chunk


@dataclass(frozen=True)
class Log:
    """`up/log`"""

    app: str
    run: bytes
    offset: int
    stream: int
    data: bytes

    def __post_init__(self) -> None:
        fields.check_name(self.app, "app name")
        require(len(self.run) == 8, "A run id is 8 bytes.")
        fields.check_uints(self.offset)
        require(self.stream in (STDOUT, STDERR), "A log's stream is 1 or 2.")
        fields.check_count(self.data, 1, LOG_LIMIT, "bytes in a log message")

    def encode(self) -> bytes:
        return cbor.message(*astuple(self))

    @classmethod
    def decode(cls, data: bytes) -> Self:
        reader = cbor.Reader.message(data, 5)
        log = cls(reader.text(), reader.blob(), reader.uint(), reader.uint(), reader.blob())
        reader.end()
        return log


def _check_place(bundle_hash: bytes, offset: int) -> None:
    fields.check_digests(bundle_hash)
    fields.check_uints(offset)
    require(offset % CHUNK_SIZE == 0, f"A chunk starts at a multiple of {CHUNK_SIZE}.")
