"""The operator's view of the attestation log."""

import datetime
import json
from dataclasses import asdict

import asyncpg
from fastapi import APIRouter
from pydantic import BaseModel, JsonValue

from watz_sdk.codes import Code
from watz_sdk.formats.evidence import Evidence
from watz_verifier.attestation.appraisal import describe_firmware
from watz_verifier.context import Verifier
from watz_verifier.devices import store as devices
from watz_verifier.inputs import BIGINT_MAX, Cursor, Name, PageSize, Reference

router = APIRouter(prefix="/attestations")


class Attestation(BaseModel):
    id: int
    time: datetime.datetime
    purpose: str
    device: str | None
    app: str | None
    secret: str | None
    secret_version: int | None
    code: int
    verdict: str
    claim: str | None = None
    expected: JsonValue = None
    observed: JsonValue = None
    evidence: dict[str, JsonValue] | None


@router.get("")
async def list_attestations(
    verifier: Verifier,
    device: Reference | None = None,
    app: Name | None = None,
    before: Cursor = BIGINT_MAX,
    limit: PageSize = 1000,
) -> list[Attestation]:
    """Newest first."""
    device_id = (await devices.find(verifier.pool, device)).id if device else None
    rows = await verifier.pool.fetch(
        """SELECT id, time, purpose, device_id AS device, app, secret, secret_version, code,
                  finding, evidence
           FROM attestations
           WHERE id < $1 AND ($2::text IS NULL OR device_id = $2) AND ($3::text IS NULL OR app = $3)
           ORDER BY id DESC LIMIT $4""",
        *(before, device_id, app, limit),
    )
    return [_entry(row) for row in rows]


def _entry(row: asyncpg.Record) -> Attestation:
    columns = dict(row)
    finding = json.loads(columns.pop("finding") or "{}")
    document = columns.pop("evidence")
    claims = _claims(Evidence.verify(document)) if document else None
    return Attestation(**columns, **finding, verdict=Code(row["code"]).slug, evidence=claims)


def _claims(evidence: Evidence) -> dict[str, JsonValue]:
    identity = asdict(evidence.identity) if evidence.identity else {}
    return {
        "kind": evidence.kind.name.lower(),
        "secure_boot": evidence.secure_boot,
        "emulated": evidence.emulated,
        "memory_protected": evidence.memory_protected,
        **describe_firmware(evidence.firmware),
        **{name: v.hex() if isinstance(v, bytes) else v for name, v in identity.items()},
    }
