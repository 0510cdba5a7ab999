"""The boards that a rollout is for."""

from typing import Literal, NamedTuple

from watz_verifier.database import Database
from watz_verifier.devices import store as devices
from watz_verifier.devices.names import EVERY_BOARD
from watz_verifier.problems import Conflict, NotFound

PROTECTED = "coalesce(group_name IN (TABLE protected_groups), false)"


class Target(NamedTuple):
    kind: Literal["all", "group", "device"]
    name: str  # empty, a group, or a device id

    def condition(self) -> tuple[str, str]:
        """On `devices`, and the value for its $1."""
        column = {"all": "''", "group": "group_name", "device": "id"}[self.kind]
        return f"{column} = $1", self.name


async def is_protected(database: Database, target: Target) -> bool:
    """Whether it takes in a protected group, or a board of one."""
    found = await database.fetchval(
        """SELECT true FROM protected_groups
           WHERE $1 = 'all' OR $1 = 'group' AND name = $2
              OR $1 = 'device' AND name = (SELECT group_name FROM devices WHERE id = $2) LIMIT 1""",
        *target,
    )
    return bool(found)


async def resolve_target(database: Database, word: str) -> Target:
    if word == EVERY_BOARD:
        return Target("all", "")
    if await database.fetchval("SELECT true FROM devices WHERE group_name = $1 LIMIT 1", word):
        if await database.fetchval("SELECT true FROM devices WHERE name = $1", word):
            raise Conflict(f"{word} is both a group and a board. Rename the board.")
        return Target("group", word)
    try:
        device = await devices.find(database, word)
    except NotFound:
        raise NotFound(f"No group or board matches {word}. See `watz device list`.") from None
    if not device.is_endorsed:
        raise Conflict(f"Board {device.id} is {device.status}. Only endorsed boards get apps.")
    return Target("device", device.id)
