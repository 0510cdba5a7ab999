"""Removes the rows that have had their time."""

import asyncio
import logging

from watz_verifier.context import Context
from watz_verifier.database import UNAVAILABLE

_log = logging.getLogger(__name__)

_PAUSE_SECONDS = 60
_STATEMENTS = (
    "DELETE FROM sessions WHERE expires_at < now()",
    "DELETE FROM challenges WHERE expires_at < now()",
    "DELETE FROM app_logs WHERE time < now() - interval '30 days'",
    "DELETE FROM attestations WHERE time < now() - interval '90 days'",
    # Anyone on the network can cause these, so they are capped by number too.
    """DELETE FROM attestations WHERE from_stranger AND id <=
       (SELECT id FROM attestations WHERE from_stranger ORDER BY id DESC OFFSET 10000 LIMIT 1)""",
)


async def sweep_for_ever(context: Context) -> None:
    while True:
        try:
            for statement in _STATEMENTS:
                await context.pool.execute(statement)
        except UNAVAILABLE as error:
            _log.warning("Could not remove expired rows: %r", error)
        except Exception:
            _log.exception("Could not remove expired rows")
        await asyncio.sleep(_PAUSE_SECONDS)
