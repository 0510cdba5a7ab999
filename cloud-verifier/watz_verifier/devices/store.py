"""Looks a board up, and changes its standing."""

import datetime
import re
from typing import Literal, Self

import asyncpg
from pydantic import BaseModel, Field, field_validator

from watz_sdk.codes import Code
from watz_sdk.formats import keys
from watz_verifier.database import Connection, Database
from watz_verifier.devices.platform import Platform
from watz_verifier.problems import Conflict, NotFound

Status = Literal["pending", "online", "offline", "stale", "refused", "revoked", "decommissioned"]

COLUMNS = """id, name, group_name AS "group", coalesce(labels, '{}') AS labels,
             encode(public_key, 'hex') AS public_key, status, refusal, last_seen, attested_at,
             desired_sequence, reported_sequence, reported_apps AS apps, platform"""


class ReportedApp(BaseModel):
    release: str
    launch_sequence: int
    phase: str
    code: int
    exit_status: int
    detail: str
    actual_sequence: int = Field(default=0, description="The launch that it runs or falls back to.")
    actual_release: str | None = None
    output: str = Field(default="", description="The last of a failed launch.")


class Device(BaseModel):
    id: str = Field(description="The key's fingerprint.", examples=["3fa2" * 8])
    name: str | None = Field(examples=["gate-7"])
    group: str | None = Field(examples=["Line 4"])
    labels: dict[str, str] = Field(examples=[{"site": "Bern"}])
    public_key: str
    status: Status
    refusal: str | None = Field(examples=["firmware_not_accepted"])
    last_seen: datetime.datetime | None
    attested_at: datetime.datetime | None
    desired_sequence: int
    reported_sequence: int
    apps: dict[str, ReportedApp]
    platform: Platform | None = Field(description="As its latest evidence said.")

    @field_validator("refusal", mode="before")
    @classmethod
    def _slug(cls, code: object) -> object:
        return Code(code).slug if isinstance(code, int) else code

    @property
    def is_endorsed(self) -> bool:
        return self.status not in ("pending", "revoked", "decommissioned")

    def with_only(self, apps: tuple[str, ...] | None) -> Self:
        """None keeps every app."""
        if apps is None:
            return self
        return self.model_copy(update={"apps": {a: r for a, r in self.apps.items() if a in apps}})


async def find(database: Database, reference: str) -> Device:
    """Look a board up by its id, its public key, its name, or four or more digits of its id."""
    start, select = reference.lower(), f"SELECT {COLUMNS} FROM devices"
    if re.fullmatch("[0-9a-f]{130}", start):
        start = keys.device_id(bytes.fromhex(start))
    rows = await database.fetch(f"{select} WHERE id = $1 OR name = $2", start, reference)
    if not rows and re.fullmatch("[0-9a-f]{4,31}", start):
        rows = await database.fetch(f"{select} WHERE id > $1 AND id < $1 || 'g' LIMIT 2", start)
    if not rows:
        raise NotFound(f"No board matches {reference}. `watz device list` shows them.")
    if len(rows) > 1:
        raise Conflict(f"More than one board matches {reference}. Give more of its id.")
    return Device(**rows[0])


async def hold(db: Connection, reference: str) -> Device:
    """Find a board and lock its row, as a revocation does not wait for the fleet's lock."""
    device_id = (await find(db, reference)).id
    await db.execute("SELECT FROM devices WHERE id = $1 FOR UPDATE", device_id)
    return await find(db, device_id)


async def endorse(db: Connection, point: bytes) -> str:
    """Return the board's id."""
    device_id = keys.device_id(point)
    ((standing, listed_key),) = await db.fetch(
        """INSERT INTO devices AS d (id, public_key, standing) VALUES ($1, $2, 'endorsed')
           ON CONFLICT (id) DO UPDATE
           SET standing = CASE d.standing WHEN 'revoked' THEN 'revoked' ELSE 'endorsed' END
           RETURNING standing, public_key""",
        *(device_id, point),
    )
    if listed_key != point:
        raise Conflict(f"Board {device_id} is listed with another key.")
    if standing == "revoked":
        raise Conflict(f"Board {device_id} is revoked, and its key can't be endorsed again.")
    await db.execute("UPDATE broker_bans SET since = NULL WHERE device_id = $1", device_id)
    return device_id


async def describe(
    db: Connection, device_id: str, name: str | None, group: str | None, labels: dict[str, str]
) -> None:
    try:
        await db.execute(
            """UPDATE devices SET name = $2, group_name = $3, labels = nullif($4::jsonb, '{}')
               WHERE id = $1""",
            *(device_id, name, group, labels),
        )
    except asyncpg.UniqueViolationError:
        raise Conflict(f"Another board is called {name}. Choose another name.") from None


async def revoke(db: Connection, device: Device) -> None:
    # Its name is freed for the board that replaces it.
    change = "UPDATE devices SET standing = 'revoked', name = NULL WHERE id = $1"
    await db.execute(change, device.id)
    await _ban(db, device, datetime.timedelta())


async def decommission(db: Connection, device: Device) -> None:
    if device.status == "revoked":
        raise Conflict(f"Board {device.id} is revoked, and stays so.")
    await db.execute(
        """UPDATE devices SET standing = 'decommissioned', name = NULL, group_name = NULL,
                              labels = NULL, refusal = NULL, reported_apps = '{}' WHERE id = $1""",
        device.id,
    )
    await db.execute("DELETE FROM app_logs WHERE device_id = $1", device.id)
    await _ban(db, device, datetime.timedelta(seconds=30))  # time to be told to remove its apps


async def _ban(db: Connection, device: Device, delay: datetime.timedelta) -> None:
    if device.status != "pending":  # which has never had a certificate
        await db.execute(
            """INSERT INTO broker_bans AS b VALUES ($1, now() + $2)
               ON CONFLICT (device_id) DO UPDATE SET since = least(b.since, excluded.since)""",
            *(device.id, delay),
        )
