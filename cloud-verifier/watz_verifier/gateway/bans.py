"""Keeps the broker's bans as the database has them, through its dynamic security plugin."""

import asyncio
import json
from collections.abc import Iterator

import aiomqtt

from watz_sdk.errors import WatzError
from watz_sdk.formats.mqtt import BANNED_ROLE, CONTROL_TOPIC
from watz_verifier.database import Pool

ANSWERS_TOPIC = f"{CONTROL_TOPIC}/response"
_AT_ONCE = 50
_ANSWER_SECONDS = 30
# Another replica was quicker.
_HARMLESS = (None, "Client already exists", "Client not found")


class Bans:
    """For one connection: a broker that has restarted may have lost them all."""

    def __init__(self) -> None:
        self.answers: asyncio.Queue[bytes] = asyncio.Queue()
        self._applied: dict[str, object] = {}

    async def update(self, pool: Pool, client: aiomqtt.Client) -> bool:
        """Send some of what has changed, newest first. Return whether more is left."""
        rows = await pool.fetch(
            """SELECT device_id, since FROM broker_bans WHERE (since > now()) IS NOT TRUE
               ORDER BY since DESC"""
        )
        due = [(board, since) for board, since in rows if self._applied.get(board, 0) != since]
        if changes := due[:_AT_ONCE]:
            commands = [c for board, since in changes for c in _commands(board, bool(since))]
            await client.publish(CONTROL_TOPIC, json.dumps({"commands": commands}))
            await self._check_answer()
            self._applied.update(changes)
        return len(due) > _AT_ONCE

    async def _check_answer(self) -> None:
        try:
            async with asyncio.timeout(_ANSWER_SECONDS):
                answer = json.loads(await self.answers.get())
        except TimeoutError:
            raise WatzError("The broker's dynamic security plugin does not answer.") from None
        for response in answer["responses"]:
            if response.get("error") not in _HARMLESS:
                raise WatzError(f"The broker did not take a ban: {response['error']}.")


def _commands(device_id: str, banned: bool) -> Iterator[dict[str, object]]:
    if banned:
        # Disabling ends the connection. A certificate can connect again, so the role denies it all.
        roles = [{"rolename": BANNED_ROLE}]
        yield {"command": "createClient", "username": device_id, "roles": roles}
        yield {"command": "disableClient", "username": device_id}
    else:
        yield {"command": "deleteClient", "username": device_id}
