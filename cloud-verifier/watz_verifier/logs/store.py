"""Takes in an app's output."""

from collections.abc import Sequence

from watz_sdk.formats.mqtt import Log
from watz_verifier.context import Context
from watz_verifier.database import Pool, lock


async def save_logs(context: Context, device_id: str, logs: Sequence[Log]) -> None:
    """Drop repeats, and output in the name of an app that the board was not given."""
    rows = [(device_id, log.app, log.run, log.offset, log.stream, log.data) for log in logs]
    await context.batched(_insert, rows)


async def _insert(pool: Pool, lists: Sequence[Sequence[tuple[object, ...]]]) -> list[None]:
    async with pool.acquire() as db, db.transaction():
        # Ids are then in the order of commits, so a reader that follows the log misses none.
        await lock(db, "app logs")
        await db.executemany(
            """INSERT INTO app_logs (device_id, app, run, start, stream, data)
               SELECT device_id, app, $3, $4, $5, $6 FROM assignments
               JOIN devices ON id = device_id AND standing = 'endorsed'
               WHERE device_id = $1 AND app = $2 ON CONFLICT DO NOTHING""",
            [row for rows in lists for row in rows],
        )
    return [None] * len(lists)
