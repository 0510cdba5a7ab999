"""Takes up a changed folder of keys while serving, and does what the change calls for."""

import logging

from watz_sdk.errors import WatzError
from watz_sdk.formats.key_folder import fingerprint
from watz_sdk.formats.key_list import KeyList
from watz_verifier.audit.store import SYSTEM, record
from watz_verifier.context import Context
from watz_verifier.database import Connection, lock
from watz_verifier.keys.online import OnlineKeys
from watz_verifier.rollouts import assignments
from watz_verifier.rollouts.desired import publish_again_to_those_behind

_log = logging.getLogger(__name__)


async def follow_folder(context: Context) -> None:
    """A folder that is damaged, or half written, leaves the keys as they were."""
    await context.pool.execute(
        """INSERT INTO replicas VALUES ($1, $2, now())
           ON CONFLICT (id) DO UPDATE SET keys = $2, seen_at = now()""",
        *(context.replica, context.keys.fingerprint),
    )
    try:
        if fingerprint(context.settings.keys) != context.keys.fingerprint:
            await adopt(context, OnlineKeys(context.settings.keys))
            _log.info("Took up the keys %s", context.keys.fingerprint)
    finally:  # a folder that has dropped the old key too soon is refused until this is done
        await _wrap_again(context)


async def leave(context: Context) -> None:
    await context.pool.execute("DELETE FROM replicas WHERE id = $1", context.replica)


async def adopt(context: Context, keys: OnlineKeys) -> None:
    async with context.pool.acquire() as db, db.transaction():
        await lock(db, "keys")
        added = await _check_ring(db, keys)
        newest = await db.fetchval("SELECT max(serial) FROM key_lists")
        if newest is None or keys.listed.serial > newest:
            await _spread(db, keys.listed)
        elif keys.listed.serial < newest - 1:  # one step behind is a replica in a rolling update
            raise WatzError(f"The fleet is at key list {newest}. Give WATZ_KEYS the newest keys.")
        if added:  # last, as a revocation locks a board's row before the audit log
            await record(db, SYSTEM, None, "keys.storage", "", {"added": added})
    keys.serve_with(context.keys.https_tls)
    context.keys = keys
    await publish_again_to_those_behind(context.pool)  # we could not answer them with the old list


async def _check_ring(db: Connection, keys: OnlineKeys) -> list[str]:
    """Return the ids of the keys that are new to the database."""
    known = {key_id for (key_id,) in await db.fetch("TABLE key_encryption_keys")}
    lacking = "SELECT true FROM data_keys WHERE wrapped_by <> ALL($1) LIMIT 1"
    if (known and known.isdisjoint(keys.ring.ids)) or await db.fetchval(lacking, keys.ring.ids):
        raise WatzError(
            "The database needs another key-encryption key. "
            "Set WATZ_KEYS to the keys that it was last used with."
        )
    if new := set(keys.ring.ids) - known:
        await db.execute("INSERT INTO key_encryption_keys SELECT unnest($1::bytea[])", new)
    return [key.hex() for key in new]


async def _spread(db: Connection, listed: KeyList) -> None:
    await lock(db, "fleet")
    sequence = await assignments.renumber(db)
    await db.execute(
        "INSERT INTO key_lists VALUES ($1, $2, $3)", listed.serial, listed.verifier_keys, sequence
    )
    # A running app trusts only the verifier keys that were listed when it started.
    known_since = await db.fetchval(
        """SELECT min(first_sequence) FROM key_lists WHERE $1 = ANY(verifier_keys)
           HAVING min(serial) > (SELECT min(serial) FROM key_lists)""",
        listed.verifier_keys[0],
    )
    if known_since:
        await assignments.relaunch(db, older_than=known_since)
    await record(db, SYSTEM, None, "keys.signing", str(listed.serial), {})


async def _wrap_again(context: Context) -> None:
    ring = context.keys.ring
    if ring.old is None:
        return
    query = "SELECT id, wrapped FROM data_keys WHERE wrapped_by = $1 LIMIT 1000"
    await context.pool.executemany(
        "UPDATE data_keys SET wrapped_by = $2, wrapped = $3 WHERE id = $1",
        [
            (key_id, ring.current, ring.wrap(ring.unwrap(wrapped, key_id), key_id))
            for key_id, wrapped in await context.pool.fetch(query, ring.old)
        ],
    )
