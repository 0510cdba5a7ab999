"""The verifier of `watz run --secret` serves its own run alone, though anyone here can reach it."""

import dataclasses
import ssl

import httpx
import pytest

from watz_provisioning.emulator.host import HostDevice
from watz_provisioning.emulator.local_verifier import SecretFile, local_verifier
from watz_sdk.codes import Code
from watz_sdk.errors import WatzError
from watz_sdk.formats.channel import SECRET_LIMIT
from watz_sdk.formats.evidence import Evidence, Firmware, Kind, SealedIdentity
from watz_sdk.formats.handshake import accept_msg1, make_msg0
from watz_sdk.formats.keys import new_key, point_of
from watz_sdk.formats.refusal import Refusal

DIGEST = bytes(32)


@pytest.fixture
def device(tmp_path):
    return HostDevice(tmp_path / "device")


@pytest.fixture
def http(device, tmp_path):
    (tmp_path / "model").write_bytes(b"one")
    with local_verifier(device, {"model": SecretFile(tmp_path / "model")}) as settings:
        trusted = ssl.create_default_context(cafile=settings["authority"])
        options = {"verify": trusted, "trust_env": False, "timeout": 120}
        with httpx.Client(base_url=settings["verifier"], **options) as http:
            yield http


@pytest.fixture
def ask(device, http):
    def ask(key=None, **changes):
        key, ephemeral = key or device._key("device"), new_key()
        msg1 = http.post("/v1/attest/handshake", content=make_msg0(ephemeral)).content
        channel = accept_msg1(msg1, ephemeral, [point_of(device.verifier_key)])
        identity = SealedIdentity("app", DIGEST, DIGEST, DIGEST, DIGEST, 1, 0)
        platform = Firmware("host", 1, DIGEST, DIGEST), False, True, False
        evidence = Evidence(channel.anchor, Kind.CHANNEL, point_of(key), *platform, identity)
        msg2 = channel.seal_msg2("model", dataclasses.replace(evidence, **changes).sign(key))
        msg3 = http.post("/v1/attest/evidence", content=msg2).content
        again = http.post("/v1/attest/evidence", content=msg2)
        assert again.headers["Watz-Code"] == str(Code.UNKNOWN_SESSION.value)
        return channel.open_msg3(msg3)

    return ask


def test_changed_file_is_a_new_version(ask, tmp_path):
    assert ask() == ask() == (1, b"one")
    (tmp_path / "model").write_bytes(b"two")
    assert ask() == (2, b"two")


@pytest.mark.parametrize(
    ("changes", "code"),
    [
        ({"key": new_key()}, Code.DEVICE_NOT_ENDORSED),
        ({"kind": Kind.APP}, Code.WRONG_EVIDENCE_KIND),
        ({"anchor": DIGEST}, Code.ANCHOR_MISMATCH),
    ],
)
def test_other_evidence_gets_no_secret(ask, changes, code):
    with pytest.raises(Refusal) as refusal:
        ask(**changes)
    assert refusal.value.code is code


def test_bad_request_is_refused_and_the_next_is_served(http, ask):
    for path in ("/", "/v1/time", "/v1/attest/handshake", "/v1/attest/evidence"):
        assert http.post(path, content=b"\xff").status_code == 400
    assert ask() == (1, b"one")


def test_secret_over_the_limit_is_refused(tmp_path):
    with (tmp_path / "large").open("wb") as file:
        file.truncate(SECRET_LIMIT + 1)
    with pytest.raises(WatzError, match="over the limit of 256 MiB"):
        SecretFile(tmp_path / "large")
