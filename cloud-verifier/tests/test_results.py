"""Appraisal for other services, checked by implementations that we did not write."""

import base64
import json
import subprocess

import cbor2
import jwt
import pytest

from watz_sdk.formats.evidence import Kind
from watz_sdk.paths import built

from .fleet import module


def challenge(client):
    return bytes.fromhex(client.call("POST", "/v1/challenges")["nonce"])


def verify(http, nonce, evidence):
    body = {"nonce": nonce.hex(), "evidence": base64.b64encode(evidence).decode()}
    return http.post("/v1/verify", json=body).json()


@pytest.fixture
def http(fleet):
    return fleet.http(fleet.services.token)


def check_with_rust_ear(fleet, token):
    (key,) = fleet.http().get("/.well-known/jwks.json").json()["keys"]
    assert jwt.get_unverified_header(token)["kid"] == key["kid"]
    command = [built("peers/debug/check-ear"), token, json.dumps(key)]
    done = subprocess.run(command, capture_output=True, timeout=60)
    return json.loads(done.stdout) if done.returncode == 0 else None


def test_veraisons_ear_accepts_a_result_and_not_an_altered_one(fleet, http, board, app):
    nonce = challenge(fleet.client)
    result = verify(http, nonce, board.evidence(Kind.APP, nonce + b"the app's own key"))
    assert (result["status"], result["verdict"]) == ("affirming", "ok")
    understood = check_with_rust_ear(fleet, result["token"])
    appraisal = understood["submods"]["watz"]
    assert base64.urlsafe_b64decode(understood["eat_nonce"] + "=") == nonce
    assert appraisal["ear_status"] == "affirming"
    assert len(appraisal["ear_trustworthiness_vector"]) == 5
    claims = appraisal["ear_attester_claims"]
    assert (claims["device"], claims["app"]) == (board.id, app)
    assert bytes.fromhex(claims["anchor"]).endswith(b"the app's own key")

    header, _, signature = result["token"].split(".")
    forged = jwt.utils.base64url_encode(json.dumps(understood | {"iat": 5}).encode()).decode()
    assert check_with_rust_ear(fleet, f"{header}.{forged}.{signature}") is None
    assert fleet.client.attestations(board.id)[-1]["purpose"] == "verify"


def test_veraisons_cose_accepts_evidence_and_not_altered_evidence(board):
    def check(evidence):
        command = [built("peers/check-cose"), board.point.hex()]
        return subprocess.run(command, input=evidence, capture_output=True, timeout=60)

    evidence = board.evidence(Kind.APP, b"n" * 32)
    assert cbor2.loads(bytes.fromhex(check(evidence).stdout.decode()))[10] == b"n" * 32
    assert b"verification error" in check(evidence.replace(b"n" * 32, b"m" * 32)).stderr


@pytest.mark.parametrize(
    ("lies", "verdict"),
    [
        ({"kind": Kind.CHANNEL}, "wrong_evidence_kind"),
        ({"kind": Kind.PLATFORM}, "wrong_evidence_kind"),
        ({"anchor": bytes(32)}, "anchor_mismatch"),
        ({"emulated": True}, "emulated_device"),
        ({"secure_boot": False}, "secure_boot_off"),
    ],
)
def test_wrong_claim_gives_a_contraindicated_result(fleet, http, board, lies, verdict):
    nonce = challenge(fleet.client)
    result = verify(http, nonce, board.evidence(Kind.APP, nonce, **lies))
    appraisal = check_with_rust_ear(fleet, result["token"])["submods"]["watz"]
    assert result["status"] == appraisal["ear_status"] == "contraindicated"
    assert result["verdict"] == appraisal["ear_verifier_claims"]["verdict"] == verdict


def test_result_follows_the_board_and_the_release(fleet, http, app):
    def outcome(length=32):
        nonce = challenge(fleet.client)
        result = verify(http, nonce, board.evidence(Kind.APP, nonce[:length]))
        return result["status"], result["verdict"]

    board = fleet.board()
    board.seal(pushed := fleet.acting_as("developer", app).push(module(b"new"), app, board.id))
    assert outcome(length=8)[1] == "anchor_mismatch"
    assert outcome() == ("warning", "ok")
    fleet.client.retire_release(app, pushed["release"])
    assert outcome() == ("contraindicated", "release_not_approved")
    fleet.client.revoke(board.id)
    assert outcome() == ("contraindicated", "device_revoked")


def test_challenge_serves_once_and_only_its_caller(fleet, http, board):
    nonce = challenge(fleet.client)
    quote = board.evidence(Kind.APP, nonce)
    assert verify(fleet.http(fleet.token("admin")), nonce, quote)["code"] == "unknown_session"
    assert verify(http, nonce, quote.replace(nonce, bytes(32)))["code"] == "bad_signature"
    assert verify(http, nonce, quote)["verdict"] == "ok"
    assert verify(http, nonce, quote)["code"] == "replayed"
    for_enrolment = board.enrolment_request().nonce
    quote = board.evidence(Kind.APP, for_enrolment)
    assert verify(http, for_enrolment, quote)["code"] == "unknown_session"
