"""Decides whether signature-checked evidence earns a certificate, a secret or a result. No I/O.

The first check that fails gives the code, and a fact that is missing refuses.
"""

from dataclasses import dataclass
from typing import NamedTuple

from pydantic import JsonValue

from watz_sdk.codes import Code
from watz_sdk.formats.channel import RENEWAL
from watz_sdk.formats.evidence import Evidence, Firmware, Kind
from watz_sdk.formats.manifest import Manifest
from watz_verifier.secrets.store import StoredSecret

# Refusals of evidence that may be old, or another's: they say nothing of the board.
UNPROVEN = frozenset({Code.WRONG_EVIDENCE_KIND, Code.ANCHOR_MISMATCH, Code.DEVICE_KEY_MISMATCH})
# Refusals of an endorsed board itself, as opposed to one of its apps.
BOARD_FAULTS = frozenset(
    {Code.EMULATED_DEVICE, Code.MEMORY_UNPROTECTED, Code.SECURE_BOOT_OFF}
    | {Code.FIRMWARE_NOT_ACCEPTED, Code.FIRMWARE_TOO_OLD}
)


@dataclass(frozen=True)
class Refused:
    code: Code
    claim: str
    expected: JsonValue
    observed: JsonValue


@dataclass(frozen=True)
class FirmwarePolicy:
    accepted: tuple[Firmware, ...]
    minimum_version: int


class BoardFacts(NamedTuple):
    """About the board whose id the evidence names."""

    development: bool
    listed_key: bytes | None
    standing: str | None
    group: str | None
    protected: bool
    launch_vetted: bool  # false if a developer chose the arguments that the app runs with
    firmware: FirmwarePolicy


@dataclass(frozen=True)
class ApprovedRelease:
    id: bytes
    wasm_hash: bytes
    manifest: Manifest
    vetted: bool
    version: int
    key_id: bytes | None  # these two if it is confidential
    wrapped_key: bytes | None


class Lease(NamedTuple):
    seconds: int
    groups: list[str] | None  # of its secret's grant; none at all once the secret is deleted


@dataclass(frozen=True)
class AppFacts:
    """About the app that the evidence names."""

    releases: tuple[ApprovedRelease, ...]
    secret: StoredSecret | None
    minimum_version: int = 0
    leases: tuple[Lease, ...] = ()


def appraise_enrolment(evidence: Evidence, anchor: bytes, board: BoardFacts) -> Refused | None:
    return _check_binding(evidence, Kind.PLATFORM, anchor) or _check_board(evidence, board)


def appraise_request(
    evidence: Evidence, anchor: bytes, secret_name: str, board: BoardFacts, app: AppFacts
) -> Refused | StoredSecret:
    """Return the secret that may go out, or why none may."""
    return (
        _check_binding(evidence, Kind.CHANNEL, anchor)
        or _check_board(evidence, board)
        or _check_release(evidence, board, app)
        or _granted_secret(evidence, secret_name, board, app)
    )


def appraise_launch(
    evidence: Evidence, anchor: bytes, asked: str, board: BoardFacts, app: AppFacts
) -> Refused | ApprovedRelease:
    """Return the release that may run, and so may have its key, or why it may not."""
    refused = (
        _check_binding(evidence, Kind.CHANNEL, anchor)
        or _check_board(evidence, board)
        or _check_release(evidence, board, app)
    )
    # To answer "no lease" here would leave the board with the secret for ever.
    if not refused and asked == RENEWAL and app.leases and not lease_of(board, app):
        refused = Refused(Code.SECRET_NOT_GRANTED, "lease", "a leased grant", board.group)
    return refused or _sealed_release(evidence, app) or _not_approved(evidence, app)


def check_entitled(evidence: Evidence, oldest_assigned: int | None) -> Refused | None:
    """For a confidential release: root can keep a launch record that is no longer the board's."""
    sequence = evidence.identity.launch_sequence if evidence.identity else -1
    if oldest_assigned is None:
        return Refused(Code.RELEASE_NOT_APPROVED, "assignment", "the app on this board", None)
    if sequence < oldest_assigned:
        return Refused(Code.LAUNCH_TOO_OLD, "launch_sequence", oldest_assigned, sequence)
    return None


def lease_of(board: BoardFacts, app: AppFacts) -> int:
    """The shortest lease among the grants that cover this board; 0 if there is none."""
    held = (s for s, groups in app.leases if groups is None or board.group in groups)
    return min(held, default=0)


def appraise_quote(
    evidence: Evidence, nonce: bytes, board: BoardFacts, app: AppFacts
) -> Refused | None:
    """The app may put bytes of its own after the nonce."""
    return (
        _check_binding(evidence, Kind.APP, nonce + evidence.anchor[len(nonce) :])
        or _check_board(evidence, board)
        or _check_release(evidence, board, app)
    )


def appraise_publisher(
    evidence: Evidence, anchor: bytes, board: BoardFacts, app: AppFacts
) -> Refused | None:
    return (
        _check_binding(evidence, Kind.PUBLISHER, anchor)
        or _check_board(evidence, board)
        or _check_release(evidence, board, app)
    )


def is_vetted(evidence: Evidence, board: BoardFacts, app: AppFacts) -> bool:
    release = _sealed_release(evidence, app)
    return bool(release and release.vetted and board.launch_vetted)


def describe_evidence(evidence: Evidence) -> dict[str, JsonValue]:
    identity = vars(evidence.identity) if evidence.identity else {}
    return {
        "device": evidence.device_id,
        "kind": evidence.kind.name.lower(),
        "anchor": evidence.anchor.hex(),
        "secure_boot": evidence.secure_boot,
        "emulated": evidence.emulated,
        "memory_protected": evidence.memory_protected,
        **describe_firmware(evidence.firmware),
        **{name: v.hex() if isinstance(v, bytes) else v for name, v in identity.items()},
    }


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
    if board.listed_key not in (None, evidence.attestation_key):
        keys = (board.listed_key or b"").hex(), evidence.attestation_key.hex()
        return Refused(Code.DEVICE_KEY_MISMATCH, "public_key", *keys)
    if board.standing == "revoked":
        return Refused(Code.DEVICE_REVOKED, "device", "endorsed", "revoked")
    if board.standing != "endorsed":
        return Refused(Code.DEVICE_NOT_ENDORSED, "device", "endorsed", board.standing or "unknown")
    if evidence.emulated and not board.development:
        return Refused(Code.EMULATED_DEVICE, "emulated", False, True)
    if not evidence.memory_protected and not board.development:
        return Refused(Code.MEMORY_UNPROTECTED, "memory_protected", True, False)
    on_a_desk = board.development and evidence.firmware.board.endswith("-development")
    if not evidence.secure_boot and not on_a_desk:
        return Refused(Code.SECURE_BOOT_OFF, "secure_boot", True, False)
    return _check_firmware(evidence.firmware, board.firmware)


def _check_firmware(firmware: Firmware, policy: FirmwarePolicy) -> Refused | None:
    if firmware not in policy.accepted:
        expected: list[JsonValue] = [describe_firmware(f) for f in policy.accepted[:10]]
        return Refused(
            Code.FIRMWARE_NOT_ACCEPTED, "firmware", expected, describe_firmware(firmware)
        )
    if firmware.version < policy.minimum_version:
        return Refused(Code.FIRMWARE_TOO_OLD, "version", policy.minimum_version, firmware.version)
    return None


def _sealed_release(evidence: Evidence, app: AppFacts) -> ApprovedRelease | None:
    sealed = evidence.identity and (evidence.identity.release, evidence.identity.wasm_hash)
    return next((r for r in app.releases if (r.id, r.wasm_hash) == sealed), None)


def _not_approved(evidence: Evidence, app: AppFacts) -> Refused:
    expected = [_describe_release(r.id, r.wasm_hash) for r in app.releases[:10]]
    sealed = evidence.identity
    observed = _describe_release(sealed.release, sealed.wasm_hash) if sealed else None
    return Refused(Code.RELEASE_NOT_APPROVED, "release", expected, observed)


def _check_release(evidence: Evidence, board: BoardFacts, app: AppFacts) -> Refused | None:
    if (release := _sealed_release(evidence, app)) is None:
        return _not_approved(evidence, app)
    if release.version < app.minimum_version:
        return Refused(Code.VERSION_WITHDRAWN, "app_version", app.minimum_version, release.version)
    if board.protected and not is_vetted(evidence, board, app):
        return Refused(Code.RELEASE_NOT_APPROVED, "approved_by", "operator", "developer")
    return None


def _granted_secret(
    evidence: Evidence, name: str, board: BoardFacts, app: AppFacts
) -> Refused | StoredSecret:
    release, secret = _sealed_release(evidence, app), app.secret
    named = release.manifest.secrets if release else ()
    if name not in named:
        return Refused(Code.SECRET_NOT_GRANTED, "manifest", [*named], name)
    if secret is None:
        return Refused(Code.SECRET_NOT_GRANTED, "secret", "one that is set for the app", name)
    if secret.groups is not None and board.group not in secret.groups:
        return Refused(Code.SECRET_NOT_GRANTED, "group", [*secret.groups], board.group)
    if not (secret.unvetted or is_vetted(evidence, board, app)):
        return Refused(Code.SECRET_NOT_GRANTED, "approved_by", "operator", "developer")
    return secret


def _describe_release(release: bytes, wasm_hash: bytes) -> JsonValue:
    return {"release": release.hex(), "wasm_hash": wasm_hash.hex()}
