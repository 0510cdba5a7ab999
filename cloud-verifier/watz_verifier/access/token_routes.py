"""API tokens, for programs."""

import datetime

from pydantic import BaseModel, Field

from watz_verifier.access import tokens
from watz_verifier.access.roles import Rights, Role
from watz_verifier.calls import Call
from watz_verifier.inputs import Cursor, Name, Number, PageSize
from watz_verifier.problems import NotFound
from watz_verifier.routing import Routes

routes = Routes("access")


class TokenRequest(Rights):
    name: Name
    days: int = Field(default=90, ge=1, le=366)


class Token(BaseModel):
    id: int
    name: str
    role: str
    apps: list[str]
    created_at: datetime.datetime
    expires_at: datetime.datetime
    revoked_at: datetime.datetime | None


@routes.get("/v1/tokens", Role.ADMIN)
async def list_tokens(call: Call, after: Cursor = 0, limit: PageSize = 100) -> list[Token]:
    query = "SELECT * FROM tokens WHERE account IS NULL AND id > $1 ORDER BY id LIMIT $2"
    return [Token(**row) for row in await call.pool.fetch(query, after, limit)]


@routes.post("/v1/tokens", Role.ADMIN)
async def create_token(call: Call, asked: TokenRequest) -> tokens.NewToken:
    async with call.change("token.create") as change:
        token = await tokens.issue(change.db, asked.name, datetime.timedelta(asked.days), asked)
        change.note(token.id, **asked.model_dump())
        return token


@routes.delete("/v1/tokens/{token}", Role.ADMIN, status_code=204)
async def revoke_token(call: Call, token: Number) -> None:
    async with call.change("token.revoke", str(token)) as change:
        name = await change.db.fetchval(
            """UPDATE tokens SET revoked_at = coalesce(revoked_at, now())
               WHERE id = $1 AND account IS NULL RETURNING name""",
            token,
        )
        if name is None:
            raise NotFound(f"There is no token {token}. `watz token list` shows them.")
        change.note(name=name)
