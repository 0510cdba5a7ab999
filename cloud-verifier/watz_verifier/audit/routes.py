"""Reading the audit log. Nothing changes or removes an entry."""

import datetime

from pydantic import BaseModel, Field, JsonValue

from watz_verifier.access.roles import Role
from watz_verifier.calls import Call
from watz_verifier.database import Conditions
from watz_verifier.inputs import BIGINT_MAX, Cursor, Line, PageSize
from watz_verifier.routing import Routes

routes = Routes("audit")


class AuditEntry(BaseModel):
    id: int
    time: datetime.datetime
    actor: str = Field(examples=["account:ada", "token:7:ci"])
    address: str | None
    action: str = Field(examples=["device.revoke"])
    subject: str
    details: dict[str, JsonValue]


@routes.get("/v1/audit", Role.OPERATOR)
async def list_audit(
    call: Call,
    actor: Line | None = None,
    action: Line | None = None,
    subject: Line | None = None,
    before: Cursor = BIGINT_MAX,
    limit: PageSize = 100,
) -> list[AuditEntry]:
    """Newest first."""
    where = Conditions()
    where.add("id < {}", before)
    for column, value in {"actor": actor, "action": action, "subject": subject}.items():
        where.add(column + " = {}", value)
    query = f"SELECT * FROM audit WHERE {where} ORDER BY id DESC LIMIT {limit}"
    return [AuditEntry(**row) for row in await call.pool.fetch(query, *where.values)]
