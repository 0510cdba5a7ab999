"""Which releases an app may be. An operator's approval *vets* a release; a developer's does not."""

from watz_verifier.access.roles import Caller, Role
from watz_verifier.database import Connection, Database
from watz_verifier.problems import Conflict, Forbidden, NotFound


async def own_settings(
    database: Database, caller: Caller, app: str, release: bytes
) -> tuple[list[str], list[str]]:
    """The module's arguments and environment. To a developer, others' releases do not exist."""
    row = await database.fetchrow(
        """SELECT arguments, environment FROM releases WHERE id = $1 AND ($2
               OR EXISTS (SELECT FROM uploaders WHERE (release, caller) = ($1, $3))
               OR EXISTS (SELECT FROM approvals WHERE (release, app) = ($1, $4)))""",
        *(release, caller.has(Role.OPERATOR), caller.name, app),
    )
    if row is None:
        raise NotFound("There is no such release. Upload the module first.")
    return row["arguments"], row["environment"]


async def approve(db: Connection, caller: Caller, app: str, release: bytes) -> tuple[bool, bool]:
    """Return whether the release is vetted now, and whether that or its retirement changed.

    Call `own_settings` first, which refuses a release that the caller may not use, and hold the
    fleet's lock, under which versions are numbered.
    """
    if withdrawn := await db.fetchrow(
        """SELECT a.version, m.version FROM approvals a JOIN minimum_versions m USING (app)
           WHERE app = $1 AND release = $2 AND a.version < m.version""",
        *(app, release),
    ):
        raise Conflict(
            f"That release is version {withdrawn[0]} of {app}, whose minimum is {withdrawn[1]}. "
            "Boards refuse it for good; push a new build."
        )
    before = await db.fetchrow(
        "SELECT vetted, retired_at FROM approvals WHERE app = $1 AND release = $2", app, release
    )
    was_vetted, was_retired = before or (False, None)
    vetted = was_vetted or caller.has(Role.OPERATOR)
    if was_retired and not caller.has(Role.OPERATOR):
        raise Forbidden("That release is retired. Only an operator can bring it back.")
    await db.execute(
        """INSERT INTO approvals (app, release, vetted, version)
           SELECT $1, $2, $3, coalesce(max(version), 0) + 1 FROM approvals WHERE app = $1
           ON CONFLICT (app, release) DO UPDATE SET vetted = $3, retired_at = NULL""",
        *(app, release, vetted),
    )
    return vetted, bool(before and (was_retired or vetted != was_vetted))


async def retire(db: Connection, caller: Caller, app: str, release: bytes) -> None:
    vetted = await db.fetchval(
        """UPDATE approvals SET retired_at = coalesce(retired_at, now())
           WHERE app = $1 AND release = $2 RETURNING vetted""",
        *(app, release),
    )
    if vetted is None:
        raise NotFound(f"That release was never pushed for {app}.")
    if vetted:
        caller.require(Role.OPERATOR, "Retiring a release that an operator has approved")


async def raise_minimum(db: Connection, app: str, version: int) -> None:
    """Only to a version that exists: a slip of the finger would end the app for good."""
    known = "SELECT true FROM approvals WHERE app = $1 AND version = $2"
    if not await db.fetchval(known, app, version):
        raise NotFound(f"{app} has no version {version}. See `watz release list {app}`.")
    if version < (minimum := await minimum_version(db, app)):
        raise Conflict(f"The minimum version of {app} is {minimum}, and boards never lower it.")
    await db.execute(
        "INSERT INTO minimum_versions VALUES ($1, $2) ON CONFLICT (app) DO UPDATE SET version = $2",
        *(app, version),
    )


async def minimum_version(database: Database, app: str) -> int:
    return await database.fetchval("SELECT version FROM minimum_versions WHERE app = $1", app) or 0
