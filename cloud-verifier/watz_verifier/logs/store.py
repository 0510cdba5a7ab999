"""Takes in an app's output."""

from watz_sdk.formats.mqtt import Log
from watz_verifier.database import Database


async def save_log(database: Database, device_id: str, log: Log) -> None:
    """Drop repeats, and output in the name of an app that the board was not given."""
    await database.execute(
        """INSERT INTO app_logs (device_id, app, run, start, stream, data)
           SELECT device_id, app, $3, $4, $5, $6 FROM assignments WHERE device_id = $1 AND app = $2
           ON CONFLICT DO NOTHING""",
        *(device_id, log.app, log.run, log.offset, log.stream, log.data),
    )
