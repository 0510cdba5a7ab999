"""Sessions and challenges. One UPDATE uses each up, so of two replicas only one can win."""

import datetime
import os

from watz_sdk.codes import Code
from watz_sdk.formats.channel import Channel, seal, unseal
from watz_sdk.formats.enrolment import NONCE_SIZE
from watz_sdk.formats.refusal import Refusal
from watz_verifier.context import Context
from watz_verifier.database import Database

_LIFETIME = datetime.timedelta(seconds=120)


async def save_session(context: Context, channel: Channel) -> None:
    key = context.keys.storage_key("session", channel.session)
    await context.pool.execute(
        "INSERT INTO sessions VALUES ($1, $2, now() + $3)",
        *(channel.session, seal(key, 0, channel.anchor + channel.up + channel.down), _LIFETIME),
    )


async def load_session(context: Context, session: bytes) -> Channel:
    sealed = await context.pool.fetchval(
        "SELECT sealed FROM sessions WHERE id = $1 AND expires_at > now()", session
    )
    if sealed is None:
        raise Refusal(Code.UNKNOWN_SESSION)
    plain = unseal(context.keys.storage_key("session", session), 0, sealed)
    return Channel(session, anchor=plain[:32], up=plain[32:48], down=plain[48:])


async def use_session(database: Database, session: bytes) -> None:
    """Only the caller that passes here may seal a msg3: a second would repeat its nonces."""
    query = "UPDATE sessions SET used = true WHERE id = $1 AND NOT used RETURNING true"
    if not await database.fetchval(query, session):
        raise Refusal(Code.REPLAYED)


async def new_challenge(database: Database) -> bytes:
    nonce = os.urandom(NONCE_SIZE)
    await database.execute("INSERT INTO challenges VALUES ($1, now() + $2)", nonce, _LIFETIME)
    return nonce


async def use_challenge(database: Database, nonce: bytes) -> None:
    live = "nonce = $1 AND expires_at > now()"
    query = f"UPDATE challenges SET used = true WHERE {live} AND NOT used RETURNING true"
    if not await database.fetchval(query, nonce):
        known = await database.fetchval(f"SELECT true FROM challenges WHERE {live}", nonce)
        raise Refusal(Code.REPLAYED if known else Code.UNKNOWN_SESSION)
