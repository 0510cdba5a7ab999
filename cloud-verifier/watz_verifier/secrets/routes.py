"""The calls on secrets. None of them returns a secret's bytes, or a hash of them."""

import datetime
from typing import Annotated

from fastapi import Path, Query
from pydantic import BaseModel, Field

from watz_sdk.errors import WatzError
from watz_sdk.formats.channel import SECRET_LIMIT
from watz_verifier.access.roles import Role
from watz_verifier.calls import Call
from watz_verifier.database import Database
from watz_verifier.devices.names import EVERY_BOARD, check_title
from watz_verifier.inputs import Body, Digest, Line, Name
from watz_verifier.problems import Conflict, NotFound
from watz_verifier.routing import Routes
from watz_verifier.secrets.guarding import guard, is_guarded
from watz_verifier.secrets.store import save_secret

routes = Routes("secrets")

_SELECT = """SELECT app, name, version, size, groups, unvetted, created_at,
                    ARRAY(SELECT version FROM secret_versions kept
                          WHERE (kept.app, kept.name) = (s.app, s.name) ORDER BY 1) AS versions
             FROM secrets s JOIN secret_versions USING (app, name, version)"""
_MOST_GROUPS = 256
_FOR_ALL = "version = $3, set_after = (SELECT coalesce(max(id), 0) FROM rollouts)"


class Secret(BaseModel):
    app: str
    name: str
    version: int = Field(description="The one that boards receive, but for a rollout.")
    versions: list[int] = Field(description="Those that are kept.")
    size: int
    groups: list[str] | None = Field(description="Null is every board.")
    unvetted: bool
    created_at: datetime.datetime


class Grant(Body):
    groups: list[Line] = Field(
        max_length=_MOST_GROUPS, description="`all` is every board.", examples=[["Line 4"]]
    )
    unvetted: bool = Field(
        default=False, description="Also to releases and arguments that no operator has approved."
    )


@routes.get("/v1/secrets/{app}", Role.VIEWER)
async def list_secrets(call: Call, app: Name) -> list[Secret]:
    rows = await call.pool.fetch(f"{_SELECT} WHERE app = $1 ORDER BY name", app)
    return [Secret(**row) for row in rows]


@routes.put("/v1/secrets/{app}/{name}", Role.OPERATOR, takes="application/octet-stream")
async def set_secret(
    call: Call,
    app: Name,
    name: Name,
    group: Annotated[list[Line] | None, Query(max_length=_MOST_GROUPS)] = None,
    unvetted: Annotated[bool, Query(description="Extend the grant to unvetted launches.")] = False,
    staged: Annotated[bool, Query(description="Only a rollout gives boards this version.")] = False,
    release: Annotated[
        list[Digest] | None,
        Query(max_length=64, description="The only releases that understand a staged version."),
    ] = None,
) -> Secret:
    """The body is the new version. Without `group` the grant stays, and at first it is `all`."""
    groups = _groups(group or [])
    # A secret that exists has guarded its app already, if its grant calls for that.
    exists = "SELECT true FROM secrets WHERE app = $1 AND name = $2"
    is_new = not await call.pool.fetchval(exists, app, name)
    if staged and is_new:
        raise Conflict(f"{name} has no version yet for boards to fall back to. Set one for all.")
    if release and not staged:
        raise WatzError("A version that is tied to releases must be staged, and rolled out.")
    ties = [bytes.fromhex(digits) for digits in release] if release else None
    if not unvetted and is_new:
        await guard(call, app)
    async with call.context.uploads, call.change("secret.set", f"{app}/{name}") as change:
        pieces = call.stream(SECRET_LIMIT, "The secret")
        version = await save_secret(change.db, call.context.keys.ring, app, name, pieces, ties)
        if staged:
            change.note(staged=version, releases=release)
        else:
            await _update(change.db, app, name, _FOR_ALL, version)
        if group:
            await _update(change.db, app, name, "groups = $3", groups)
        if unvetted:
            await _update(change.db, app, name, "unvetted = true")
        secret = await _find(change.db, app, name)
        if not (secret.unvetted or await is_guarded(change.db, app)):
            raise Conflict("The secret was deleted meanwhile. Set it again.")
        change.note(**secret.model_dump(include={"version", "size", "groups", "unvetted"}))
        return secret


@routes.put("/v1/secrets/{app}/{name}/grant", Role.OPERATOR)
async def grant_secret(call: Call, app: Name, name: Name, grant: Grant) -> Secret:
    """Replaces the grant. With no groups, no board receives the secret."""
    groups = _groups(grant.groups)
    if not grant.unvetted:
        await _find(call.pool, app, name)
        await guard(call, app)
    async with call.change("secret.grant", f"{app}/{name}") as change:
        await _update(change.db, app, name, "groups = $3, unvetted = $4", groups, grant.unvetted)
        change.note(**grant.model_dump())
        return await _find(change.db, app, name)


@routes.post("/v1/secrets/{app}/{name}/versions/{version}/use", Role.OPERATOR)
async def use_secret_version(
    call: Call, app: Name, name: Name, version: Annotated[int, Path(ge=1, lt=2**31)]
) -> Secret:
    """All boards receive this version from now on, whatever rollouts have given them."""
    async with call.change("secret.use", f"{app}/{name}") as change:
        await _update(change.db, app, name, _FOR_ALL, version)
        is_tied = await change.db.fetchval(
            """SELECT releases IS NOT NULL FROM secret_versions JOIN data_keys USING (id)
               WHERE (app, name, version) = ($1, $2, $3) FOR SHARE""",
            *(app, name, version),
        )
        if is_tied:
            raise Conflict(
                f"Version {version} is tied to releases. "
                f"Roll it out with `watz app set {app} --secret {name}={version}`."
            )
        if is_tied is None:
            raise NotFound(f"Version {version} is not kept. See `watz secret list {app}`.")
        change.note(version=version)
        return await _find(change.db, app, name)


@routes.delete("/v1/secrets/{app}/{name}", Role.OPERATOR, status_code=204)
async def delete_secret(call: Call, app: Name, name: Name) -> None:
    """Every version goes, with its key."""
    async with call.change("secret.delete", f"{app}/{name}") as change:
        await _update(change.db, app, name, "groups = '{}'")  # keeps a new version out meanwhile
        await _find(change.db, app, name)
        versions = "SELECT id FROM secret_versions WHERE app = $1 AND name = $2"
        await change.db.execute(f"DELETE FROM data_keys WHERE id IN ({versions})", app, name)
        await change.db.execute("DELETE FROM secrets WHERE app = $1 AND name = $2", app, name)


def _groups(words: list[str]) -> list[str] | None:
    if EVERY_BOARD not in words:
        return [check_title(word) for word in words]
    if len(words) > 1:
        raise WatzError("Give `all` or groups, not both.")
    return None


async def _update(db: Database, app: str, name: str, columns: str, *values: object) -> None:
    await db.execute(
        f"UPDATE secrets SET {columns} WHERE app = $1 AND name = $2", app, name, *values
    )


async def _find(db: Database, app: str, name: str) -> Secret:
    if row := await db.fetchrow(f"{_SELECT} WHERE app = $1 AND name = $2", app, name):
        return Secret(**row)
    raise NotFound(f"{app} has no secret called {name}. See `watz secret list {app}`.")
