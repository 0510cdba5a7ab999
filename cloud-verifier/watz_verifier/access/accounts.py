"""People's accounts."""

import datetime
from typing import Annotated

import asyncpg
from pydantic import BaseModel, Field

from watz_sdk.errors import WatzError
from watz_verifier.access.passwords import NewPassword, hash_password
from watz_verifier.access.roles import Rights, Role
from watz_verifier.calls import Call
from watz_verifier.inputs import Line, PageSize
from watz_verifier.problems import Conflict, NotFound
from watz_verifier.routing import Routes

routes = Routes("access")

AccountName = Annotated[str, Field(pattern="^[a-z0-9][a-z0-9._@+-]{0,127}$", examples=["ada"])]
_COLUMNS = "name, role, apps, oidc, password_hash IS NOT NULL AS has_password, created_at"


class AccountRequest(Rights):
    password: NewPassword | None = None
    oidc: Line | None = Field(
        default=None,
        description="An address that the provider has verified, or `sub:` and its subject.",
        examples=["ada@example.com"],
    )


class Account(BaseModel):
    name: str
    role: str
    apps: list[str]
    oidc: str | None
    has_password: bool
    created_at: datetime.datetime


@routes.get("/v1/accounts", Role.ADMIN)
async def list_accounts(
    call: Call, after: AccountName | None = None, limit: PageSize = 100
) -> list[Account]:
    query = f"SELECT {_COLUMNS} FROM accounts WHERE name > $1 ORDER BY name LIMIT $2"
    return [Account(**row) for row in await call.pool.fetch(query, after or "", limit)]


@routes.put("/v1/accounts/{name}", Role.ADMIN)
async def set_account(call: Call, name: AccountName, asked: AccountRequest) -> Account:
    """Make or change it. A `password` or `oidc` that is left out stays; null removes it."""
    if name == call.caller.account and asked.role != "admin":
        raise Conflict("You would lock yourself out. Have another admin change your role.")
    sets_password, sets_oidc = (field in asked.model_fields_set for field in ("password", "oidc"))
    hashed = await hash_password(asked.password) if asked.password else None
    oidc = asked.oidc and (asked.oidc if asked.oidc.startswith("sub:") else asked.oidc.lower())
    async with call.change("account.set", name) as change:
        try:
            (row,) = await change.db.fetch(
                f"""INSERT INTO accounts AS a VALUES ($1, $2, $3, $4, $5)
                    ON CONFLICT (name) DO UPDATE SET role = $2, apps = $3,
                        password_hash = CASE WHEN $6 THEN $4 ELSE a.password_hash END,
                        oidc = CASE WHEN $7 THEN $5 ELSE a.oidc END
                    RETURNING {_COLUMNS}""",
                *(name, asked.role, asked.apps, hashed, oidc, sets_password, sets_oidc),
            )
        except asyncpg.UniqueViolationError:
            raise Conflict(f"Another account signs in as {oidc}.") from None
        if not (row["has_password"] or row["oidc"]):
            raise WatzError("An account needs a password, or an OIDC identity.")
        if sets_password or sets_oidc:
            await change.db.execute("DELETE FROM tokens WHERE account = $1", name)
        change.note(role=asked.role, apps=asked.apps, oidc=row["oidc"], password_set=sets_password)
        return Account(**row)


@routes.delete("/v1/accounts/{name}", Role.ADMIN, status_code=204)
async def delete_account(call: Call, name: AccountName) -> None:
    """Its sign-ins end at once."""
    if name == call.caller.account:
        raise Conflict("You would lock yourself out. Have another admin remove your account.")
    async with call.change("account.delete", name) as change:
        if await change.db.execute("DELETE FROM accounts WHERE name = $1", name) == "DELETE 0":
            raise NotFound(f"There is no account {name}. `watz account list` shows them.")
