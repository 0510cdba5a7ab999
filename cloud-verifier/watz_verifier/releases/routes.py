"""The calls on releases."""

import datetime
from typing import Any

import asyncpg
from pydantic import BaseModel, Field

from watz_sdk.formats.bundle import TARGET
from watz_sdk.formats.manifest import Manifest
from watz_sdk.wasm import SIZE_LIMIT
from watz_verifier.access.roles import Role
from watz_verifier.calls import Call
from watz_verifier.database import Conditions
from watz_verifier.inputs import Body, Digest, Name, PageSize
from watz_verifier.problems import RateLimited
from watz_verifier.releases import approvals, launches
from watz_verifier.releases.building import build_release
from watz_verifier.rollouts.assignments import reassign_app
from watz_verifier.routing import Routes

routes = Routes("releases")


class Release(BaseModel):
    id: str
    wasm_hash: str
    manifest: Manifest
    bundle_hash: str = Field(description="For this verifier's own target, if it has that one.")
    bundle_size: int
    targets: list[str] = Field(description="The CPUs and runtimes that it is compiled for.")


class ApprovedRelease(Release):
    version: int = Field(description="Its number within the app, by first approval.")
    withdrawn: bool = Field(description="It is below the app's minimum version.")
    vetted: bool = Field(description="An operator has approved it, and not only a developer.")
    approved_at: datetime.datetime
    retired_at: datetime.datetime | None


class MinimumVersion(Body):
    version: int = Field(ge=0, lt=2**31, description="0 until it is first raised.", examples=[1])


_COLUMNS = """encode(id, 'hex') AS id, encode(wasm_hash, 'hex') AS wasm_hash,
              manifest, encode(b.bundle_hash, 'hex') AS bundle_hash, b.bundle_size,
              ARRAY(SELECT target FROM bundles WHERE release = id ORDER BY 1) AS targets"""
_RELEASES = f"""releases CROSS JOIN LATERAL (
                    SELECT bundle_hash, bundle_size FROM bundles WHERE release = id
                    ORDER BY target = '{TARGET}' DESC, target LIMIT 1) AS b"""


def _fields(row: asyncpg.Record) -> dict[str, Any]:
    return {**row, "manifest": Manifest.decode(row["manifest"])}


@routes.post("/v1/releases", Role.DEVELOPER, takes="application/wasm")
async def upload_release(call: Call) -> Release:
    """Compiles and signs the module. Rolling the release out approves it for an app."""
    if call.context.modules.locked():
        raise RateLimited(5)
    async with call.context.modules:
        release = await build_release(call, await call.read(SIZE_LIMIT, "The module"))
    await call.pool.execute(
        "INSERT INTO uploaders VALUES ($1, $2) ON CONFLICT DO NOTHING", release, call.caller.name
    )
    (row,) = await call.pool.fetch(f"SELECT {_COLUMNS} FROM {_RELEASES} WHERE id = $1", release)
    return Release(**_fields(row))


@routes.get("/v1/apps/{app}/releases", Role.VIEWER)
async def list_releases(
    call: Call, app: Name, after: Digest | None = None, limit: PageSize = 100
) -> list[ApprovedRelease]:
    """Oldest first."""
    where = Conditions()
    where.add("app = {}", app)
    where.add(
        """(approved_at, id) >
           (SELECT approved_at, release FROM approvals WHERE app = $1 AND release = {})""",
        after and bytes.fromhex(after),
    )
    minimum = await approvals.minimum_version(call.pool, app)
    rows = await call.pool.fetch(
        f"""SELECT {_COLUMNS}, vetted, approved_at, retired_at, version,
                   version < {minimum} AS withdrawn
            FROM approvals JOIN ({_RELEASES}) ON id = release
            WHERE {where} ORDER BY approved_at, release LIMIT {limit}""",
        *where.values,
    )
    return [ApprovedRelease(**_fields(row)) for row in rows]


@routes.post("/v1/apps/{app}/releases/{release}/approve", Role.OPERATOR, status_code=204)
async def approve_release(call: Call, app: Name, release: Digest) -> None:
    """With its own arguments and environment, it may then run anywhere and receive secrets."""
    release_id = bytes.fromhex(release)
    settings = await approvals.own_settings(call.pool, call.caller, app, release_id)
    async with call.change("release.approve", app, fleet=True) as change:
        await approvals.approve(change.db, call.caller, app, release_id)
        await launches.vet(change.db, app, release_id, *settings)
        await reassign_app(change.db, app)
        change.note(release=release.lower())


@routes.post("/v1/apps/{app}/releases/{release}/retire", Role.DEVELOPER, status_code=204)
async def retire_release(call: Call, app: Name, release: Digest) -> None:
    """The release gets no more secrets as this app, and boards that run it are told to stop."""
    async with call.change("release.retire", app, fleet=True) as change:
        await approvals.retire(change.db, call.caller, app, bytes.fromhex(release))
        await reassign_app(change.db, app)
        change.note(release=release.lower())


@routes.get("/v1/apps/{app}/minimum-version", Role.VIEWER)
async def show_minimum_version(call: Call, app: Name) -> MinimumVersion:
    return MinimumVersion(version=await approvals.minimum_version(call.pool, app))


@routes.put("/v1/apps/{app}/minimum-version", Role.OPERATOR)
async def raise_minimum_version(call: Call, app: Name, minimum: MinimumVersion) -> MinimumVersion:
    """Withdraws all earlier releases, for good: boards stop them, and never start them again."""
    async with call.change("release.minimum", app, fleet=True) as change:
        await approvals.raise_minimum(change.db, app, minimum.version)
        await reassign_app(change.db, app)
        change.note(version=minimum.version)
    return minimum
