"""Loads what appraisal needs to know.

The board's row and the policy's version are read afresh for each piece of evidence. The policy
itself is kept in memory under that version, so it is never out of date.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from watz_sdk.formats.evidence import Evidence, Firmware
from watz_sdk.formats.manifest import Manifest
from watz_verifier.attestation.appraisal import (
    AppFacts,
    ApprovedRelease,
    BoardFacts,
    FirmwarePolicy,
    Lease,
)
from watz_verifier.attestation.tickets import Ticket, why_unusable
from watz_verifier.context import Context
from watz_verifier.database import Pool
from watz_verifier.inputs import BIGINT_MAX
from watz_verifier.secrets.store import StoredSecret

_MOST_KEPT = 1000
_NO_FIRMWARE, _NO_APP = FirmwarePolicy((), 0), AppFacts((), None)


class Listing(NamedTuple):
    """What the database says of the board that the evidence names."""

    policy_version: int
    public_key: bytes | None
    standing: str | None
    group: str | None
    refusal: int | None
    protected: bool
    launch_vetted: bool
    pins: dict[str, list[int]] | None  # by secret: a version, and the rollout that has chosen it


@dataclass
class _Kept:
    version: tuple[int, str] = (-1, "")
    firmware: dict[str, FirmwarePolicy] = field(default_factory=dict)
    apps: dict[tuple[str, bytes, str | None, int, int], AppFacts] = field(default_factory=dict)


# Of a board `d`, and the launch record `won.app`, `won.launch`.
_LAUNCH = f"""FROM launches l
    WHERE sequence = least(coalesce(won.launch, 0), {BIGINT_MAX})::bigint AND l.app = won.app"""
_LISTING = f"""(SELECT version FROM policy WHERE single),
    public_key, standing, group_name, refusal,
    EXISTS (SELECT FROM protected_groups WHERE name = group_name OFFSET 0),
    (SELECT vetted {_LAUNCH}) IS NOT FALSE, (SELECT nullif(secrets, '{{}}') {_LAUNCH})"""
_Claim = tuple[bytes, str, str | None, str | None, int | None]


async def claim(context: Context, ticket: Ticket, evidence: Evidence | None) -> Listing:
    """Use the ticket up. That is one UPDATE, so of two replicas only one can win."""
    sealed = evidence.identity if evidence else None
    app, launch = (sealed.app, sealed.launch_sequence) if sealed else (None, None)
    asked: _Claim = (*ticket, evidence.device_id if evidence else None, app, launch)
    if listing := await context.batched(_claim, asked):
        return listing
    raise await why_unusable(context.quick, ticket)


async def _claim(pool: Pool, claims: Sequence[_Claim]) -> list[Listing | None]:
    # In one order on every replica, so that two batches cannot wait for each other.
    numbered = sorted(((*c, number) for number, c in enumerate(claims)), key=lambda c: c[0])
    rows = await pool.fetch(
        f"""WITH won AS (
               UPDATE tickets t SET used = true
               FROM unnest($1::bytea[], $2::text[], $3::text[], $4::text[], $5::numeric[],
                           $6::integer[]) AS q (id, owner, device, app, launch, number)
               WHERE t.id = q.id AND t.owner = q.owner AND NOT used AND expires_at > now()
               RETURNING q.*)
           SELECT number, {_LISTING}
           FROM won LEFT JOIN devices d ON d.id = won.device""",
        *zip(*numbered, strict=True),
    )
    found = {number: Listing(*columns) for number, *columns in rows}
    return [found.get(number) for number in range(len(claims))]


async def look_up(context: Context, evidence: Evidence) -> Listing:
    """For evidence that answers no challenge."""
    sealed = evidence.identity
    (row,) = await context.quick.fetch(
        f"""SELECT {_LISTING} FROM (VALUES ($2::text, $3::numeric)) AS won (app, launch)
            LEFT JOIN devices d ON d.id = $1""",
        *(evidence.device_id, sealed and sealed.app, sealed and sealed.launch_sequence),
    )
    return Listing(*row)


async def board_facts(context: Context, listing: Listing, evidence: Evidence) -> BoardFacts:
    firmware = _NO_FIRMWARE
    if listing.standing == "endorsed":  # so strangers cost no query, and fill no memory
        kept, board = _kept(context, listing).firmware, evidence.firmware.board
        if board not in kept:
            kept[board] = await _firmware_policy(context.quick, board)
        firmware = kept[board]
    return BoardFacts(
        context.settings.development,
        listing.public_key,
        listing.standing,
        listing.group,
        listing.protected,
        listing.launch_vetted,
        firmware,
    )


async def app_facts(
    context: Context, listing: Listing, evidence: Evidence, secret_name: str | None
) -> AppFacts:
    if evidence.identity is None or listing.standing != "endorsed":
        return _NO_APP
    kept = _kept(context, listing).apps
    version, rollout = (listing.pins or {}).get(secret_name or "", (0, 0))
    key = evidence.identity.app, evidence.identity.release, secret_name, version, rollout
    if key not in kept:
        kept[key] = await _app_policy(context.quick, *key)
    return kept[key]


async def oldest_assigned(context: Context, evidence: Evidence) -> int | None:
    """The oldest launch of the app that the board may fall back to; None if it has no such app."""
    sequence: int | None = await context.quick.fetchval(
        "SELECT oldest_sequence FROM assignments WHERE device_id = $1 AND app = $2",
        *(evidence.device_id, evidence.identity and evidence.identity.app),
    )
    return sequence


def _kept(context: Context, listing: Listing) -> _Kept:
    kept, version = context.part(_Kept), (listing.policy_version, context.keys.fingerprint)
    if kept.version != version or len(kept.firmware) + len(kept.apps) > _MOST_KEPT:
        # New dictionaries, so a query that is still under way fills only those of its own time.
        kept.version, kept.firmware, kept.apps = version, {}, {}
    return kept


async def _firmware_policy(pool: Pool, board: str) -> FirmwarePolicy:
    ((builds, minimum),) = await pool.fetch(
        """SELECT ARRAY(SELECT (board, version, optee_hash, ta_hash) FROM firmware
                        WHERE board = $1 AND retired_at IS NULL ORDER BY accepted_at DESC),
                  (SELECT version FROM firmware_minimums WHERE board = $1)""",
        board.replace("\0", ""),  # PostgreSQL's text can't hold NUL
    )
    return FirmwarePolicy(tuple(Firmware(*build) for build in builds), minimum or 0)


async def _app_policy(
    pool: Pool, app: str, release: bytes, secret_name: str | None, pinned: int, pinned_by: int
) -> AppFacts:
    # The release in question, if it is approved, and a few more to show beside a refusal.
    ((releases, secret, minimum, leases),) = await pool.fetch(
        """SELECT ARRAY(SELECT (r.id, wasm_hash, manifest, vetted, version, data_key, wrapped)
                        FROM approvals JOIN releases r ON r.id = release
                        LEFT JOIN data_keys k ON k.id = data_key
                        WHERE app = $1 AND retired_at IS NULL
                        ORDER BY r.id = $2 DESC, approved_at DESC LIMIT 10),
                  (SELECT (id, v.version, size, groups, unvetted, wrapped, sealed)
                   FROM secrets JOIN secret_versions v USING (app, name)
                   JOIN data_keys USING (id)
                   LEFT JOIN secret_chunks ON secret_version = id AND number = 0
                   WHERE app = $1 AND name = $3
                     AND v.version = CASE WHEN $5 > set_after THEN $4 ELSE secrets.version END),
                  (SELECT version FROM minimum_versions WHERE app = $1),
                  ARRAY(SELECT (seconds, CASE WHEN name IS NULL THEN '{}' ELSE groups END)
                        FROM leases l LEFT JOIN secrets s ON (s.app, name) = (l.app, secret)
                        WHERE l.app = $1)""",
        *(app, release, secret_name, pinned, pinned_by),
    )
    return AppFacts(
        tuple(ApprovedRelease(r, h, Manifest.decode(m), *rest) for r, h, m, *rest in releases),
        StoredSecret(*secret) if secret else None,
        minimum or 0,
        tuple(Lease(*lease) for lease in leases),
    )
