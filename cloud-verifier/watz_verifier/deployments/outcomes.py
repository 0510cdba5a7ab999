"""What follows from a board's report about its apps."""

from watz_sdk.codes import Code
from watz_sdk.formats.mqtt import State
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
