"""A change and its audit entry are one transaction: both happen, or neither."""

import contextlib
from collections.abc import AsyncIterator
from dataclasses import dataclass, field

from watz_verifier.audit.turns import transaction
from watz_verifier.context import Context
from watz_verifier.database import Connection, lock

SYSTEM = "verifier"


@dataclass
class Change:
    db: Connection
    subject: str
    details: dict[str, object] = field(default_factory=dict)  # never a secret

    def note(self, subject: object = None, /, **details: object) -> None:
        if subject is not None:
            self.subject = str(subject)
        self.details |= details


@contextlib.asynccontextmanager
async def audited(
    context: Context,
    actor: str,
    address: str | None,
    action: str,
    subject: str,
    *,
    fleet: bool = False,
) -> AsyncIterator[Change]:
    async with transaction(context, fleet=fleet) as connection:
        change = Change(connection, subject)
        yield change
        await record(connection, actor, address, action, change.subject, change.details)


async def record(
    db: Connection, actor: str, address: str | None, action: str, subject: str, details: object
) -> None:
    # Ids are then in the order of commits, so a reader that follows the log misses none.
    await lock(db, "audit")
    await db.execute(
        "INSERT INTO audit (actor, address, action, subject, details) VALUES ($1, $2, $3, $4, $5)",
        *(actor, address, action, subject, details),
    )
