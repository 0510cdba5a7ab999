"""An idle board seldom reports, so one that the verifier is waiting for is asked to."""

from watz_verifier.database import Database

NUDGE_SECONDS = 10


class Nudges:
    def __init__(self) -> None:
        self._awaited: set[tuple[str, int]] = set()

    async def due(self, database: Database) -> list[str]:
        """Those that were also awaited at the last call: a message on its way needs no help."""
        rows = await database.fetch(
            """SELECT id, desired_sequence FROM devices
               WHERE status IN ('online', 'stale', 'refused') AND connected
                 AND (reported_sequence <> desired_sequence
                      OR attest_at < now() AND last_seen < now() - interval '1 minute')"""
        )
        before, self._awaited = self._awaited, {(row[0], row[1]) for row in rows}
        return [device_id for device_id, _ in before & self._awaited]
