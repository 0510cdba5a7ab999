"""Attestation results: EAR (draft-ietf-rats-ear-04) as a JWT, and the keys to check them."""

from functools import lru_cache
from importlib.metadata import version

from jwt.utils import base64url_encode
from pydantic_core import to_json

from watz_sdk.codes import Code
from watz_sdk.formats import keys
from watz_sdk.formats.evidence import Evidence
from watz_verifier.attestation.appraisal import describe_evidence
from watz_verifier.keys.online import OnlineKeys

PROFILE = "tag:ietf.org,2026:rats/ear#04"
_VERIFIER = {"developer": "urn:watz", "build": f"watz {version('watz')}"}
_LIFETIME_SECONDS = 300

# Values of draft-ietf-rats-ar4si. Below 32 affirms, and from 96 on contraindicates.
_GOOD, _UNSAFE, _BAD, _UNRECOGNISED = 2, 32, 96, 97
_FAULTS = {
    Code.DEVICE_NOT_ENDORSED: {"instance-identity": _UNRECOGNISED},
    Code.EMULATED_DEVICE: {"hardware": _BAD},
    Code.MEMORY_UNPROTECTED: {"runtime-opaque": _BAD},
    Code.SECURE_BOOT_OFF: {"configuration": _BAD},
    Code.FIRMWARE_NOT_ACCEPTED: {"executables": _BAD},
    Code.FIRMWARE_TOO_OLD: {"executables": _BAD},
    Code.RELEASE_NOT_APPROVED: {"executables": _BAD},
}


def claims_for(
    evidence: Evidence, nonce: bytes, code: Code, vetted: bool, now: int
) -> tuple[str, dict[str, object]]:
    """Return the status, and the token's claims."""
    if code is Code.OK:
        vector = {
            "instance-identity": _GOOD,
            "configuration": _GOOD,
            "executables": _GOOD if vetted else _UNSAFE,
            "hardware": _UNSAFE if evidence.emulated else _GOOD,
            "runtime-opaque": _GOOD if evidence.memory_protected else _UNSAFE,
        }
        status = "affirming" if max(vector.values()) < _UNSAFE else "warning"
    else:
        vector, status = _FAULTS.get(code, {"instance-identity": _BAD}), "contraindicated"
    appraisal = {
        "ear_status": status,
        "ear_trustworthiness_vector": vector,
        "ear_attester_claims": describe_evidence(evidence),
        "ear_verifier_claims": {"verdict": code.slug},
    }
    return status, {
        "eat_profile": PROFILE,
        "iat": now,
        "exp": now + _LIFETIME_SECONDS,
        "ear_verifier_id": _VERIFIER,
        "eat_nonce": _text(nonce),
        "submods": {"watz": appraisal},
    }


def sign(online: OnlineKeys, claims: dict[str, object]) -> str:
    signed = _header(online.listed.verifier_keys[0]) + b"." + base64url_encode(to_json(claims))
    return f"{signed.decode()}.{_text(keys.sign(online.verifier, signed, repeatable=False))}"


def public_key(point: bytes) -> dict[str, str]:
    place = {"x": _text(point[1:33]), "y": _text(point[33:]), "kid": keys.key_id(point).hex()}
    return {"kty": "EC", "crv": "P-256", "alg": "ES256", "use": "sig", **place}


@lru_cache(maxsize=4)
def _header(point: bytes) -> bytes:
    return base64url_encode(
        to_json({"alg": "ES256", "typ": "JWT", "kid": keys.key_id(point).hex()})
    )


def _text(data: bytes) -> str:
    return base64url_encode(data).decode()
