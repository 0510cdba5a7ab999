"""Turns deployments into each board's apps. For each app, the latest that covers a board wins.

The result is stored, because a board's sequence numbers must grow even when an older deployment
comes to win, as after a move to another group.
"""

import contextlib
from collections.abc import AsyncIterator

from watz_sdk.formats.desired_state import MOST_APPS
from watz_verifier.database import Connection, Pool, lock
from watz_verifier.deployments.targets import Target
from watz_verifier.problems import Conflict

CHANGES_CHANNEL = "watz_desired"

_REASSIGN = """
    WITH boards AS (
        SELECT id, group_name, standing, desired_sequence FROM devices
        WHERE standing <> 'pending'
          AND ($1 = 'all' OR $1 = 'group' AND group_name = $2 OR $1 = 'device' AND id = $2)
    ), latest AS (
        SELECT DISTINCT ON (b.id, p.app) b.id AS device_id, p.app, p.id AS deployment, p.release
        FROM boards b
        CROSS JOIN LATERAL (VALUES ('all', ''), ('group', b.group_name), ('device', b.id))
             AS t (kind, name)
        JOIN deployments p ON (p.target_kind, p.target) = (t.kind, t.name)
        WHERE b.standing = 'endorsed'
        ORDER BY b.id, p.app, p.id DESC
    ), wanted AS (
        SELECT device_id, app, deployment FROM latest JOIN approvals USING (app, release)
        WHERE retired_at IS NULL
    ), removed AS (
        DELETE FROM assignments a USING boards b
        WHERE a.device_id = b.id
          AND NOT EXISTS (SELECT FROM wanted w WHERE (w.device_id, w.app) = (a.device_id, a.app))
        RETURNING a.device_id
    ), changed AS (
        INSERT INTO assignments AS a SELECT device_id, app, deployment, $3 FROM wanted
        ON CONFLICT (device_id, app) DO UPDATE
        SET deployment = excluded.deployment, launch_sequence = $3
        WHERE a.deployment <> excluded.deployment
        RETURNING a.device_id
    ), renumbered AS (
        UPDATE devices SET desired_sequence = $3 WHERE id IN (
            TABLE removed UNION TABLE changed UNION SELECT id FROM boards WHERE desired_sequence = 0
        )
    )
    SELECT device_id FROM wanted GROUP BY device_id HAVING count(*) > $4 LIMIT 1
"""


@contextlib.asynccontextmanager
async def changing_fleet(pool: Pool) -> AsyncIterator[Connection]:
    """One such transaction at a time, so a board endorsed during a push does not miss it."""
    async with pool.acquire() as connection, connection.transaction():
        await lock(connection, "fleet")
        yield connection


async def reassign(connection: Connection, target: Target) -> None:
    """Bring these boards in line with the deployments. Call it inside `changing_fleet`."""
    sequence = await connection.fetchval("SELECT nextval('desired_sequence')")
    if crowded := await connection.fetchval(_REASSIGN, *target, sequence, MOST_APPS):
        raise Conflict(
            f"Board {crowded} would be over the limit of {MOST_APPS} apps. "
            "Retire the release of an app that it does not need."
        )
    await connection.execute(f"NOTIFY {CHANGES_CHANNEL}")
