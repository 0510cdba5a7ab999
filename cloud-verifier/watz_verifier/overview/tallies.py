"""Sums up the attestation log in the background, so that boards wait for none of it."""

from watz_verifier.context import Context
from watz_verifier.database import lock

_AT_ONCE = 50_000

# A stranger can name any app, so those names are not kept.
_COUNT = """
    INSERT INTO attestation_counts AS c
    SELECT date_bin('1 hour', time, 'epoch'),
           CASE WHEN from_stranger THEN '' ELSE coalesce(app, '') END, code, count(*)
    FROM attestations WHERE id > $1 AND id <= $2 GROUP BY 1, 2, 3
    ON CONFLICT (hour, app, code) DO UPDATE SET attempts = c.attempts + excluded.attempts
"""
_NOTE_RECEIPTS = """
    INSERT INTO secret_receipts
    SELECT DISTINCT ON (a.app, secret, device_id) a.app, secret, device_id, secret_version, time
    FROM attestations a
    JOIN secret_versions v ON (v.app, v.name, v.version) = (a.app, secret, secret_version)
    WHERE a.id > $1 AND a.id <= $2 AND code = 0 AND time >= v.created_at
    ORDER BY a.app, secret, device_id, a.id DESC
    ON CONFLICT (app, name, device_id) DO UPDATE
    SET version = excluded.version, time = excluded.time
"""


async def tally_attestations(context: Context) -> None:
    """Ids are not committed in order, so a stretch waits for the transactions that are older."""
    async with context.pool.acquire() as db, db.transaction():
        await lock(db, "tallies")
        row = await db.fetchrow(
            """SELECT done, seen FROM tallied
               WHERE done < (SELECT max(id) FROM attestations)
                 AND (pg_snapshot_xmin(pg_current_snapshot()) >= seen_by
                      -- A restored backup names a transaction of another server.
                      OR pg_snapshot_xmax(pg_current_snapshot()) < seen_by)"""
        )
        if row is None:
            return
        done, seen = row
        await db.execute(_COUNT, done, seen)
        await db.execute(_NOTE_RECEIPTS, done, seen)
        await db.execute(
            f"""UPDATE tallied SET done = seen, seen_by = pg_current_xact_id(), seen = coalesce(
                    (SELECT max(id) FROM (SELECT id FROM attestations WHERE id > seen
                                          ORDER BY id LIMIT {_AT_ONCE}) AS next), seen)"""
        )
