"""An app that has had a secret for vetted launches only is *guarded*: it is given no other launch.

A volume's key depends on the board and the app's name alone, so any code under that name could
read what a vetted release has saved.
"""

from watz_verifier.calls import Incoming
from watz_verifier.database import Database
from watz_verifier.rollouts.assignments import reassign_app


async def is_guarded(database: Database, app: str) -> bool:
    return bool(await database.fetchval("SELECT true FROM guarded_apps WHERE app = $1", app))


async def guard(call: Incoming, app: str) -> None:
    """Call it before the secret's own change, which streams without the fleet's lock."""
    if await is_guarded(call.pool, app):
        return
    async with call.change("app.guard", app, fleet=True) as change:
        await change.db.execute("INSERT INTO guarded_apps VALUES ($1) ON CONFLICT DO NOTHING", app)
        developers = "SELECT true FROM rollouts WHERE app = $1 AND NOT by_operator LIMIT 1"
        if await change.db.fetchval(developers, app):
            await reassign_app(change.db, app)
