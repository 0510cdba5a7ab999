"""Loads what the decisions about boards are made from."""

from collections.abc import Iterable

from watz_verifier.database import Database
from watz_verifier.rollouts.composing import AppPolicy, Offer, ReleaseFacts
from watz_verifier.rollouts.targets import Target

_COLUMNS = ", ".join(Offer.__dataclass_fields__)


async def load_offers(db: Database, condition: str, *values: object) -> list[tuple[Target, Offer]]:
    rows = await db.fetch(
        f"SELECT target_kind, target, {_COLUMNS} FROM rollouts WHERE {condition} ORDER BY id",
        *values,
    )
    return [(Target(kind, name), Offer(*columns)) for kind, name, *columns in rows]


async def load_policies(db: Database, apps: Iterable[str]) -> dict[str, AppPolicy]:
    rows = await db.fetch(
        """SELECT name, name IN (TABLE guarded_apps),
                  coalesce((SELECT version FROM minimum_versions WHERE app = name), 0),
                  ARRAY(SELECT (release, version, vetted, retired_at IS NOT NULL,
                                (SELECT initial_memory FROM releases WHERE id = a.release),
                                ARRAY(SELECT (target, bundle_size) FROM bundles b
                                      WHERE b.release = a.release))
                        FROM approvals a WHERE app = name),
                  ARRAY(SELECT (release, arguments, environment) FROM vetted_settings
                        WHERE app = name)
           FROM unnest($1::text[]) AS name""",
        list(apps),
    )
    return {
        app: AppPolicy(
            guarded,
            minimum,
            {
                release: ReleaseFacts(version, vetted, retired, memory, dict(sizes))
                for release, version, vetted, retired, memory, sizes in releases
            },
            frozenset((r, tuple(words), frozenset(variables)) for r, words, variables in settings),
        )
        for app, guarded, minimum, releases, settings in rows
    }
