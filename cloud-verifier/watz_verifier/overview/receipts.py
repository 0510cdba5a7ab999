"""Which version of a secret each board was last sent."""

import datetime
from typing import Annotated

from fastapi import Query
from pydantic import BaseModel

from watz_verifier.access.roles import Role
from watz_verifier.calls import Call
from watz_verifier.database import Conditions
from watz_verifier.inputs import Line, Name, PageSize
from watz_verifier.routing import Routes

routes = Routes("secrets")


class Receipt(BaseModel):
    id: str
    name: str | None
    group: str | None
    version: int
    time: datetime.datetime


class ReceiptCount(BaseModel):
    version: int
    boards: int


@routes.get("/v1/secrets/{app}/{name}/receipts", Role.VIEWER)
async def list_receipts(
    call: Call,
    app: Name,
    name: Name,
    version: Annotated[int | None, Query(ge=1, lt=2**31)] = None,
    after: Line | None = None,
    limit: PageSize = 100,
) -> list[Receipt]:
    """The boards that were sent the secret, in the order of their ids, each with its latest."""
    where = Conditions()
    where.add("app = {} AND name = {} AND device_id > {}", app, name, after or "")
    where.add("version = {}", version)
    rows = await call.pool.fetch(
        f"""SELECT device_id AS id, d.name, group_name AS "group", version, time
            FROM (SELECT * FROM secret_receipts WHERE {where} ORDER BY device_id LIMIT {limit}) AS r
            LEFT JOIN devices d ON d.id = device_id ORDER BY 1""",
        *where.values,
    )
    return [Receipt(**row) for row in rows]


@routes.get("/v1/secrets/{app}/{name}/receipt-count", Role.VIEWER)
async def count_receipts(call: Call, app: Name, name: Name) -> list[ReceiptCount]:
    """Newest version first."""
    rows = await call.pool.fetch(
        """SELECT version, count(*) AS boards FROM secret_receipts WHERE app = $1 AND name = $2
           GROUP BY 1 ORDER BY 1 DESC""",
        *(app, name),
    )
    return [ReceiptCount(**row) for row in rows]
