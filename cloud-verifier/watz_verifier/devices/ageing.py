"""Marks what time alone has changed, so that status can be indexed and counted."""

import datetime

from watz_sdk.formats.mqtt import REPORT_SECONDS
from watz_verifier.context import Context

# The broker tells of a lost board much sooner, unless it has itself been restarted.
_TWO_MISSED_REPORTS = datetime.timedelta(seconds=2 * REPORT_SECONDS + 300)


async def age_devices(context: Context) -> None:
    await context.pool.execute(
        """UPDATE devices SET connected = false WHERE id IN (
               SELECT id FROM devices
               WHERE status IN ('online', 'stale', 'refused', 'revoked', 'decommissioned')
                 AND connected AND last_seen < now() - $1::interval
               FOR NO KEY UPDATE SKIP LOCKED)""",
        _TWO_MISSED_REPORTS,
    )
    await context.pool.execute(
        """UPDATE devices SET stale = true WHERE id IN (
               SELECT id FROM devices WHERE NOT stale AND attested_at < now() - 2 * $1::interval
               FOR NO KEY UPDATE SKIP LOCKED)""",
        context.settings.attest_every,
    )
    await context.pool.execute(
        """WITH taken AS (
               DELETE FROM device_counts WHERE pg_try_advisory_xact_lock(hashtextextended('sum', 0))
                 AND (SELECT count(*) > 100 + count(DISTINCT (status, group_name))
                      FROM device_counts)
               RETURNING *)
           INSERT INTO device_counts SELECT status, group_name, sum(boards) FROM taken
           GROUP BY 1, 2 HAVING sum(boards) <> 0"""
    )
