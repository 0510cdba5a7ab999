"""What a board is told to run, and the bundles that it may therefore fetch."""

from collections.abc import Sequence

from watz_sdk.formats.desired_state import DesiredApp, DesiredState
from watz_sdk.formats.launch import LaunchRecord
from watz_sdk.formats.mqtt import Fetch
from watz_verifier.database import Database
from watz_verifier.inputs import BIGINT_MAX
from watz_verifier.keys.online import OnlineKeys
from watz_verifier.rollouts.assignments import CHANGES_CHANNEL


def launch_record(
    device_id: str,
    app: str,
    sequence: int,
    release: bytes,
    arguments: Sequence[str],
    environment: Sequence[str],
    volume_generation: int,
) -> LaunchRecord:
    strings = [[text.encode() for text in texts] for texts in (arguments, environment)]
    return LaunchRecord(
        device_id, app, sequence, release, *strings, volume_generation=volume_generation
    )


async def signed_desired_state(
    database: Database, keys: OnlineKeys, device_id: str
) -> bytes | None:
    """One query, so the number always matches the apps.

    None for a revoked board, and from a replica that lacks the newest key list: the board would
    hold the new number with the old list, and so never ask for the new one.
    """
    key = keys.release
    rows = await database.fetch(
        """SELECT d.desired_sequence, r.bundle_hash, r.bundle_size,
                  a.app, a.launch_sequence, p.release, p.arguments, p.environment,
                  coalesce(v.generation, 0)
           FROM devices d
           LEFT JOIN assignments a ON a.device_id = d.id
           LEFT JOIN deployments p ON p.id = a.deployment
           LEFT JOIN releases r ON r.id = p.release
           LEFT JOIN volume_generations v ON (v.device_id, v.app) = (a.device_id, a.app)
           WHERE d.id = $1 AND d.standing IN ('endorsed', 'decommissioned')
             AND NOT EXISTS (SELECT FROM key_lists WHERE serial > $2)
           ORDER BY a.app""",
        *(device_id, keys.listed.serial),
    )
    if not rows:
        return None
    apps = []
    for _, bundle_hash, bundle_size, app, sequence, release, *settings in rows:
        if app is not None:
            record = launch_record(device_id, app, sequence, release, *settings)
            apps.append(DesiredApp(app, record.sign(key), release, bundle_hash, bundle_size))
    return DesiredState(device_id, rows[0]["desired_sequence"], tuple(apps)).sign(key)


async def bundle_chunk(database: Database, device_id: str, fetch: Fetch) -> bytes | None:
    """None unless the bundle is in this board's desired state. A revoked board's is empty."""
    chunk: bytes | None = await database.fetchval(
        """SELECT data FROM bundle_chunks WHERE bundle_hash = $2 AND start = $3 AND EXISTS (
               SELECT FROM assignments a
               JOIN devices d ON d.id = a.device_id AND standing = 'endorsed'
               JOIN deployments p ON p.id = a.deployment
               JOIN releases r ON r.id = p.release
               WHERE a.device_id = $1 AND r.bundle_hash = $2)""",
        *(device_id, fetch.bundle_hash, min(fetch.offset, BIGINT_MAX)),
    )
    return chunk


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
