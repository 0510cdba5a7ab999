"""Queues an event in the transaction that causes it, so neither happens without the other."""

import datetime
import json
import time
from collections.abc import Mapping
from enum import StrEnum

from watz_verifier.database import Database

_PERIOD_SECONDS = 600


class Event(StrEnum):
    REFUSED = "attestation.refused"
    REVOKED = "device.revoked"
    DECOMMISSIONED = "device.decommissioned"
    ROLLOUT_STARTED = "rollout.started"
    ROLLOUT_FINISHED = "rollout.finished"
    ROLLOUT_PAUSED = "rollout.paused"
    ROLLOUT_RESUMED = "rollout.resumed"
    ROLLOUT_HALTED = "rollout.halted"
    ROLLOUT_CANCELLED = "rollout.cancelled"
    ROLLOUT_ROLLED_BACK = "rollout.rolled_back"
    ROLLOUT_SUPERSEDED = "rollout.superseded"
    WAVE_STARTED = "rollout.wave_started"
    APPROVAL_NEEDED = "rollout.approval_needed"
    BOARD_FAILED = "rollout.board_failed"


async def announce(
    db: Database, event: Event, data: Mapping[str, object], once: str | None = None
) -> None:
    """Of the events of one kind with the same `once`, only the first is sent."""
    now = datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds")
    body = json.dumps({"type": event, "timestamp": now, "data": data})
    await db.execute(
        """INSERT INTO deliveries (webhook, event, body, once)
           SELECT id, $1, $2, $1 || $3 FROM webhooks WHERE $1 = ANY(events) FOR KEY SHARE
           ON CONFLICT DO NOTHING""",
        *(event, body, once),
    )


def this_period(*facts: object) -> str:
    """A `once` for what a board may repeat every few seconds."""
    return json.dumps([*facts, int(time.time()) // _PERIOD_SECONDS])
