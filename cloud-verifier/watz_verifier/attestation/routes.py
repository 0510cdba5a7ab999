"""The operator's view of the attestation log."""

import datetime
import json

import asyncpg
from pydantic import BaseModel, JsonValue

from watz_sdk.codes import Code
from watz_sdk.formats.evidence import Evidence
from watz_verifier.access.roles import Role
from watz_verifier.attestation.appraisal import describe_evidence
from watz_verifier.calls import Call
from watz_verifier.database import Conditions
from watz_verifier.devices import store as devices
from watz_verifier.inputs import BIGINT_MAX, Cursor, Name, PageSize, Reference
from watz_verifier.routing import Routes

routes = Routes("attestations")


class Attestation(BaseModel):
    id: int
    time: datetime.datetime
    purpose: str
    device: str | None
    device_name: str | None
    app: str | None
    secret: str | None
    secret_version: int | None
    code: int
    verdict: str
    claim: str | None = None
    expected: JsonValue = None
    observed: JsonValue = None
    evidence: dict[str, JsonValue] | None


@routes.get("/v1/attestations", Role.VIEWER)
async def list_attestations(
    call: Call,
    device: Reference | None = None,
    app: Name | None = None,
    refused: bool = False,
    before: Cursor = BIGINT_MAX,
    limit: PageSize = 100,
) -> list[Attestation]:
    """Newest first. A developer sees only its own apps' entries."""
    where = Conditions()
    where.add("id < {}", before)
    where.add("device_id = {}", (await devices.find(call.pool, device)).id if device else None)
    where.add("app = {}", app)
    where.add("app = ANY({})", call.caller.only_apps)
    if refused:
        where.add("code <> 0")
    rows = await call.pool.fetch(
        f"""SELECT id, time, purpose, device_id AS device, app, secret, secret_version, code,
                   finding, evidence,
                   (SELECT name FROM devices WHERE devices.id = device_id) AS device_name
            FROM attestations WHERE {where} ORDER BY id DESC LIMIT {limit}""",
        *where.values,
    )
    return [_entry(row) for row in rows]


def _entry(row: asyncpg.Record) -> Attestation:
    columns = dict(row)
    finding = json.loads(columns.pop("finding") or "{}")
    document = columns.pop("evidence")
    claims = describe_evidence(Evidence.verify(document)) if document else None
    return Attestation(**columns, **finding, verdict=Code(row["code"]).slug, evidence=claims)
