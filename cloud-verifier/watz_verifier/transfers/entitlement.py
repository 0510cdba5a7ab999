"""Which bundles a board may fetch, and which may serve as the base of a delta."""

from watz_verifier.database import Database


async def app_wanting(database: Database, device_id: str, bundle_hash: bytes) -> str | None:
    """An app of this board's desired state that has the bundle. A revoked board has none."""
    app: str | None = await database.fetchval(
        """SELECT a.app FROM assignments a
           JOIN devices d ON d.id = a.device_id AND standing = 'endorsed'
           JOIN launches l ON l.sequence = a.launch_sequence
           JOIN bundles r ON r.release = l.release
           WHERE a.device_id = $1 AND r.bundle_hash = $2 LIMIT 1""",
        *(device_id, bundle_hash),
    )
    return app


async def allows_delta(database: Database, app: str, bundle_hash: bytes, base: bytes) -> bool:
    """A delta shows what two bundles have in common, so both must be the app's own and public."""
    found: int = await database.fetchval(
        """SELECT count(*) FROM bundles r JOIN approvals a ON a.release = r.release AND a.app = $1
           JOIN releases m ON m.id = r.release AND m.data_key IS NULL
           WHERE r.bundle_hash IN ($2, $3)""",
        *(app, bundle_hash, base),
    )
    return found == 2
