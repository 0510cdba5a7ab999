"""The operator's calls on releases."""

import datetime

from fastapi import APIRouter, Request
from pydantic import BaseModel

from watz_sdk.wasm import SIZE_LIMIT
from watz_verifier.context import Verifier
from watz_verifier.deployments.assignments import changing_fleet, reassign
from watz_verifier.deployments.targets import Target
from watz_verifier.inputs import Digest, Name, read_body
from watz_verifier.problems import NotFound
from watz_verifier.releases.building import build_release

router = APIRouter()


class Release(BaseModel):
    id: str
    wasm_hash: str
    bundle_hash: str
    bundle_size: int


class ApprovedRelease(Release):
    approved_at: datetime.datetime
    retired_at: datetime.datetime | None


_COLUMNS = """encode(id, 'hex') AS id, encode(wasm_hash, 'hex') AS wasm_hash,
              encode(bundle_hash, 'hex') AS bundle_hash, bundle_size"""


@router.post("/releases")
async def upload_release(verifier: Verifier, request: Request) -> Release:
    """The body is a .wasm file. Deploying the release approves it for an app."""
    release = await build_release(verifier, await read_body(request, SIZE_LIMIT, "The module"))
    (row,) = await verifier.pool.fetch(f"SELECT {_COLUMNS} FROM releases WHERE id = $1", release)
    return Release(**row)


@router.get("/apps/{app}/releases")
async def list_releases(verifier: Verifier, app: Name) -> list[ApprovedRelease]:
    rows = await verifier.pool.fetch(
        f"""SELECT {_COLUMNS}, approved_at, retired_at
            FROM approvals JOIN releases ON id = release WHERE app = $1 ORDER BY approved_at""",
        app,
    )
    return [ApprovedRelease(**row) for row in rows]


@router.post("/apps/{app}/releases/{release}/retire", status_code=204)
async def retire_release(verifier: Verifier, app: Name, release: Digest) -> None:
    """The release gets no more secrets as this app, and boards that run it are told to stop."""
    async with changing_fleet(verifier.pool) as connection:
        found = await connection.fetchval(
            """UPDATE approvals SET retired_at = coalesce(retired_at, now())
               WHERE app = $1 AND release = $2 RETURNING true""",
            *(app, bytes.fromhex(release)),
        )
        if not found:
            raise NotFound(f"That release was never pushed for {app}.")
        await reassign(connection, Target("all", ""))
