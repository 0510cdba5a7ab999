"""The C formats, under sanitizers, agree with the shared vectors and with the Python side."""

import random
import subprocess
from collections import defaultdict
from dataclasses import dataclass

import pytest

from watz_sdk.codes import Code
from watz_sdk.formats import handshake, keys, mqtt
from watz_sdk.formats.channel import RECORD_SIZE, Channel, Msg2, SecretRequest
from watz_sdk.formats.evidence import Evidence, Firmware, Kind, SealedIdentity
from watz_sdk.formats.launch import LaunchRecord
from watz_sdk.formats.manifest import Manifest
from watz_sdk.formats.refusal import Refusal
from watz_sdk.paths import SOURCE_ROOT, built

# What a board only writes; it reads the rest.
WRITTEN = {"evidence", "msg0", "msg2", "enrol-request", "state", "fetch", "log"}
GIVEN = {"input", "signer", "attester_private", "attester_point", "trusted"}
# Values that the C readers use on the way, but do not hand out.
INTERNAL = {"bundle": {"manifest", "bundle_hash"}, "msg1": {"verifier_point", "shared"}}
SIGNED = ["key-list", "bundle", "launch", "desired-state", "msg1"]


def parse_fields(words):
    fields = defaultdict(list)
    for word in words:
        name, value = word.split("=")
        fields[name].append(value)
    return dict(fields)


def as_word(value):
    if isinstance(value, bytes):
        return value.hex()
    return value if isinstance(value, str) else str(int(value))


@dataclass
class Row:
    format: str
    case: str
    code: int
    fields: dict[str, list[str]]

    def __getitem__(self, name):
        return bytes.fromhex(self.fields[name][0])

    def __str__(self):
        return f"{self.format}/{self.case}"


def load(*files):
    for file in files:
        for line in (SOURCE_ROOT / "tests/vectors" / file).read_text().splitlines():
            if not line.startswith("#"):
                format, case, code, *words = line.split(" ")
                yield Row(format, case, int(code), parse_fields(words))


GOOD = list(load("good.txt", "handshake.txt"))
BAD = list(load("bad.txt"))
BOARD_KEY = next(row["attestation_private"] for row in GOOD if "attestation_private" in row.fields)


@pytest.fixture(scope="module")
def wire():
    program = built("linux-tests/bin/wire-runner")
    pipe = subprocess.PIPE
    with subprocess.Popen([program], stdin=pipe, stdout=pipe, text=True) as process:

        def ask(format, fields=None, **more):
            words = [
                f"{name}={as_word(value)}"
                for name, values in ((fields or {}) | more).items()
                for value in (values if isinstance(values, list) else [values])
            ]
            print(format, *words, file=process.stdin, flush=True)
            *answer, code = process.stdout.readline().split()
            return Row(format, "answer", int(code), parse_fields(answer))

        yield ask
    assert process.returncode == 0


def smallest(format):
    return min((row for row in GOOD if row.format == format), key=lambda row: len(row["input"]))


def flips(data):
    for bit in range(8 * len(data)):
        changed = bytearray(data)
        changed[bit // 8] ^= 1 << bit % 8
        yield bytes(changed)


def cuts(data):
    return (data[:size] for size in range(len(data)))


def sealed_secret(channel, secret):
    pieces = (secret[at : at + RECORD_SIZE] for at in range(0, len(secret), RECORD_SIZE))
    records = (channel.seal_record(index, piece) for index, piece in enumerate(pieces))
    return channel.seal_grant(7, len(secret)) + b"".join(records)


def received(answer):
    return bytes.fromhex("".join(answer.fields.get("record", [])))


def is_wiped(wire):
    return not any(wire("attester")["memory"])


@pytest.mark.parametrize("row", [r for r in GOOD if r.format not in {*WRITTEN, "msg3"}], ids=str)
def test_reader_finds_the_values_of_a_good_vector(wire, row):
    hidden = GIVEN | INTERNAL.get(row.format, set())
    answer = wire(row.format, {name: row.fields[name] for name in GIVEN & row.fields.keys()})
    assert answer.code == Code.OK
    assert answer.fields == {name: row.fields[name] for name in row.fields.keys() - hidden}


@pytest.mark.parametrize("row", [r for r in GOOD if r.format == "msg3"], ids=str)
def test_attester_opens_the_secret_of_a_good_vector(wire, row):
    answer = wire("msg3", input=row["input"], down=row["down"])
    assert (answer.code, answer.fields["version"]) == (Code.OK, row.fields["version"])
    assert received(answer) == row["data"]


@pytest.mark.parametrize("row", [r for r in GOOD if r.format in WRITTEN - {"msg0"}], ids=str)
def test_writer_makes_the_bytes_of_a_good_vector(wire, row):
    answer = wire(row.format, row.fields, input=b"", attestation_private=BOARD_KEY)
    assert answer["input"] == row["input"]
    assert all(row.fields[name] == values for name, values in answer.fields.items())


@pytest.mark.parametrize("row", [r for r in BAD if r.format not in WRITTEN], ids=str)
def test_reader_refuses_a_bad_vector_with_its_code(wire, row):
    assert Code(wire(row.format, row.fields).code) == Code(row.code)


@pytest.mark.parametrize("format", SIGNED)
def test_every_flipped_bit_and_every_cut_is_refused(wire, format):
    row = smallest(format)
    given = {name: row.fields[name] for name in GIVEN & row.fields.keys()}
    for damaged in (*flips(row["input"]), *cuts(row["input"])):
        assert wire(format, given, input=damaged).code != Code.OK, damaged.hex()


def test_damaged_msg3_gives_no_byte_of_the_secret_and_wipes_the_keys(wire):
    channel = Channel(b"", b"", up=b"", down=random.Random(1).randbytes(16))
    msg3 = sealed_secret(channel, b"the model's weights")
    for damage, code in ((flips, Code.MESSAGE_ALTERED), (cuts, Code.STREAM_CUT)):
        for damaged in damage(msg3):
            answer = wire("msg3", input=damaged, down=channel.down)
            assert (answer.code, received(answer)) == (code, b"")
            assert "left" not in answer.fields or not any(answer["left"])
            assert is_wiped(wire)


def test_both_sides_judge_random_damage_to_a_manifest_alike(wire):
    rng = random.Random(2)
    good = Manifest(secrets=("default", "a-b_c"), verifiers=("é€😀.example:443",)).encode()
    verdicts = set()
    for _ in range(5000):
        data = bytearray(good)
        at = rng.randrange(len(data))
        data[at : at + rng.choice((0, 1, 1, 2))] = rng.randbytes(rng.choice((0, 1, 1, 2)))
        try:
            Manifest.decode(bytes(data))
            expected = Code.OK
        except Refusal as refusal:
            expected = refusal.code
        verdicts.add(expected)
        assert wire("manifest", input=bytes(data)).code == expected, data.hex()
    assert verdicts == {Code.OK, Code.MALFORMED}


def test_launch_record_allows_only_its_board_and_its_release(wire):
    other, key = keys.new_key(), keys.new_key()
    board, first = b"d" * 16, b"1" * 32
    record = LaunchRecord(board.hex(), "app", 1, first).sign(key)
    given = {"input": record, "signer": [keys.point_of(other), keys.point_of(key)]}

    def verdict(device, release):
        return wire("launch", given, on_device=device, with_release=release).code

    assert verdict(board, first) == Code.OK
    assert verdict(b"e" * 16, first) == Code.WRONG_DEVICE
    assert verdict(board, b"3" * 32) == Code.RELEASE_NOT_ALLOWED


def random_evidence(rng, key, longest):
    def number():
        return 2**64 - 1 if longest else rng.getrandbits(rng.choice((4, 8, 16, 32, 64)))

    def size(least, most):
        return most if longest else rng.randint(least, most)

    kind = Kind.CHANNEL if longest else rng.choice(list(Kind))
    hashes = [rng.randbytes(32) for _ in range(6)]
    identity = SealedIdentity("a" * size(1, 63), *hashes[:4], number(), number())
    return Evidence(
        rng.randbytes(size(8, 64)),
        kind,
        keys.point_of(key),
        Firmware("b" * size(0, 31), number(), *hashes[4:]),
        *(rng.random() < 0.5 for _ in range(3)),
        None if kind is Kind.PLATFORM else identity,
    )


def evidence_fields(evidence, key):
    firmware, identity = evidence.firmware, evidence.identity
    return {
        "attestation_private": key.private_numbers().private_value.to_bytes(32),
        "key": evidence.attestation_key,
        "anchor": evidence.anchor,
        "kind": evidence.kind,
        "secure_boot": evidence.secure_boot,
        "emulated": evidence.emulated,
        "protected": evidence.memory_protected,
        **vars(firmware),
        "board": firmware.board.encode(),
        **({**vars(identity), "app": identity.app.encode()} if identity else {}),
    }


def test_python_accepts_the_evidence_that_c_writes(wire):
    rng, key = random.Random(3), keys.new_key()
    for longest in (True, *[False] * 100):
        evidence = random_evidence(rng, key, longest)
        answer = wire("evidence", evidence_fields(evidence, key))
        assert Evidence.verify(answer["input"]) == evidence


@pytest.mark.parametrize(
    ("change", "code"),
    [
        ({"anchor": bytes(7)}, Code.BAD_ARGUMENT),
        ({"anchor": bytes(65)}, Code.BAD_ARGUMENT),
        ({"kind": Kind.PLATFORM}, Code.BAD_ARGUMENT),
        ({"kind": 5}, Code.BAD_ARGUMENT),
        ({"app": []}, Code.BAD_ARGUMENT),
        ({"app": b"a" * 64}, Code.BAD_ARGUMENT),
        ({"app": b"Upper"}, Code.BAD_ARGUMENT),
        ({"board": b"b" * 32}, Code.BAD_ARGUMENT),
        ({"room": 600}, Code.SHORT_BUFFER),
    ],
    ids=str,
)
def test_claims_that_do_not_fit_give_no_evidence(wire, change, code):
    key = keys.new_key()
    evidence = random_evidence(random.Random(4), key, longest=True)
    assert wire("evidence", evidence_fields(evidence, key) | change).code == code


@pytest.mark.parametrize("size", [0, 1, RECORD_SIZE, RECORD_SIZE + 1, 3 * RECORD_SIZE])
def test_attester_gets_a_secret_from_the_python_verifier(wire, size):
    verifier, secret = keys.new_key(), random.Random(size).randbytes(size)
    name, evidence = "n" * 63, b"e" * 1024

    msg1, channel = handshake.answer_msg0(
        wire("msg0")["input"], verifier, keys.new_key(), b"s" * 16
    )
    trusted = [keys.point_of(keys.new_key()), keys.point_of(verifier)]
    assert wire("msg1", input=msg1, trusted=trusted)["anchor"] == channel.anchor

    msg2 = Msg2.decode(wire("msg2", secret=name.encode(), evidence=evidence)["input"])
    assert msg2.session == channel.session
    assert SecretRequest.decode(channel.open_msg2(msg2)) == SecretRequest(name, evidence)
    # A second msg2 would use the nonce again.
    assert wire("msg2", secret=b"other", evidence=evidence).code == Code.BAD_CONTEXT

    answer = wire("msg3", input=sealed_secret(channel, secret))
    assert (answer.code, received(answer)) == (Code.OK, secret)
    assert is_wiped(wire)


def test_false_verifier_gets_no_msg2(wire):
    msg0 = wire("msg0")["input"]
    msg1, _ = handshake.answer_msg0(msg0, keys.new_key(), keys.new_key(), b"s" * 16)
    assert wire("msg2", secret=b"default", evidence=b"e").code == Code.BAD_CONTEXT
    assert wire("msg1", input=msg1, trusted=keys.point_of(keys.new_key())).code == (
        Code.FALSE_VERIFIER
    )
    assert is_wiped(wire)
    assert wire("msg2", secret=b"default", evidence=b"e").code == Code.BAD_CONTEXT


def test_longest_state_fits_its_buffer(wire):
    most = 2**64 - 1
    outcome = "rolled_back", 70, 2**32 - 1, "d" * 256
    app = mqtt.AppState("a" * 63, bytes(32), most, *outcome, most, bytes(32), bytes(1024))
    fields = {
        "app": app.name.encode(),
        "release": app.release,
        "launch_sequence": most,
        "phase": app.phase.encode(),
        "code": app.code,
        "exit_status": app.exit_status,
        "detail": app.detail.encode(),
        "actual_sequence": most,
        "actual_release": app.actual_release,
        "output": app.output,
    }
    board = {"sequence": most, "target": b"t" * 64, "secure_memory": most, "free_disk": most}
    answer = wire("state", {name: [value] * 16 for name, value in fields.items()}, **board)
    assert mqtt.State.decode(answer["input"]) == mqtt.State(most, (app,) * 16, "t" * 64, most, most)
