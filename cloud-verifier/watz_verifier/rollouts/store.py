"""A rollout's row."""

import datetime
from dataclasses import asdict, dataclass

import asyncpg

from watz_verifier.database import Connection, Database
from watz_verifier.problems import NotFound
from watz_verifier.rollouts.plans import Plan
from watz_verifier.rollouts.steps import Status
from watz_verifier.rollouts.targets import Target

_STATUS = tuple(Status.__dataclass_fields__)


@dataclass(frozen=True)
class Stored:
    id: int
    app: str
    release: bytes | None
    target: Target
    labels: dict[str, str]
    plan: Plan
    status: Status
    by_operator: bool
    rested_at: datetime.datetime
    now: datetime.datetime  # by the database's clock, which all replicas share

    @classmethod
    def of(cls, row: asyncpg.Record) -> "Stored":
        return cls(
            *(row["id"], row["app"], row["release"], Target(row["target_kind"], row["target"])),
            *(row["labels"], Plan(**row["plan"]), Status(*(row[name] for name in _STATUS))),
            *(row["by_operator"], row["rested_at"], row["now"]),
        )

    @property
    def facts(self) -> dict[str, object]:
        """For events and audit entries."""
        return {
            "rollout": self.id,
            "app": self.app,
            "release": self.release and self.release.hex(),
            "target_kind": self.target.kind,
            "target": self.target.name,
        }


async def find(db: Database, rollout: int) -> Stored:
    query = "SELECT *, clock_timestamp() AS now FROM rollouts WHERE id = $1"
    if row := await db.fetchrow(query, rollout):
        return Stored.of(row)
    raise NotFound(f"There is no rollout {rollout}. `watz rollout list` shows them.")


async def hold(db: Connection, rollout: int) -> Stored:
    await db.execute("SELECT FROM rollouts WHERE id = $1 FOR NO KEY UPDATE", rollout)
    return await find(db, rollout)


async def save_status(db: Connection, rollout: int, status: Status) -> None:
    values = ", ".join(f"${number}" for number in range(2, len(_STATUS) + 2))
    await db.execute(
        f"UPDATE rollouts SET ({', '.join(_STATUS)}) = ({values}) WHERE id = $1",
        *(rollout, *asdict(status).values()),
    )
