"""The arguments and environments that an operator has approved for a release.

They can turn approved code, such as an interpreter, to any purpose, and so can leaving them out.
"""

from collections.abc import Sequence

from watz_verifier.database import Connection

# The order of the variables does not matter.
_SAME = "(app, release, arguments) = ($1, $2, $3) AND environment @> $4 AND environment <@ $4"


async def is_vetted(
    db: Connection, app: str, release: bytes, arguments: Sequence[str], environment: Sequence[str]
) -> bool:
    query = f"SELECT true FROM vetted_settings WHERE {_SAME}"
    return bool(await db.fetchval(query, app, release, arguments, environment))


async def vet(
    db: Connection, app: str, release: bytes, arguments: Sequence[str], environment: Sequence[str]
) -> bool:
    """Return whether this may vet a developer's rollout, which then needs reassigning."""
    launch = (app, release, arguments, environment)
    if await is_vetted(db, *launch):
        return False
    await db.execute("INSERT INTO vetted_settings VALUES ($1, $2, $3, $4)", *launch)
    query = "SELECT true FROM rollouts WHERE app = $1 AND NOT by_operator LIMIT 1"
    return bool(await db.fetchval(query, app))
