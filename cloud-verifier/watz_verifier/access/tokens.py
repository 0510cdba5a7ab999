"""Operators' tokens. They are long and random, so one fast hash protects them at rest."""

from watz_sdk.formats.fields import sha256
from watz_verifier.database import Database


async def install_token(database: Database, token: str) -> None:
    """Make this the configured token; the one before stops working."""
    await database.execute(
        "INSERT INTO tokens VALUES ('configured', $1) ON CONFLICT (name) DO UPDATE SET hash = $1",
        sha256(token.encode()),
    )


async def is_valid(database: Database, token: str) -> bool:
    found = await database.fetchval("SELECT 1 FROM tokens WHERE hash = $1", sha256(token.encode()))
    return found is not None
