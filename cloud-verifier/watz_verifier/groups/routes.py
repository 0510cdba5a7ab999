"""A group exists while it has a board, or is protected."""

from pydantic import BaseModel

from watz_verifier.access.roles import Role
from watz_verifier.calls import Call
from watz_verifier.inputs import Body, Line, PageSize, Title
from watz_verifier.rollouts.assignments import reassign
from watz_verifier.rollouts.targets import Target
from watz_verifier.routing import Routes

routes = Routes("groups")


class Protection(Body):
    name: Title
    protected: bool


class Group(BaseModel):
    name: str
    boards: int
    protected: bool


@routes.get("/v1/groups", Role.VIEWER)
async def list_groups(call: Call, after: Line | None = None, limit: PageSize = 100) -> list[Group]:
    rows = await call.pool.fetch(
        """SELECT name, coalesce(boards, 0) AS boards, p.name IS NOT NULL AS protected
           FROM (SELECT group_name AS name, sum(boards) AS boards FROM device_counts
                 WHERE status <> 'revoked' GROUP BY 1 HAVING sum(boards) > 0) AS counted
           FULL JOIN protected_groups p USING (name)
           WHERE name > $1 ORDER BY name LIMIT $2""",
        *(after or "", limit),
    )
    return [Group(**row) for row in rows]


@routes.post("/v1/groups", Role.OPERATOR, status_code=204)
async def protect_group(call: Call, asked: Protection) -> None:
    """A protected group's boards run only what an operator has approved; the rest leaves them."""
    action = "group.protect" if asked.protected else "group.unprotect"
    async with call.change(action, asked.name, fleet=True) as change:
        await change.db.execute(
            "INSERT INTO protected_groups VALUES ($1) ON CONFLICT DO NOTHING"
            if asked.protected
            else "DELETE FROM protected_groups WHERE name = $1",
            asked.name,
        )
        await reassign(change.db, Target("group", asked.name))
