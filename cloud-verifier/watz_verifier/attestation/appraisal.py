"""Decides whether signature-checked evidence earns a certificate or a secret. No I/O.

Checks stand in the order of their codes, and a fact that is missing refuses.
"""

from dataclasses import dataclass

from pydantic import JsonValue

from watz_sdk.codes import Code
from watz_sdk.formats.evidence import Evidence, Firmware, Kind
from watz_sdk.formats.manifest import Manifest
from watz_verifier.secrets.store import StoredSecret


@dataclass(frozen=True)
class Refused:
    code: Code
    claim: str
    expected: JsonValue
    observed: JsonValue


@dataclass(frozen=True)
class BoardFacts:
    development: bool
    standing: str | None  # of the evidence's key
    group: str | None
    accepted_firmware: tuple[Firmware, ...]


@dataclass(frozen=True)
class ApprovedRelease:
    id: bytes
    wasm_hash: bytes
    manifest: Manifest


@dataclass(frozen=True)
class AppFacts:
    """About the app that the evidence names."""

    releases: tuple[ApprovedRelease, ...]
    secret: StoredSecret | None


def appraise_enrolment(evidence: Evidence, anchor: bytes, board: BoardFacts) -> Refused | None:
    return _check_binding(evidence, Kind.PLATFORM, anchor) or _check_board(evidence, board)


def appraise_request(
    evidence: Evidence, anchor: bytes, secret_name: str, board: BoardFacts, app: AppFacts
) -> Refused | StoredSecret:
    """Return the secret that may go out, or why none may."""
    return (
        _check_binding(evidence, Kind.CHANNEL, anchor)
        or _check_board(evidence, board)
        or _check_release(evidence, secret_name, app)
        or _granted_secret(secret_name, board, app)
    )


def describe_firmware(firmware: Firmware) -> dict[str, JsonValue]:
    return {
        "board": firmware.board,
        "version": firmware.version,
        "optee_hash": firmware.optee_hash.hex(),
        "ta_hash": firmware.ta_hash.hex(),
    }


def _check_binding(evidence: Evidence, kind: Kind, anchor: bytes) -> Refused | None:
    if evidence.kind is not kind:
        names = kind.name.lower(), evidence.kind.name.lower()
        return Refused(Code.WRONG_EVIDENCE_KIND, "kind", *names)
    if evidence.anchor != anchor:
        return Refused(Code.ANCHOR_MISMATCH, "anchor", anchor.hex(), evidence.anchor.hex())
    return None


def _check_board(evidence: Evidence, board: BoardFacts) -> Refused | None:
    if board.standing == "revoked":
        return Refused(Code.DEVICE_REVOKED, "device", "endorsed", "revoked")
    if board.standing != "endorsed":
        return Refused(Code.DEVICE_NOT_ENDORSED, "device", "endorsed", board.standing or "unknown")
    if evidence.emulated and not board.development:
        return Refused(Code.EMULATED_DEVICE, "emulated", False, True)
    if not evidence.memory_protected and not board.development:
        return Refused(Code.MEMORY_UNPROTECTED, "memory_protected", True, False)
    if not evidence.secure_boot:
        return Refused(Code.SECURE_BOOT_OFF, "secure_boot", True, False)
    if evidence.firmware not in board.accepted_firmware:
        expected: list[JsonValue] = [describe_firmware(f) for f in board.accepted_firmware[:10]]
        observed = describe_firmware(evidence.firmware)
        return Refused(Code.FIRMWARE_NOT_ACCEPTED, "firmware", expected, observed)
    return None


def _check_release(evidence: Evidence, secret_name: str, app: AppFacts) -> Refused | None:
    sealed = evidence.identity and (evidence.identity.release, evidence.identity.wasm_hash)
    release = next((r for r in app.releases if (r.id, r.wasm_hash) == sealed), None)
    if release is None:
        expected = [_describe_release(r.id, r.wasm_hash) for r in app.releases[:10]]
        observed = _describe_release(*sealed) if sealed else None
        return Refused(Code.RELEASE_NOT_APPROVED, "release", expected, observed)
    if secret_name not in release.manifest.secrets:
        return Refused(
            Code.SECRET_NOT_GRANTED, "manifest", [*release.manifest.secrets], secret_name
        )
    return None


def _granted_secret(name: str, board: BoardFacts, app: AppFacts) -> Refused | StoredSecret:
    if app.secret is None:
        return Refused(Code.SECRET_NOT_GRANTED, "secret", "one that is set for the app", name)
    if app.secret.groups is not None and board.group not in app.secret.groups:
        return Refused(Code.SECRET_NOT_GRANTED, "group", [*app.secret.groups], board.group)
    return app.secret


def _describe_release(release: bytes, wasm_hash: bytes) -> JsonValue:
    return {"release": release.hex(), "wasm_hash": wasm_hash.hex()}
