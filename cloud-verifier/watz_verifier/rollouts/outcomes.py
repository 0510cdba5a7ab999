"""What follows from a board's report about its apps."""

from watz_sdk.codes import Code
from watz_sdk.formats.mqtt import State
from watz_verifier.context import Context
from watz_verifier.database import Database
from watz_verifier.inputs import BIGINT_MAX
from watz_verifier.webhooks.events import Event, announce


async def note_failures(db: Database, device_id: str, state: State) -> None:
    for app in state.apps:
        if app.phase != "failed" or app.launch_sequence > BIGINT_MAX:
            continue
        deployment = await db.fetchval(
            """SELECT deployment FROM assignments
               WHERE (device_id, app, launch_sequence) = ($1, $2, $3)""",
            *(device_id, app.name, app.launch_sequence),
        )
        if deployment:
            cause = Code(app.code).slug if app.code in list(Code) else str(app.code)
            facts = {"deployment": deployment, "app": app.name, "device": device_id}
            facts |= {"cause": cause, "exit_status": app.exit_status}
            await announce(db, Event.BOARD_FAILED, facts, once=f"{deployment} {device_id}")


async def note_started(db: Database, device_id: str, state: State) -> None:
    """A row that a fleet change has locked is left for the board's next report."""
    apps = [
        app
        for app in state.apps
        if app.phase in ("running", "exited") and app.launch_sequence <= BIGINT_MAX
    ]
    if apps:
        await db.execute(
            """UPDATE assignments SET started = true WHERE device_id = $1 AND app = ANY(ARRAY(
                   SELECT app FROM assignments WHERE device_id = $1 AND NOT started
                     AND (app, launch_sequence) IN (SELECT * FROM unnest($2::text[], $3::bigint[]))
                   FOR NO KEY UPDATE SKIP LOCKED))""",
            *(device_id, [app.name for app in apps], [app.launch_sequence for app in apps]),
        )


async def announce_finished(context: Context) -> None:
    """Not on a report: a rollout also finishes when the last board that it waits for leaves."""
    async with context.quick.acquire() as db, db.transaction():
        # In the order of the index, false first, so one entry tells whether any board is left.
        rows = await db.fetch(
            """UPDATE deployments SET finished = true WHERE id = ANY(ARRAY(
                   SELECT id FROM deployments p WHERE NOT finished AND (
                       SELECT started FROM assignments WHERE deployment = p.id
                       ORDER BY started LIMIT 1)
                   FOR NO KEY UPDATE SKIP LOCKED))
               RETURNING id AS deployment, app, encode(release, 'hex') AS release,
                         target_kind, target"""
        )
        for row in rows:
            await announce(db, Event.ROLLOUT_FINISHED, dict(row))
