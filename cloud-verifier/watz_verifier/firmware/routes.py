"""The operator's calls on firmware."""

import datetime
from typing import Annotated

from pydantic import Field

from watz_verifier.access.roles import Role
from watz_verifier.calls import Call
from watz_verifier.inputs import BIGINT_MAX, Body, Digest
from watz_verifier.problems import NotFound
from watz_verifier.rollouts.desired import ask_to_attest
from watz_verifier.routing import Routes

routes = Routes("firmware")

_COLUMNS = """board, version, encode(optee_hash, 'hex') AS optee_hash,
    encode(ta_hash, 'hex') AS ta_hash, accepted_at, retired_at,
    CASE WHEN retired_at IS NOT NULL THEN 'retired'
         WHEN version < (SELECT m.version FROM firmware_minimums m WHERE m.board = firmware.board)
         THEN 'too_old' ELSE 'accepted' END AS status"""
_REFUSED_BOARDS = "status = 'refused'"


class Version(Body):
    board: Annotated[str, Field(pattern="^[!-~]{1,64}$", examples=["imx8mq-evk"])]
    version: Annotated[int, Field(ge=0, le=BIGINT_MAX, examples=[3])]


class Build(Version):
    optee_hash: Digest
    ta_hash: Digest

    def key(self) -> tuple[str, int, bytes, bytes]:
        return self.board, self.version, bytes.fromhex(self.optee_hash), bytes.fromhex(self.ta_hash)


class KnownBuild(Build):
    status: str = Field(examples=["accepted", "too_old", "retired"])
    accepted_at: datetime.datetime
    retired_at: datetime.datetime | None


@routes.get("/v1/firmware", Role.VIEWER)
async def list_firmware(call: Call) -> list[KnownBuild]:
    rows = await call.pool.fetch(f"SELECT {_COLUMNS} FROM firmware ORDER BY 1, 2, accepted_at")
    return [KnownBuild(**row) for row in rows]


@routes.post("/v1/firmware", Role.OPERATOR)
async def accept_firmware(call: Call, build: Build) -> KnownBuild:
    async with call.change("firmware.accept", build.board, fleet=True) as change:
        (row,) = await change.db.fetch(
            f"""INSERT INTO firmware VALUES ($1, $2, $3, $4)
                ON CONFLICT (board, version, optee_hash, ta_hash) DO UPDATE SET retired_at = NULL
                RETURNING {_COLUMNS}""",
            *build.key(),
        )
        await ask_to_attest(change.db, _REFUSED_BOARDS)
        change.note(**build.model_dump())
        return KnownBuild(**row)


@routes.post("/v1/firmware/retire", Role.OPERATOR)
async def retire_firmware(call: Call, build: Build) -> KnownBuild:
    async with call.change("firmware.retire", build.board) as change:
        row = await change.db.fetchrow(
            f"""UPDATE firmware SET retired_at = coalesce(retired_at, now())
                WHERE (board, version, optee_hash, ta_hash) = ($1, $2, $3, $4)
                RETURNING {_COLUMNS}""",
            *build.key(),
        )
        if row is None:
            raise NotFound("That firmware was never accepted. `watz firmware list` shows what was.")
        change.note(**build.model_dump())
        return KnownBuild(**row)


@routes.get("/v1/firmware/minimums", Role.VIEWER)
async def list_minimums(call: Call) -> list[Version]:
    return [Version(**row) for row in await call.pool.fetch("TABLE firmware_minimums ORDER BY 1")]


@routes.post("/v1/firmware/minimums", Role.OPERATOR)
async def set_minimum(call: Call, minimum: Version) -> Version:
    """Older builds for this kind of board are refused, even if they are accepted."""
    async with call.change("firmware.minimum", minimum.board, fleet=True) as change:
        await change.db.execute(
            """INSERT INTO firmware_minimums VALUES ($1, $2)
               ON CONFLICT (board) DO UPDATE SET version = $2""",
            *(minimum.board, minimum.version),
        )
        await ask_to_attest(change.db, _REFUSED_BOARDS)
        change.note(version=minimum.version)
        return minimum
