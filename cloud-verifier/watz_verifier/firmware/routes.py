"""The operator's calls on firmware."""

import datetime
from typing import Annotated

from fastapi import APIRouter
from pydantic import Field

from watz_verifier.context import Verifier
from watz_verifier.inputs import BIGINT_MAX, Body, Digest
from watz_verifier.problems import NotFound

router = APIRouter(prefix="/firmware")

_COLUMNS = """board, version, encode(optee_hash, 'hex') AS optee_hash,
              encode(ta_hash, 'hex') AS ta_hash, accepted_at, retired_at,
              CASE WHEN retired_at IS NULL THEN 'accepted' ELSE 'retired' END AS status"""


class Build(Body):
    board: Annotated[str, Field(pattern="^[!-~]{1,64}$")]
    version: Annotated[int, Field(ge=0, le=BIGINT_MAX)]
    optee_hash: Digest
    ta_hash: Digest

    def key(self) -> tuple[str, int, bytes, bytes]:
        return self.board, self.version, bytes.fromhex(self.optee_hash), bytes.fromhex(self.ta_hash)


class KnownBuild(Build):
    status: str
    accepted_at: datetime.datetime
    retired_at: datetime.datetime | None


@router.get("")
async def list_firmware(verifier: Verifier) -> list[KnownBuild]:
    rows = await verifier.pool.fetch(f"SELECT {_COLUMNS} FROM firmware ORDER BY 1, 2, accepted_at")
    return [KnownBuild(**row) for row in rows]


@router.post("")
async def accept_firmware(verifier: Verifier, build: Build) -> KnownBuild:
    (row,) = await verifier.pool.fetch(
        f"""INSERT INTO firmware VALUES ($1, $2, $3, $4)
            ON CONFLICT (board, version, optee_hash, ta_hash) DO UPDATE SET retired_at = NULL
            RETURNING {_COLUMNS}""",
        *build.key(),
    )
    return KnownBuild(**row)


@router.post("/retire")
async def retire_firmware(verifier: Verifier, build: Build) -> KnownBuild:
    row = await verifier.pool.fetchrow(
        f"""UPDATE firmware SET retired_at = coalesce(retired_at, now())
            WHERE (board, version, optee_hash, ta_hash) = ($1, $2, $3, $4) RETURNING {_COLUMNS}""",
        *build.key(),
    )
    if row is None:
        raise NotFound("That firmware was never accepted. `watz firmware list` shows what was.")
    return KnownBuild(**row)
