"""The operator's view of apps' output."""

import base64
import datetime

from pydantic import BaseModel

from watz_verifier.access.roles import Role
from watz_verifier.calls import Call
from watz_verifier.devices import store as devices
from watz_verifier.inputs import Cursor, Name, PageSize, Reference
from watz_verifier.problems import NotFound
from watz_verifier.routing import Routes

routes = Routes("logs")


class LogEntry(BaseModel):
    id: int
    time: datetime.datetime
    device: str
    app: str
    run: str
    offset: int
    stream: str
    data: str  # base64: an app may write any bytes


@routes.get("/v1/apps/{app}/logs", Role.VIEWER)
async def list_logs(
    call: Call,
    app: Name,
    device: Reference | None = None,
    after: Cursor = 0,
    limit: PageSize = 100,
    newest: bool = False,
) -> list[LogEntry]:
    """In the order of arrival. With `newest`, the page is the last one and not the first."""
    if not await call.pool.fetchval("SELECT true FROM approvals WHERE app = $1 LIMIT 1", app):
        raise NotFound(f"No app called {app} was pushed. Check the name.")
    device_id = (await devices.find(call.pool, device)).id if device else None
    rows = await call.pool.fetch(
        f"""SELECT id, time, device_id AS device, app, encode(run, 'hex') AS run, start AS "offset",
                  CASE stream WHEN 1 THEN 'stdout' ELSE 'stderr' END AS stream, data
           FROM app_logs WHERE app = $1 AND id > $2 AND ($3::text IS NULL OR device_id = $3)
           ORDER BY id {"DESC" if newest else "ASC"} LIMIT $4""",
        *(app, after, device_id, limit),
    )
    rows.sort(key=lambda row: row["id"])
    return [LogEntry(**{**row, "data": base64.b64encode(row["data"]).decode()}) for row in rows]
