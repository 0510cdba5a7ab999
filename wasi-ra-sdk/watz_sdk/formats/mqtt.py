"""The payloads of the topics under `watz/ID/`."""

from dataclasses import astuple, dataclass
from typing import Self

from watz_sdk.formats import cbor, fields
from watz_sdk.formats.refusal import require

CHUNK_SIZE = 262144
PACKED_LIMIT = CHUNK_SIZE + 1024
LOG_LIMIT = 16384
OUTPUT_LIMIT = 1024
PHASES = ("fetching", "trial", "running", "exited", "stopped", "failed", "rolled_back")
# The longest that a connected board goes without a report.
REPORT_SECONDS = 2400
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
    actual_sequence: int = 0  # the launch that the board runs, or will fall back to
    actual_release: bytes | None = None
    output: bytes = b""  # the last of a failed launch

    def __post_init__(self) -> None:
        fields.check_name(self.name, "app name")
        fields.check_digests(self.release)
        fields.check_uints(self.launch_sequence, self.code, self.exit_status, self.actual_sequence)
        _check_optional_digest(self.actual_release)
        fields.check_count(self.output, 0, OUTPUT_LIMIT, "bytes of last output")
        require(self.phase in PHASES, "The app is in no known phase.")
        fields.check_text(self.detail, 0, 256, "a detail")


@dataclass(frozen=True)
class State:
    """`up/state`"""

    desired_sequence: int
    apps: tuple[AppState, ...] = ()
    target: str = ""
    secure_memory: int = 0
    free_disk: int = 0

    def __post_init__(self) -> None:
        fields.check_uints(self.desired_sequence, self.secure_memory, self.free_disk)
        fields.check_text(self.target, 0, 64, "a target")
        fields.check_count(self.apps, 0, _MOST_APP_STATES, "apps in a state")

    def encode(self) -> bytes:
        apps = [_items(app) for app in self.apps]
        return cbor.message(
            self.desired_sequence, apps, self.target, self.secure_memory, self.free_disk
        )

    @classmethod
    def decode(cls, data: bytes) -> Self:
        reader = cbor.Reader.message(data, 5)

        def read_app() -> AppState:
            reader.array(10)
            name, release, sequence = reader.text(), reader.blob(), reader.uint()
            outcome = reader.text(), reader.uint(), reader.uint(), reader.text()
            actual = reader.uint(), reader.blob() or None
            return AppState(name, release, sequence, *outcome, *actual, reader.blob())

        sequence, apps = reader.uint(), reader.items(read_app, _MOST_APP_STATES)
        state = cls(sequence, apps, reader.text(), reader.uint(), reader.uint())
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
    base: bytes | None = None  # the hash of a bundle that the board has

    def __post_init__(self) -> None:
        _check_place(self.bundle_hash, self.offset)
        _check_optional_digest(self.base)

    def encode(self) -> bytes:
        return cbor.message(*_items(self))

    @classmethod
    def decode(cls, data: bytes) -> Self:
        reader = cbor.Reader.message(data, 3)
        fetch = cls(reader.blob(), reader.uint(), reader.blob() or None)
        reader.end()
        return fetch


@dataclass(frozen=True)
class Chunk:
    """`down/chunk`. `packing.unpack` gives its part of the bundle."""

    bundle_hash: bytes
    offset: int
    packed: bytes
    base: bytes | None = None  # set if it is a delta

    def __post_init__(self) -> None:
        _check_place(self.bundle_hash, self.offset)
        _check_optional_digest(self.base)
        fields.check_count(self.packed, 1, PACKED_LIMIT, "bytes in a chunk")

    def encode(self) -> bytes:
        return cbor.message(*_items(self))

    @classmethod
    def decode(cls, data: bytes) -> Self:
        reader = cbor.Reader.message(data, 4)
        chunk = cls(reader.blob(), reader.uint(), reader.blob(), reader.blob() or None)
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


def _items(message: AppState | Fetch | Chunk) -> list[object]:
    return [b"" if value is None else value for value in vars(message).values()]


def _check_optional_digest(digest: bytes | None) -> None:
    if digest is not None:
        fields.check_digests(digest)


def _check_place(bundle_hash: bytes, offset: int) -> None:
    fields.check_digests(bundle_hash)
    fields.check_uints(offset)
    require(offset % CHUNK_SIZE == 0, f"A chunk starts at a multiple of {CHUNK_SIZE}.")
