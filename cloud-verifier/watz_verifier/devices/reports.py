"""Stores what boards do: the facts from which their status follows."""

import datetime
from typing import NamedTuple

from watz_sdk.codes import Code
from watz_sdk.formats import keys
from watz_sdk.formats.mqtt import State
from watz_verifier.context import Context
from watz_verifier.database import Database
from watz_verifier.devices.store import ReportedApp
from watz_verifier.inputs import BIGINT_MAX

MOST_PENDING = 1000
# Replicas share the messages, so a later one from a board may have been handled first.
_NOT_OVERTAKEN = "(last_seen > $2 AND last_seen < $2 + interval '1 minute') IS NOT TRUE"


class Needs(NamedTuple):
    desired_state: bool = False
    attestation: bool = False
    was_heard: bool = False


async def note_pending(db: Database, point: bytes) -> None:
    """List an unknown board. The longest silent make room, so a flood shuts none out for good."""
    await db.execute(
        """INSERT INTO devices AS d (id, public_key, standing, last_seen)
           VALUES ($1, $2, 'pending', now())
           ON CONFLICT (id) DO UPDATE SET last_seen = now() WHERE d.standing = 'pending'""",
        *(keys.device_id(point), point),
    )
    await db.execute(
        """DELETE FROM devices WHERE id IN (
               SELECT id FROM devices WHERE status = 'pending' AND id IN (
                   SELECT id FROM devices WHERE status = 'pending'
                   ORDER BY last_seen DESC OFFSET $1)
               FOR UPDATE SKIP LOCKED)""",
        MOST_PENDING,
    )


async def note_attested(context: Context, device_id: str) -> None:
    # A little early, by chance, so that boards which came up together drift apart.
    await context.quick.execute(
        """UPDATE devices SET attested_at = now(), stale = false, refusal = NULL,
                              attest_at = now() + $2::interval * (0.9 + random() / 10)
           WHERE id = $1""",
        *(device_id, context.settings.attest_every),
    )


async def note_refusal(db: Database, device_id: str, code: Code | None) -> None:
    await db.execute(
        "UPDATE devices SET refusal = $2, attest_at = now() + interval '10 minutes' WHERE id = $1",
        *(device_id, code),
    )


async def note_state(db: Database, device_id: str, heard: datetime.datetime, state: State) -> Needs:
    apps = {
        app.name: ReportedApp(
            release=app.release.hex(),
            launch_sequence=app.launch_sequence,
            phase=app.phase,
            code=app.code,
            exit_status=app.exit_status,
            detail=_storable(app.detail),
            actual_sequence=app.actual_sequence,
            actual_release=app.actual_release.hex() if app.actual_release else None,
            output=_storable(app.output.decode(errors="replace")),
        ).model_dump()
        for app in state.apps
    }
    # Rollouts hear only of what has changed. Free disk always does, so it must have grown by much.
    row = await db.fetchrow(
        f"""WITH noted AS (
                UPDATE devices d
                SET connected = true, last_seen = $2, reported_sequence = $3, reported_apps = $4,
                    published_sequence = desired_sequence,
                    target = $5, secure_memory = $6, free_disk = $7
                FROM (SELECT NOT connected OR (target, secure_memory) <> ($5, $6)
                               OR $7::bigint - $7 / 8 > free_disk AS arrived,
                             (reported_sequence, reported_apps) <> ($3, $4) AS differs
                      FROM devices WHERE id = $1 FOR NO KEY UPDATE) AS before
                WHERE id = $1 AND standing = 'endorsed' AND {_NOT_OVERTAKEN}
                RETURNING arrived, differs, reported_sequence <> desired_sequence AS is_behind,
                          (attest_at > now()) IS NOT TRUE AS must_attest
            ), news AS (
                INSERT INTO board_news (device_id, arrived, desired_sequence, apps)
                SELECT $1, arrived, $3, $4 FROM noted WHERE arrived OR differs)
            SELECT is_behind, must_attest FROM noted""",
        *(device_id, heard, state.desired_sequence, apps, _storable(state.target)),
        *(min(state.secure_memory, BIGINT_MAX), min(state.free_disk, BIGINT_MAX)),
    )
    return Needs(row["is_behind"], row["must_attest"], was_heard=True) if row else Needs()


async def note_offline(db: Database, device_id: str, heard: datetime.datetime) -> None:
    await db.execute(
        f"""WITH noted AS (
                UPDATE devices SET connected = false, last_seen = $2
                WHERE id = $1 AND standing = 'endorsed' AND {_NOT_OVERTAKEN} RETURNING id)
            INSERT INTO board_news (device_id) TABLE noted""",
        *(device_id, heard),
    )


def _storable(text: str) -> str:
    return text.replace("\0", "\ufffd")  # PostgreSQL's text can't hold NUL
