"""Queries on boards."""

import datetime
import re
from typing import Literal

import asyncpg
from pydantic import BaseModel

from watz_sdk.formats import keys
from watz_sdk.formats.mqtt import State
from watz_verifier.database import Connection, Database
from watz_verifier.problems import Conflict, NotFound

MOST_PENDING = 1000
# A board reports every 60 s, so one that has missed two reports is away.
_SELECT = """
    SELECT id, name, group_name AS "group", encode(public_key, 'hex') AS public_key,
           CASE WHEN standing <> 'endorsed' THEN standing
                WHEN connected AND last_seen > now() - interval '150 s' THEN 'online'
                ELSE 'offline' END AS status,
           last_seen, desired_sequence, reported_sequence, reported_apps AS apps
    FROM devices
"""


class ReportedApp(BaseModel):
    release: str
    launch_sequence: int
    phase: str
    code: int
    exit_status: int
    detail: str


class Device(BaseModel):
    id: str
    name: str | None
    group: str | None
    public_key: str
    status: Literal["pending", "online", "offline", "revoked"]
    last_seen: datetime.datetime | None
    desired_sequence: int
    reported_sequence: int
    apps: dict[str, ReportedApp]


async def page(database: Database, after: str, limit: int) -> list[Device]:
    rows = await database.fetch(f"{_SELECT} WHERE id > $1 ORDER BY id LIMIT $2", after, limit)
    return [Device(**row) for row in rows]


async def find(database: Database, reference: str) -> Device:
    """Look a board up by its id, its public key, its name, or four or more digits of its id."""
    start = reference.lower()
    if re.fullmatch("[0-9a-f]{130}", start):
        start = keys.device_id(bytes.fromhex(start))
    rows = await database.fetch(f"{_SELECT} WHERE id = $1 OR name = $2", start, reference)
    if not rows and re.fullmatch("[0-9a-f]{4,31}", start):
        rows = await database.fetch(f"{_SELECT} WHERE id > $1 AND id < $1 || 'g' LIMIT 2", start)
    if not rows:
        raise NotFound(f"No board matches {reference}. `watz device list` shows them.")
    if len(rows) > 1:
        raise Conflict(f"More than one board matches {reference}. Give more of its id.")
    return Device(**rows[0])


async def endorse(connection: Connection, point: bytes, name: str | None, group: str | None) -> str:
    """Endorse a key, or change the name or group of one that is. Return the board's id."""
    device_id = keys.device_id(point)
    try:
        done = await connection.fetchval(
            """INSERT INTO devices AS d (id, public_key, standing, name, group_name)
               VALUES ($1, $2, 'endorsed', $3, $4)
               ON CONFLICT (id) DO UPDATE SET standing = 'endorsed', name = coalesce($3, d.name),
                                              group_name = coalesce($4, d.group_name)
               WHERE d.standing <> 'revoked' AND d.public_key = $2 RETURNING true""",
            *(device_id, point, name, group),
        )
    except asyncpg.UniqueViolationError:
        raise Conflict(f"Another board is called {name}. Choose another name.") from None
    if not done:
        raise Conflict(f"Board {device_id} is revoked, and its key can't be endorsed again.")
    return device_id


async def revoke(connection: Connection, device_id: str) -> None:
    # Its name is freed for the board that replaces it.
    await connection.execute(
        "UPDATE devices SET standing = 'revoked', name = NULL WHERE id = $1", device_id
    )


async def note_pending(database: Database, point: bytes) -> None:
    """List an unknown board. The longest silent make room, so a flood shuts none out for good."""
    await database.execute(
        """INSERT INTO devices AS d (id, public_key, standing, last_seen)
           VALUES ($1, $2, 'pending', now())
           ON CONFLICT (id) DO UPDATE SET last_seen = now() WHERE d.standing = 'pending'""",
        *(keys.device_id(point), point),
    )
    await database.execute(
        """DELETE FROM devices WHERE standing = 'pending' AND id IN
           (SELECT id FROM devices WHERE standing = 'pending'
            ORDER BY last_seen DESC OFFSET $1)""",
        MOST_PENDING,
    )


async def note_state(database: Database, device_id: str, state: State) -> bool:
    """Record a report, and return whether the board needs its desired state."""
    apps = {
        app.name: ReportedApp(
            release=app.release.hex(),
            launch_sequence=app.launch_sequence,
            phase=app.phase,
            code=app.code,
            exit_status=app.exit_status,
            detail=app.detail.replace("\0", "\ufffd"),  # PostgreSQL's text can't hold NUL
        ).model_dump()
        for app in state.apps
    }
    behind = await database.fetchval(
        """UPDATE devices
           SET connected = true, last_seen = now(), reported_sequence = $2, reported_apps = $3
           WHERE id = $1 AND standing = 'endorsed'
           RETURNING reported_sequence <> desired_sequence""",
        *(device_id, state.desired_sequence, apps),
    )
    return bool(behind)


async def note_offline(database: Database, device_id: str) -> None:
    await database.execute("UPDATE devices SET connected = false WHERE id = $1", device_id)
