"""Removes the rows that have had their time."""

import datetime

from watz_verifier.attestation.transport_certificates import LIFETIME
from watz_verifier.context import Context
from watz_verifier.rollouts.keeping import IS_PINNED
from watz_verifier.secrets.store import VERSIONS_KEPT

_AT_ONCE = 10_000
_MOST_FROM_STRANGERS = 10_000


async def sweep(context: Context) -> None:
    settings, days = context.settings, datetime.timedelta
    await _remove(context, "tickets", "expires_at < now()")
    await _remove(context, "app_logs", "time < now() - $1::interval", settings.keep_app_logs)
    keep = settings.keep_attestations
    await _remove(context, "attestations", "time < now() - $1::interval", keep)
    # Anyone on the network can cause these, so they are capped by number too.
    newest = "SELECT id FROM attestations WHERE from_stranger ORDER BY id DESC OFFSET $1 LIMIT 1"
    await _remove(
        context, "attestations", f"from_stranger AND id <= ({newest})", _MOST_FROM_STRANGERS
    )
    await _remove(context, "deliveries", "created_at < now() - $1::interval", days(30))
    await _remove(context, "packed_chunks", "packed_at < now() - $1::interval", days(30))
    await _remove(context, "tokens", "account IS NOT NULL AND expires_at < now()")
    await _remove(context, "sessions", "expires_at < now()")
    await _remove(context, "attestation_counts", "hour < now() - $1::interval", days(32))
    await _remove(context, "sign_in_origins", "seen_at < now() - $1::interval", days(90))
    # By then the board's last certificate has expired.
    await _remove(context, "broker_bans", "since < now() - $1::interval", LIFETIME + days(1))
    await _remove(context, "replicas", "seen_at < now() - $1::interval", days(1))
    # A version goes with its key. The hour lets a board finish receiving it.
    await _remove(
        context,
        "data_keys",
        f"""id IN (SELECT v.id FROM secret_versions v JOIN secrets s USING (app, name)
                  WHERE v.version <> s.version AND NOT {IS_PINNED} AND $1 <= (
                      SELECT count(*) FROM secret_versions later
                      WHERE (later.app, later.name) = (v.app, v.name) AND later.version > v.version
                        AND later.created_at < now() - interval '1 hour'))""",
        VERSIONS_KEPT,
    )


async def _remove(context: Context, table: str, condition: str, *arguments: object) -> None:
    """In short transactions, which replicas can run side by side."""
    statement = f"""DELETE FROM {table} WHERE ctid = ANY(ARRAY(
        SELECT ctid FROM {table} WHERE {condition} LIMIT {_AT_ONCE} FOR UPDATE SKIP LOCKED))"""
    while await context.pool.execute(statement, *arguments) == f"DELETE {_AT_ONCE}":
        pass
