"""Sessions and challenges. Each serves once: `facts.claim` uses it up."""

import os
from collections import OrderedDict
from collections.abc import Sequence
from typing import NamedTuple

from watz_sdk.codes import Code
from watz_sdk.formats.channel import Channel
from watz_sdk.formats.enrolment import NONCE_SIZE
from watz_sdk.formats.refusal import Refusal
from watz_verifier.context import Context
from watz_verifier.database import Pool

LIFETIME_SECONDS = 120
# Owners, beside the callers that ask for challenges. A ticket is good for its owner alone.
SESSION, ENROLMENT = "session", "enrolment"
_MOST_RECENT = 10_000


class Ticket(NamedTuple):
    id: bytes
    owner: str


class _Recent(OrderedDict[bytes, Channel]):
    """Saves a query where msg2 comes to the replica that made msg1, as it mostly does."""


async def save_session(context: Context, channel: Channel) -> None:
    sealed = context.keys.ring.wrap(channel.anchor + channel.up + channel.down, channel.session)
    await context.batched(_save, (channel.session, SESSION, sealed))
    recent = context.part(_Recent)
    recent[channel.session] = channel
    if len(recent) > _MOST_RECENT:
        recent.popitem(last=False)


async def load_session(context: Context, session: bytes) -> Channel:
    if channel := context.part(_Recent).pop(session, None):
        return channel
    sealed = await _stored(context.quick, Ticket(session, SESSION))
    if sealed is None:
        raise Refusal(Code.UNKNOWN_SESSION)
    plain = context.keys.ring.unwrap(sealed, session)
    return Channel(session, anchor=plain[:32], up=plain[32:48], down=plain[48:])


async def new_challenge(context: Context, owner: str) -> bytes:
    nonce = os.urandom(NONCE_SIZE)
    await context.batched(_save, (nonce, owner, b""))
    return nonce


async def why_unusable(pool: Pool, ticket: Ticket) -> Refusal:
    return Refusal(Code.UNKNOWN_SESSION if await _stored(pool, ticket) is None else Code.REPLAYED)


async def _stored(pool: Pool, ticket: Ticket) -> bytes | None:
    query = "SELECT sealed FROM tickets WHERE id = $1 AND owner = $2 AND expires_at > now()"
    sealed: bytes | None = await pool.fetchval(query, *ticket)
    return sealed


async def _save(pool: Pool, rows: Sequence[tuple[bytes, str, bytes]]) -> list[None]:
    await pool.execute(
        f"""INSERT INTO tickets SELECT *, now() + interval '{LIFETIME_SECONDS} s'
            FROM unnest($1::bytea[], $2::text[], $3::bytea[])""",
        *zip(*rows, strict=True),
    )
    return [None] * len(rows)
