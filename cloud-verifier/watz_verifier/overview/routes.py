"""The calls that sum up the fleet. A developer's answers cover only its own apps."""

import datetime
from typing import Annotated

from fastapi import Query
from pydantic import BaseModel, Field

from watz_sdk.codes import Code
from watz_verifier.access.roles import Role
from watz_verifier.calls import Call
from watz_verifier.inputs import Name, PageSize
from watz_verifier.overview.census import Census, take_census
from watz_verifier.routing import Routes

routes = Routes("overview")


class App(BaseModel):
    name: str
    releases: int = Field(description="Those that are not retired.")
    awaiting_approval: int = Field(description="Releases that only a developer has approved.")
    secrets: int
    changed_at: datetime.datetime


class Hour(BaseModel):
    time: datetime.datetime
    accepted: int
    refused: int
    refusals: dict[str, int] = Field(examples=[{"firmware_not_accepted": 3}])


@routes.get("/v1/apps", Role.VIEWER)
async def list_apps(call: Call, after: Name | None = None, limit: PageSize = 100) -> list[App]:
    """An app exists once it has a release or a secret."""
    rows = await call.pool.fetch(
        """SELECT app AS name, count(*) FILTER (WHERE live) AS releases,
                  count(*) FILTER (WHERE live AND NOT vetted) AS awaiting_approval,
                  count(DISTINCT secret) AS secrets, max(time) AS changed_at
           FROM (SELECT app, retired_at IS NULL, vetted, NULL, approved_at FROM approvals
                 UNION ALL SELECT app, false, false, name, created_at FROM secret_versions
                ) AS parts (app, live, vetted, secret, time)
           WHERE app COLLATE "C" > $1 AND ($2::text[] IS NULL OR app = ANY($2))
           GROUP BY app ORDER BY app COLLATE "C" LIMIT $3""",
        *(after or "", call.caller.only_apps, limit),
    )
    return [App(**row) for row in rows]


@routes.get("/v1/attestation-counts", Role.VIEWER)
async def count_attestations(
    call: Call, hours: Annotated[int, Query(ge=1, le=31 * 24)] = 24
) -> list[Hour]:
    """One entry an hour, up to this one. The counts lag a few seconds behind the log."""
    rows = await call.pool.fetch(
        """SELECT hour, code, sum(attempts)::bigint
           FROM (SELECT date_bin('1 hour', now(), 'epoch') - back * interval '1 hour' AS hour
                 FROM generate_series(0, $1 - 1) AS back) AS hours
           LEFT JOIN (SELECT * FROM attestation_counts WHERE $2::text[] IS NULL OR app = ANY($2)
                     ) AS counts USING (hour)
           GROUP BY 1, 2 ORDER BY 1""",
        *(hours, call.caller.only_apps),
    )
    found: dict[datetime.datetime, Hour] = {}
    for time, code, attempts in rows:
        hour = found.setdefault(time, Hour(time=time, accepted=0, refused=0, refusals={}))
        if code == Code.OK:
            hour.accepted = attempts
        elif code is not None:
            hour.refused += attempts
            hour.refusals[Code(code).slug] = attempts
    return list(found.values())


@routes.get("/v1/census", Role.VIEWER)
async def show_census(
    call: Call, exact: Annotated[bool, Query(description="Read every board's row.")] = False
) -> Census:
    """The releases and the firmware that endorsed boards last reported."""
    return await take_census(call.pool, call.caller.only_apps, exact=exact)
