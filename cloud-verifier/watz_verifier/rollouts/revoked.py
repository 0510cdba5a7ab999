"""Takes revoked boards out of their rollouts afterwards, so that a revocation never queues."""

from watz_verifier.audit.turns import transaction
from watz_verifier.context import Context
from watz_verifier.database import Connection
from watz_verifier.rollouts.assignments import CHANGES_CHANNEL, reassign_where


async def reassign_later(db: Connection, device_id: str) -> None:
    await db.execute("INSERT INTO newly_revoked VALUES ($1) ON CONFLICT DO NOTHING", device_id)
    await db.execute(f"NOTIFY {CHANGES_CHANNEL}")  # for the gateways to send its ban


async def reassign_revoked(context: Context) -> None:
    if await context.pool.fetchval("SELECT true FROM newly_revoked LIMIT 1"):
        async with transaction(context, fleet=True) as db:
            rows = await db.fetch("DELETE FROM newly_revoked RETURNING device_id")
            await reassign_where(db, "id = ANY($1)", [device_id for (device_id,) in rows])
