"""What a board is told to run."""

from collections.abc import Sequence

from watz_sdk.formats.bundle import TARGET
from watz_sdk.formats.desired_state import DesiredApp, DesiredState
from watz_sdk.formats.launch import LaunchRecord
from watz_verifier.database import Database
from watz_verifier.inputs import BIGINT_MAX
from watz_verifier.keys.online import OnlineKeys
from watz_verifier.rollouts.assignments import CHANGES_CHANNEL

_NUMBERS = ("volume_generation", "version", "minimum_version", "oldest_sequence")


def check_signable(keys: OnlineKeys, arguments: Sequence[str], environment: Sequence[str]) -> None:
    """Refuse now what could not be signed for a board later."""
    numbers = dict.fromkeys(_NUMBERS, BIGINT_MAX)
    words, variables = _encoded(arguments), _encoded(environment)
    longest = LaunchRecord("0" * 32, "a" * 63, BIGINT_MAX, bytes(32), words, variables, **numbers)
    longest.sign(keys.release)


def _encoded(texts: Sequence[str]) -> list[bytes]:
    return [text.encode() for text in texts]


async def signed_desired_state(
    database: Database, keys: OnlineKeys, device_id: str
) -> bytes | None:
    """One query, so the number always matches the apps.

    None for a revoked board, and from a replica that lacks the newest key list: the board would
    hold the new number with the old list, and so never ask for the new one.
    """
    key = keys.release
    # With no bundle for its own target, a board gets another, and says why it cannot run that.
    rows = await database.fetch(
        """SELECT d.desired_sequence, a.app, sequence, l.release, arguments, environment, run,
                  bundle_hash, bundle_size, coalesce(v.generation, 0) AS volume_generation,
                  version, minimum_version, oldest_sequence
           FROM devices d
           LEFT JOIN assignments a ON a.device_id = d.id
           LEFT JOIN launches l ON l.sequence = a.launch_sequence
           LEFT JOIN LATERAL (SELECT bundle_hash, bundle_size FROM bundles b
                              WHERE b.release = l.release
                              ORDER BY b.target <> d.target, b.target <> $3 LIMIT 1) AS b ON true
           LEFT JOIN volume_generations v ON (v.device_id, v.app) = (a.device_id, a.app)
           WHERE d.id = $1 AND d.standing IN ('endorsed', 'decommissioned')
             AND NOT EXISTS (SELECT FROM key_lists WHERE serial > $2)
           ORDER BY a.app""",
        *(device_id, keys.listed.serial, TARGET),
    )
    if not rows:
        return None
    apps = []
    for row in rows:
        if app := row["app"]:
            strings = _encoded(row["arguments"]), _encoded(row["environment"])
            numbers, release = {name: row[name] for name in _NUMBERS}, row["release"]
            record = LaunchRecord(device_id, app, row["sequence"], release, *strings, **numbers)
            bundle = row["bundle_hash"], row["bundle_size"]
            apps.append(DesiredApp(app, record.sign(key), release, *bundle, run=row["run"]))
    return DesiredState(device_id, rows[0]["desired_sequence"], tuple(apps)).sign(key)


async def claim_unpublished(database: Database, keys: OnlineKeys) -> list[tuple[str, bool]]:
    """Some connected boards with news, and whether each must attest. No other replica gets them."""
    rows = await database.fetch(
        """UPDATE devices SET published_sequence = desired_sequence WHERE id IN (
               SELECT id FROM devices WHERE connected AND published_sequence <> desired_sequence
                 AND NOT EXISTS (SELECT FROM key_lists WHERE serial > $1)
               LIMIT 100 FOR NO KEY UPDATE SKIP LOCKED)
           RETURNING id, standing = 'endorsed' AND (attest_at > now()) IS NOT TRUE""",
        keys.listed.serial,
    )
    return [(device_id, must_attest) for device_id, must_attest in rows]


async def publish_again_to_those_behind(database: Database) -> None:
    await database.execute(
        """UPDATE devices SET published_sequence = 0 WHERE id IN (
               SELECT id FROM devices
               WHERE status IN ('online', 'stale', 'refused') AND connected
                 AND reported_sequence <> desired_sequence FOR NO KEY UPDATE SKIP LOCKED)"""
    )


async def ask_to_attest(database: Database, condition: str, *values: object) -> None:
    change = f"UPDATE devices SET attest_at = now(), published_sequence = 0 WHERE {condition}"
    await database.execute(change, *values)
    await database.execute(f"NOTIFY {CHANGES_CHANNEL}")
