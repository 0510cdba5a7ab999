"""The boards that a deployment is for."""

from typing import Literal, NamedTuple

from watz_verifier.database import Database
from watz_verifier.devices import store as devices
from watz_verifier.problems import Conflict, NotFound

EVERY_BOARD = "all"


class Target(NamedTuple):
    kind: Literal["all", "group", "device"]
    name: str  # empty, a group, or a device id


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
    if device.status in ("pending", "revoked"):
        raise Conflict(f"Board {device.id} is {device.status}. Only endorsed boards get apps.")
    return Target("device", device.id)
