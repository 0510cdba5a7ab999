"""What is kept of earlier rollouts, so that a board's history does not grow without end."""

from watz_verifier.context import Context
from watz_verifier.database import try_lock

ROLLOUTS_KEPT = 20

# The later rollouts that have brought a release to all the boards of the rollout `r`.
COVERING = """
    SELECT FROM rollouts later
    WHERE later.app = r.app AND later.id > r.id AND later.state = 'finished'
      AND later.release IS NOT NULL AND r.labels @> later.labels
      AND (later.target_kind = 'all'
           OR (later.target_kind, later.target) = (r.target_kind, r.target))
"""
# Whether boards may still be given the version `v` of the secret `s`, if only by a rollback.
IS_PINNED = """EXISTS (
    SELECT FROM rollouts r
    WHERE r.app = v.app AND r.secrets -> v.name = to_jsonb(v.version)
      AND r.state <> 'rolled_back' AND r.id > s.set_after)"""

_OLD = f"""
    SELECT id FROM rollouts r WHERE EXISTS ({COVERING} OFFSET {ROLLOUTS_KEPT - 1})
       OR EXISTS (SELECT FROM rollouts later
                  WHERE later.app = r.app AND later.id > r.id AND later.state = 'finished'
                    AND r.release IS NULL AND r.arguments IS NULL AND r.environment = '{{}}'
                    AND r.action = 'run' AND later.ties = '{{}}'
                    AND later.secrets ?& ARRAY(SELECT jsonb_object_keys(r.secrets))
                    AND (later.target_kind, later.target, later.labels)
                        = (r.target_kind, r.target, r.labels) OFFSET {ROLLOUTS_KEPT - 1})
"""


async def forget_old_rollouts(context: Context) -> None:
    if not (old := [number for (number,) in await context.pool.fetch(_OLD)]):
        return
    async with context.pool.acquire() as db, db.transaction():
        if await try_lock(db, "fleet"):
            await db.execute(
                """WITH gone AS (
                       DELETE FROM rollouts WHERE id = ANY($1) AND id NOT IN (
                           SELECT unnest(rollouts) FROM launches
                           WHERE sequence IN (SELECT launch_sequence FROM assignments
                                              UNION SELECT confirmed_sequence FROM assignments))
                       RETURNING id)
                   DELETE FROM rollout_boards WHERE rollout IN (TABLE gone)""",
                old,
            )
