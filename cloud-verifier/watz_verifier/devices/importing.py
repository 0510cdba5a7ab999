"""Endorses a whole list of boards, or none of them."""

import asyncio
import json
import sys
from typing import BinaryIO

from pydantic import BaseModel, Field

from watz_sdk.errors import WatzError
from watz_verifier.database import Connection
from watz_verifier.problems import BadRow, BadRows
from watz_verifier.rollouts.assignments import assign_new, reassign_where

_MOST_NAMED = 10_000

_LISTED = """CREATE TEMPORARY TABLE listed (
    line integer, problem text, id text COLLATE "C", public_key bytea,
    name text COLLATE "C", group_name text COLLATE "C", skipped boolean) ON COMMIT DROP"""

_PROBLEMS = f"""
    WITH twice AS (
        SELECT id, min(line) AS first FROM listed WHERE id IS NOT NULL GROUP BY id
        HAVING count(*) > 1
    ), shared_names AS (
        SELECT name, min(line) AS first FROM listed WHERE name IS NOT NULL GROUP BY name
        HAVING min(id) <> max(id)
    ), problems AS (
        SELECT line, problem FROM listed WHERE problem IS NOT NULL
        UNION ALL
        SELECT l.line, format('Line %s has the same key with another name or group.', first)
        FROM twice JOIN listed l USING (id) JOIN listed f ON f.line = first
        WHERE (l.name, l.group_name) IS DISTINCT FROM (f.name, f.group_name)
        UNION ALL
        SELECT line, format('Line %s gives the name %s to another board.', first, name)
        FROM shared_names JOIN listed USING (name) WHERE line <> first
        UNION ALL
        SELECT line, format(CASE WHEN d.public_key <> l.public_key
                                 THEN 'Board %s is listed with another key.'
                                 ELSE 'Board %s is revoked. Take it off the list.' END, id)
        FROM listed l JOIN devices d USING (id)
        WHERE d.public_key <> l.public_key OR standing = 'revoked'
        UNION ALL
        SELECT line, format('Board %s is already called %s.', d.id, name)
        FROM listed l JOIN devices d USING (name) WHERE d.id <> l.id
    )
    SELECT line, min(problem) AS problem, count(*) OVER () AS total
    FROM problems GROUP BY line ORDER BY line LIMIT {_MOST_NAMED}
"""

_CHANGES = """
    CREATE TEMPORARY TABLE changes ON COMMIT DROP AS
    SELECT DISTINCT ON (l.id) l.id, l.public_key, d.id IS NULL AS is_new,
           d.standing IS DISTINCT FROM 'endorsed' AS endorses,
           coalesce(l.name, d.name) AS name, coalesce(l.group_name, d.group_name) AS group_name
    FROM listed l LEFT JOIN devices d USING (id)
    WHERE l.id IS NOT NULL AND (d.standing, d.name, d.group_name) IS DISTINCT FROM
          ('endorsed', coalesce(l.name, d.name), coalesce(l.group_name, d.group_name))
    ORDER BY l.id;
    ANALYZE changes
"""

# A board may have turned up as pending meanwhile, have made room for another, or have been revoked.
_APPLY = """
    INSERT INTO devices AS d (id, public_key, standing, name, group_name)
    SELECT id, public_key, 'endorsed', name, group_name FROM changes
    ON CONFLICT (id) DO UPDATE
    SET standing = 'endorsed', name = excluded.name, group_name = excluded.group_name
    WHERE d.standing <> 'revoked'
"""
_LIFT_BANS = """
    UPDATE broker_bans SET since = NULL WHERE device_id IN (SELECT id FROM changes WHERE NOT is_new)
"""


class Imported(BaseModel):
    endorsed: int
    updated: int = Field(description="Given another name or group.")
    unchanged: int
    skipped: int = Field(description="Rows whose status is pending, revoked or decommissioned.")
    ignored_columns: list[str]


async def check_file(source: BinaryIO, rows: BinaryIO) -> list[str]:
    """Turn the CSV into checked rows, and return the columns that it does not use."""
    source.seek(0)
    checker = await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-W", "ignore", "-m", "watz_verifier.devices.device_file"),
        stdin=source,
        stdout=rows,
        stderr=asyncio.subprocess.PIPE,
    )
    outcome = json.loads((await checker.communicate())[1])
    if "error" in outcome:
        raise WatzError(outcome["error"])
    rows.seek(0)
    return list(outcome["ignored"])


async def apply_rows(db: Connection, rows: BinaryIO, ignored: list[str]) -> Imported:
    """Call it in a transaction that holds the fleet's lock."""
    await db.execute(f"SET LOCAL gin_pending_list_limit = '64MB'; {_LISTED}")
    await db.copy_to_table("listed", source=rows, format="csv")
    await db.execute("ANALYZE listed")
    await _refuse_bad_rows(db)
    await db.execute(_CHANGES)
    written = int((await db.execute(_APPLY)).split()[-1])
    if written != await db.fetchval("SELECT count(*) FROM changes"):
        await _refuse_bad_rows(db)  # a revocation does not wait for the fleet's lock
    await db.execute(_LIFT_BANS)
    await reassign_where(db, "id = ANY(ARRAY(SELECT id FROM changes WHERE NOT is_new))")
    await assign_new(db, "SELECT id, group_name FROM changes WHERE is_new")
    ((endorsed, updated, total, skipped),) = await db.fetch(
        """SELECT * FROM (SELECT count(*) FILTER (WHERE endorses),
                                 count(*) FILTER (WHERE NOT endorses) FROM changes) AS changed,
                         (SELECT count(id), count(*) FILTER (WHERE skipped) FROM listed) AS given"""
    )
    return Imported(
        endorsed=endorsed,
        updated=updated,
        unchanged=total - endorsed - updated,
        skipped=skipped,
        ignored_columns=ignored,
    )


async def _refuse_bad_rows(db: Connection) -> None:
    if bad := await db.fetch(_PROBLEMS):
        raise BadRows(bad[0]["total"], [BadRow(**row) for row in bad])
