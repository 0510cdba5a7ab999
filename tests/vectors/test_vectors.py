"""The Python formats read, write and refuse exactly what the vectors say."""

import runpy
from collections import defaultdict
from dataclasses import astuple
from pathlib import Path

import pytest
from cryptography.hazmat.primitives.asymmetric import ec

from watz_sdk.formats import enrolment, handshake, keys, mqtt
from watz_sdk.formats.bundle import sign_bundle, verify_bundle
from watz_sdk.formats.channel import Channel, Msg2, SecretRequest, msg3_size
from watz_sdk.formats.desired_state import DesiredState
from watz_sdk.formats.evidence import Evidence
from watz_sdk.formats.key_list import KeyList
from watz_sdk.formats.launch import LaunchRecord
from watz_sdk.formats.manifest import Manifest
from watz_sdk.formats.refusal import Refusal

FOLDER = Path(__file__).parent
GENERATOR = runpy.run_path(str(FOLDER / "generate.py"))
ROOT_KEY, RELEASE_KEY, BOARD_KEY = (GENERATOR[n].private for n in ("ROOT", "RELEASE", "BOARD"))


class Vector:
    def __init__(self, line):
        self.format, self.case, code, *words = line.split(" ")
        self.code = int(code)
        self.fields = defaultdict(list)
        for word in words:
            name, value = word.split("=")
            self.fields[name].append(value)

    def __getitem__(self, name):
        return bytes.fromhex(self.fields[name][0])

    def __str__(self):
        return f"{self.format}/{self.case}"

    def key(self, name):
        return ec.derive_private_key(int.from_bytes(self[name]), ec.SECP256R1())


def load(name):
    return [Vector(line) for line in (FOLDER / name).read_text().splitlines() if line[0] != "#"]


def read_msg2(v):
    channel = Channel(b"", b"", up=v["up"], down=b"")
    return SecretRequest.decode(channel.open_msg2(Msg2.decode(v["input"])))


PLAIN = {
    "manifest": Manifest,
    "challenge": enrolment.Challenge,
    "enrol-request": enrolment.EnrolmentRequest,
    "enrolment": enrolment.Enrolment,
    "state": mqtt.State,
    "desired": mqtt.Desired,
    "fetch": mqtt.Fetch,
    "chunk": mqtt.Chunk,
    "log": mqtt.Log,
}
READERS = {
    "key-list": lambda v: KeyList.verify(v["input"], v["signer"]),
    "bundle": lambda v: verify_bundle(v["input"], [v["signer"]]),
    "launch": lambda v: LaunchRecord.verify(v["input"], [v["signer"]]),
    "desired-state": lambda v: DesiredState.verify(v["input"], [v["signer"]]),
    "evidence": lambda v: Evidence.verify(v["input"]),
    "msg0": lambda v: handshake.answer_msg0(v["input"], keys.new_key(), keys.new_key(), bytes(16)),
    "msg1": lambda v: handshake.accept_msg1(v["input"], v.key("attester_private"), [v["trusted"]]),
    "msg2": read_msg2,
    "msg3": lambda v: Channel(b"", b"", up=b"", down=v["down"]).open_msg3(v["input"]),
} | {name: lambda v, kind=kind: kind.decode(v["input"]) for name, kind in PLAIN.items()}
WRITERS = {
    "key-list": lambda value: value.sign(ROOT_KEY),
    "bundle": lambda b: sign_bundle(
        RELEASE_KEY, wasm_hash=b.wasm_hash, manifest=b.manifest, aot=b.aot
    ),
    "launch": lambda value: value.sign(RELEASE_KEY),
    "desired-state": lambda value: value.sign(RELEASE_KEY),
    "evidence": lambda value: value.sign(BOARD_KEY),
    "msg3": lambda got: Channel(b"", b"", b"", GENERATOR["DOWN"]).seal_grant(got[0], len(got[1])),
}
GOOD = {str(vector): vector for vector in load("good.txt")}


def test_the_files_are_what_the_generator_writes():
    for name, text in GENERATOR["files"]().items():
        assert (FOLDER / name).read_text() == text


@pytest.mark.parametrize("vector", GOOD.values(), ids=str)
def test_valid_input_is_read_and_written_back_byte_for_byte(vector):
    write = WRITERS.get(vector.format, lambda value: value.encode())
    assert write(READERS[vector.format](vector)) == vector["input"]


@pytest.mark.parametrize("vector", load("bad.txt"), ids=str)
def test_bad_input_is_refused_with_its_code(vector):
    with pytest.raises(Refusal) as refusal:
        READERS[vector.format](vector)
    assert refusal.value.code == vector.code


def test_derived_values_match():
    bundle, launch, request = (
        GOOD["bundle/plain"],
        GOOD["launch/plain"],
        GOOD["enrol-request/plain"],
    )
    assert READERS["bundle"](bundle).release == bundle["release"]
    assert READERS["launch"](launch).hash == launch["launch_hash"]
    assert enrolment.enrolment_anchor(request["nonce"], request["request"]) == request["anchor"]


@pytest.mark.parametrize("name", ["evidence/app", "evidence/platform"])
def test_each_claim_lands_in_its_own_field(name):
    v = GOOD[name]
    evidence = Evidence.verify(v["input"])
    flags = [v.fields[flag] == ["1"] for flag in ("secure_boot", "emulated", "protected")]
    assert [evidence.secure_boot, evidence.emulated, evidence.memory_protected] == flags
    assert astuple(evidence.firmware) == ("qemu-small", 5, v["optee_hash"], v["ta_hash"])
    assert evidence.device_id == v["device_id"].hex()
    if identity := evidence.identity:
        for digest in ("release", "wasm_hash", "aot_hash", "launch_hash"):
            assert getattr(identity, digest) == v[digest]
        assert (identity.launch_sequence, identity.reset_count) == (300, 2)


def test_both_ends_reproduce_the_whole_handshake():
    msg0, msg1, evidence, msg2, msg3 = load("handshake.txt")
    ephemeral = msg1.key("attester_private")
    assert handshake.make_msg0(ephemeral) == msg0["input"]

    secrets = msg0.key("verifier_key_private"), msg0.key("verifier_private")
    answer, verifier = handshake.answer_msg0(msg0["input"], *secrets, msg1["session"])
    assert answer == msg1["input"]
    attester = handshake.accept_msg1(answer, ephemeral, [msg1["trusted"]])
    assert attester == verifier == Channel(*(msg1[f] for f in ("session", "anchor", "up", "down")))

    assert attester.seal_msg2("default", evidence["input"]) == msg2["input"]
    assert Evidence.verify(read_msg2(msg2).evidence).anchor == verifier.anchor

    data = msg3["data"]
    records = verifier.seal_record(0, data[:65536]) + verifier.seal_record(1, data[65536:])
    assert verifier.seal_grant(3, len(data)) + records == msg3["input"]
    assert msg3_size(len(data)) == len(msg3["input"])
    assert attester.open_msg3(msg3["input"]) == (3, data)
