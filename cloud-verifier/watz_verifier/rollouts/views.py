"""Rollouts as callers see them."""

import asyncpg

from watz_verifier.database import Connection, Database
from watz_verifier.rollouts.census import MOST_NAMED, Kind
from watz_verifier.rollouts.models import BoardName, BoardProgress, Failures, Rollout, RolloutDetail

SELECT = """
    SELECT r.*, encode(r.release, 'hex') AS release_hex,
           (SELECT encode(wasm_hash, 'hex') FROM releases WHERE id = r.release) AS wasm_hash,
           (SELECT version FROM approvals a WHERE (a.app, a.release) = (r.app, r.release))
    FROM rollouts r
"""


def summary(row: asyncpg.Record) -> Rollout:
    """Variables' values are left out, as people put passwords there."""
    variables = [text.partition("=")[0] for text in row["environment"]]
    shown = {"release": row["release_hex"], "variables": variables}
    return Rollout.model_validate(dict(row) | row["progress"] | shown)


async def detail(db: Connection, rollout: int) -> RolloutDetail:
    (row,) = await db.fetch(f"{SELECT} WHERE id = $1", rollout)
    return RolloutDetail(**dict(summary(row)), failures=await _failures(db, rollout))


def board_progress(row: asyncpg.Record, kind: Kind) -> BoardProgress:
    cause, explanation = kind.misfit or (row["cause"], row["detail"] or "")
    return BoardProgress(
        id=row["id"],
        name=row["name"],
        standing=kind.standing,
        wave=kind.wave,
        cause=cause,
        exit_status=row["exit_status"] or 0,
        detail=explanation,
        output=row["output"] or "",
    )


async def _failures(db: Database, rollout: int) -> list[Failures]:
    rows = await db.fetch(
        f"""SELECT *, (SELECT name FROM devices WHERE id = device_id) FROM (
                SELECT device_id, cause, exit_status, detail, output,
                       count(*) OVER (PARTITION BY cause) AS boards,
                       row_number() OVER (PARTITION BY cause ORDER BY device_id) AS place
                FROM rollout_boards WHERE rollout = $1 AND standing = 'failed') AS failed
            WHERE place <= {MOST_NAMED} ORDER BY boards DESC, cause, place""",
        rollout,
    )
    groups: dict[str, Failures] = {}
    for row in rows:
        group = groups.setdefault(row["cause"], Failures(**row, examples=[]))
        group.examples.append(BoardName(id=row["device_id"], name=row["name"]))
    return list(groups.values())
