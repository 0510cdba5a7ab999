"""Counts what the boards run. Ids are hashes, so a stretch of them is a fair sample of a fleet."""

from pydantic import BaseModel, Field

from watz_verifier.database import Pool
from watz_verifier.devices.platform import Platform
from watz_verifier.devices.search import Filter, count

_SAMPLE = 10_000
_MOST_KINDS = 1000  # boards choose what they report


class ReleaseCount(BaseModel):
    app: str
    release: str
    boards: int


class PlatformCount(Platform):
    boards: int


class Census(BaseModel):
    exact: bool = Field(description="False if it was scaled up from a sample of 10,000 boards.")
    releases: list[ReleaseCount]
    platforms: list[PlatformCount]


async def take_census(pool: Pool, apps: tuple[str, ...] | None, *, exact: bool) -> Census:
    fleet = (await count(pool, Filter())).total
    exact = exact or fleet <= _SAMPLE
    scale = 1 if exact else fleet / _SAMPLE
    boards = "devices" if exact else f"(SELECT * FROM devices ORDER BY id LIMIT {_SAMPLE}) AS part"
    # While a launch is fetched or was rolled back, the board runs the one before it.
    releases = await pool.fetch(
        f"""SELECT key, release, count(*) FROM {boards}, jsonb_each(reported_apps),
                   LATERAL (SELECT value ->> CASE
                       WHEN value ->> 'phase' IN ('fetching', 'rolled_back')
                       THEN 'actual_release' ELSE 'release' END
                           ) AS running (release)
            WHERE standing = 'endorsed' AND release IS NOT NULL
              AND ($1::text[] IS NULL OR key = ANY($1))
            GROUP BY 1, 2 ORDER BY 3 DESC, 1, 2 LIMIT {_MOST_KINDS}""",
        apps,
    )
    platforms = await pool.fetch(
        f"""SELECT platform, count(*) FROM {boards}
            WHERE standing = 'endorsed' AND platform IS NOT NULL
            GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT {_MOST_KINDS}"""
    )
    return Census(
        exact=exact,
        releases=[ReleaseCount(app=a, release=r, boards=round(n * scale)) for a, r, n in releases],
        platforms=[PlatformCount(**p, boards=round(n * scale)) for p, n in platforms],
    )
