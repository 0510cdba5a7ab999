"""Turns deployments into each board's apps. For each app, the latest that covers a board wins.

The result is stored, because a board's sequence numbers must grow even when an older deployment
comes to win, as after a move to another group. Call these while holding the fleet's lock.
"""

from watz_sdk.formats.desired_state import MOST_APPS
from watz_verifier.database import Connection
from watz_verifier.problems import Conflict
from watz_verifier.rollouts.targets import Target

CHANGES_CHANNEL = "watz_desired"

_REASSIGN = """
    WITH boards AS MATERIALIZED (
        SELECT id, group_name, standing,
               coalesce(group_name IN (TABLE protected_groups), false) AS protected
        FROM devices WHERE standing <> 'pending' AND {condition}
    ), offers AS MATERIALIZED (
        SELECT id, app, target_kind, target, launch_vetted, vetted, retired_at,
               app IN (TABLE guarded_apps) AS guarded
        FROM deployments JOIN approvals USING (app, release)
    ), latest AS (
        SELECT DISTINCT ON (b.id, p.app) b.id AS device_id, p.app, p.id AS deployment,
               p.launch_vetted, p.retired_at
        FROM boards b
        CROSS JOIN LATERAL (VALUES ('all', ''), ('group', b.group_name), ('device', b.id))
             AS t (kind, name)
        JOIN offers p ON (p.target_kind, p.target) = (t.kind, t.name)
        WHERE b.standing = 'endorsed'
          AND (NOT (b.protected OR p.guarded) OR p.vetted AND p.launch_vetted)
        ORDER BY b.id, p.app, p.id DESC
    ), wanted AS (
        SELECT * FROM latest WHERE retired_at IS NULL
    ), removed AS (
        DELETE FROM assignments WHERE (device_id, app) IN (
            SELECT device_id, app FROM assignments JOIN boards ON id = device_id
            EXCEPT SELECT device_id, app FROM wanted)
        RETURNING device_id
    ), changed AS (
        INSERT INTO assignments AS a SELECT device_id, app, deployment, $1 FROM wanted
        ON CONFLICT (device_id, app) DO UPDATE
        SET deployment = excluded.deployment, launch_sequence = $1, started = false
        WHERE a.deployment <> excluded.deployment
        RETURNING device_id, app, deployment
    ), noted AS (
        INSERT INTO unvetted_launches SELECT device_id, app, $1 FROM changed
        WHERE deployment IN (SELECT id FROM offers WHERE NOT launch_vetted)
    ), renumbered AS (
        UPDATE devices SET desired_sequence = $1
        WHERE $2 AND id IN (TABLE removed UNION SELECT device_id FROM changed)
    )
    SELECT device_id FROM wanted GROUP BY device_id HAVING count(*) > {most} LIMIT 1
"""


async def reassign(db: Connection, target: Target) -> None:
    """Bring these boards in line with the deployments."""
    if target.kind == "all":
        await reassign_where(db, "true")
    else:
        await reassign_where(db, f"{target.column} = $3", target.name)


async def reassign_release(db: Connection, app: str, release: bytes) -> None:
    query = "SELECT target_kind, target FROM deployments WHERE app = $1 AND release = $2"
    for row in await db.fetch(query, app, release):
        await reassign(db, Target(*row))


async def reassign_where(
    db: Connection, condition: str, *values: object, are_new: bool = False
) -> None:
    """The values are $3 on. Boards that are new have seen no state, so need no new number."""
    statement = _REASSIGN.format(condition=condition, most=MOST_APPS)
    if crowded := await db.fetchval(statement, await _next_sequence(db), not are_new, *values):
        raise Conflict(
            f"Board {crowded} would be over the limit of {MOST_APPS} apps. "
            "Retire the release of an app that it does not need."
        )


async def renumber(db: Connection, release: bytes | None = None) -> int:
    """Have boards take their desired state afresh: those with this release, or all."""
    sequence = await _next_sequence(db)
    await db.execute(
        """UPDATE devices SET desired_sequence = $1
           WHERE standing = 'endorsed' AND attested_at IS NOT NULL AND ($2::bytea IS NULL OR id IN (
               SELECT device_id FROM assignments JOIN deployments ON id = deployment
               WHERE release = $2))""",
        *(sequence, release),
    )
    return sequence


async def relaunch(db: Connection, older_than: int, sequence: int) -> None:
    """Restart the apps that run from an older launch record. `sequence` is from `renumber`."""
    await db.execute(
        """WITH changed AS (
               UPDATE assignments a SET launch_sequence = $2 FROM devices d
               WHERE d.id = a.device_id AND a.launch_sequence < $1
                 AND d.reported_apps -> a.app ->> 'phase' = 'running'
               RETURNING a.*)
           INSERT INTO unvetted_launches SELECT device_id, app, $2 FROM changed
           WHERE deployment IN (SELECT id FROM deployments WHERE NOT launch_vetted)""",
        *(older_than, sequence),
    )


async def restart(db: Connection, device_id: str, app: str) -> int | None:
    """Give one app on one board a new launch record. Return its sequence, if it had one."""
    sequence: int | None = await db.fetchval(
        """WITH changed AS (
               UPDATE assignments SET launch_sequence = $3 WHERE device_id = $1 AND app = $2
               RETURNING *
           ), noted AS (
               INSERT INTO unvetted_launches SELECT device_id, app, $3 FROM changed
               WHERE deployment IN (SELECT id FROM deployments WHERE NOT launch_vetted))
           UPDATE devices SET desired_sequence = $3 WHERE id IN (SELECT device_id FROM changed)
           RETURNING desired_sequence""",
        *(device_id, app, await _next_sequence(db)),
    )
    return sequence


async def _next_sequence(db: Connection) -> int:
    await db.execute(f"NOTIFY {CHANGES_CHANNEL}")
    return int(await db.fetchval("SELECT nextval('desired_sequence')"))
