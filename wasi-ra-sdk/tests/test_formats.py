"""Properties of the formats. The fixed examples are in tests/vectors."""

import contextlib
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from watz_sdk.formats import enrolment, handshake, keys, mqtt
from watz_sdk.formats.bundle import sign_bundle, verify_bundle
from watz_sdk.formats.channel import Channel, Msg2, SecretRequest
from watz_sdk.formats.desired_state import DesiredApp, DesiredState
from watz_sdk.formats.evidence import Evidence, Firmware, Kind, SealedIdentity
from watz_sdk.formats.fields import NAME_PATTERN
from watz_sdk.formats.key_list import KeyList
from watz_sdk.formats.launch import LaunchRecord
from watz_sdk.formats.manifest import Manifest
from watz_sdk.formats.refusal import Refusal
from watz_sdk.formats.signed import Envelope, sign_document

quick = settings(max_examples=40, derandomize=True, deadline=None, database=None)

KEY, EPHEMERAL = keys.new_key(), keys.new_key()
POINT, DIGEST = keys.point_of(KEY), bytes(range(32))
DEVICE = keys.device_id(POINT)
MSG1, CHANNEL = handshake.answer_msg0(
    handshake.make_msg0(EPHEMERAL), KEY, keys.new_key(), bytes(16)
)
LAUNCH = LaunchRecord(DEVICE, "app", 1, DIGEST, (b"a",), (b"A=b",))
IDENTITY = SealedIdentity("app", DIGEST, DIGEST, DIGEST, DIGEST, 1, 0)
FIRMWARE = Firmware("board", 1, DIGEST, DIGEST)
EVIDENCE = Evidence(DIGEST, Kind.CHANNEL, POINT, FIRMWARE, True, False, True, IDENTITY)
DESIRED = DesiredState(DEVICE, 1, (DesiredApp("app", b"launch", DIGEST, DIGEST, 9),))


def read_msg2(data):
    message = Msg2.decode(data)
    # The verifier finds the keys by the session's id.
    channel = CHANNEL if message.session == CHANNEL.session else Channel(b"", b"", bytes(16), b"")
    return SecretRequest.decode(channel.open_msg2(message))


DOCUMENTS = {
    "watz-keys": (KeyList(1, *[(POINT,)] * 3).sign(KEY), lambda d: KeyList.verify(d, POINT)),
    "watz-launch": (LAUNCH.sign(KEY), lambda d: LaunchRecord.verify(d, [POINT])),
    "watz-desired": (DESIRED.sign(KEY), lambda d: DesiredState.verify(d, [POINT])),
    "eat+cwt": (EVIDENCE.sign(KEY), Evidence.verify),
}
PROTECTED = DOCUMENTS | {
    "bundle": (
        sign_bundle(KEY, wasm_hash=DIGEST, manifest=Manifest(), aot=b"code"),
        lambda d: verify_bundle(d, [POINT]),
    ),
    "msg1": (MSG1, lambda d: handshake.accept_msg1(d, EPHEMERAL, [POINT])),
    "msg2": (CHANNEL.seal_msg2("default", b"evidence"), read_msg2),
    "msg3": (CHANNEL.seal_grant(1, 5) + CHANNEL.seal_record(0, b"model"), CHANNEL.open_msg3),
}
PLAIN = [
    Manifest(verifiers=("host",)),
    enrolment.Challenge(DIGEST),
    enrolment.EnrolmentRequest(DIGEST, b"request", b"evidence"),
    enrolment.Enrolment("certificate", "authority", "host", 8883),
    mqtt.State(1, (mqtt.AppState("app", DIGEST, 1, "running"),)),
    mqtt.Desired(b"keys", b"state"),
    mqtt.Fetch(DIGEST, 0),
    mqtt.Chunk(DIGEST, 0, b"data"),
    mqtt.Log("app", bytes(8), 0, 1, b"text"),
]
EXAMPLES = [*PROTECTED.values(), *((value.encode(), value.decode) for value in PLAIN)]


def tuples(items, least=0, most=4):
    return st.lists(items, min_size=least, max_size=most).map(tuple)


names = st.from_regex(NAME_PATTERN, fullmatch=True)
digests = st.binary(min_size=32, max_size=32)
uints = st.integers(0, 2**64 - 1)
strings = st.binary().map(lambda string: string.replace(b"\0", b""))
texts = st.text(min_size=1, max_size=60)
phases = st.sampled_from(mqtt.PHASES)
app_states = st.builds(mqtt.AppState, names, digests, uints, phases, uints, uints, texts)


@quick
@given(
    st.builds(Manifest, st.integers(0, 8192).map(lambda n: n << 16), tuples(names), tuples(texts))
    | st.builds(mqtt.State, uints, tuples(app_states))
    | st.builds(mqtt.Log, names, st.just(bytes(8)), uints, st.integers(1, 2), st.binary(min_size=1))
)
def test_messages_survive_a_round_trip(value):
    assert type(value).decode(value.encode()) == value


@quick
@given(
    st.builds(LaunchRecord, st.just(DEVICE), names, uints, digests, tuples(strings))
    | st.builds(
        DesiredState,
        st.just(DEVICE),
        uints,
        tuples(st.builds(DesiredApp, names, st.binary(), digests, digests, uints)),
    )
)
def test_signed_documents_survive_a_round_trip(value):
    assert type(value).verify(value.sign(KEY), [POINT]) == value


@quick
@given(st.builds(Firmware, texts, uints, digests, digests), *[st.booleans()] * 3)
def test_evidence_survives_a_round_trip(firmware, secure_boot, emulated, protected):
    evidence = Evidence(
        DIGEST, Kind.APP, POINT, firmware, secure_boot, emulated, protected, IDENTITY
    )
    assert Evidence.verify(evidence.sign(KEY)) == evidence


@pytest.mark.parametrize("name", PROTECTED)
def test_every_flipped_bit_is_refused(name):
    data, read = PROTECTED[name]
    read(data)
    for bit in range(8 * len(data)):
        with pytest.raises(Refusal):
            read((int.from_bytes(data) ^ 1 << bit).to_bytes(len(data)))


def spliced(data, place, removed, inserted):
    place %= len(data)
    return data[:place] + inserted + data[place + removed :]


@settings(quick, max_examples=200)
@given(st.integers(0, 999), st.integers(0, 9), st.binary(max_size=12))
def test_damaged_or_arbitrary_bytes_only_ever_raise_a_refusal(place, removed, inserted):
    for data, read in EXAMPLES:
        for damaged in (inserted, spliced(data, place, removed, inserted)):
            with contextlib.suppress(Refusal):
                read(damaged)
    for name, (data, read) in DOCUMENTS.items():  # and behind a good signature
        payload = Envelope.parse(data, f"application/{name}").unverified_payload
        damaged = spliced(payload, place, removed, inserted)
        with contextlib.suppress(Refusal):
            read(sign_document(KEY, f"application/{name}", damaged))


@pytest.mark.parametrize(
    "write",
    [
        lambda: Manifest(memory=-65536),
        lambda: Manifest(verifiers=("\ud800",)),
        lambda: replace(LAUNCH, device_id=DEVICE.upper() + "A"),
        lambda: replace(LAUNCH, sequence=2**64),
        lambda: replace(LAUNCH, arguments=(b"a" * 32768,)).sign(KEY),
        lambda: replace(DESIRED, apps=DESIRED.apps * 17),
        lambda: replace(EVIDENCE, identity=None),
        lambda: EVIDENCE.sign(EPHEMERAL),
        lambda: KeyList(1, (POINT,), (), (POINT,)),
        lambda: sign_bundle(KEY, wasm_hash=b"short", manifest=Manifest(), aot=b""),
        lambda: CHANNEL.seal_grant(1, (256 << 20) + 1),
        lambda: mqtt.Log("app", bytes(8), 0, 1, bytes(16385)),
    ],
)
def test_invalid_values_are_not_written(write):
    with pytest.raises(Refusal):
        write()
