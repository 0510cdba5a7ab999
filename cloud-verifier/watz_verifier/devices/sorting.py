"""The first boards in an order that a person chose. Those without the value come last."""

from typing import Literal

import asyncpg

from watz_verifier.database import Pool
from watz_verifier.devices.search import Filter, by_index
from watz_verifier.devices.store import COLUMNS

Order = Literal["name", "group", "status", "last_seen", "attested_at"]
DEEPEST = 10_000

_STRETCH = 5000


async def sorted_page(
    pool: Pool, wanted: Filter, order: Order, descending: bool, skip: int, limit: int
) -> list[asyncpg.Record]:
    column, way = order.replace("group", "group_name"), "DESC" if descending else "ASC"
    where, end = wanted.conditions(), skip + limit
    # Names are unique, and their index does not hold the id.
    by = f"name {way}" if column == "name" else f"{column} {way}, id {way}"
    first = f"ORDER BY {column} {way} NULLS LAST, id {way} LIMIT {end}"
    rows = await pool.fetch(
        f"""WITH valued AS (SELECT * FROM devices WHERE {column} IS NOT NULL
                            ORDER BY {by} LIMIT {end + _STRETCH})
            SELECT id FROM (TABLE valued UNION ALL (
                SELECT * FROM devices WHERE {column} IS NULL ORDER BY id {way}
                LIMIT {end + _STRETCH} - (SELECT count(*) FROM valued))) AS stretch
            WHERE {where} {first}""",
        *where.values,
    )
    if len(rows) < end and where.values:
        # An expression keeps the planner from walking the order's index in search of rare matches.
        unindexed = first.replace(column, f"coalesce({column}, {column})", 1)
        async with by_index(pool) as db:
            rows = await db.fetch(
                f"SELECT id FROM devices WHERE {where} {unindexed}", *where.values
            )
    return await pool.fetch(
        f"""SELECT {COLUMNS} FROM unnest($1::text[]) WITH ORDINALITY AS page (id, place)
            JOIN devices USING (id) ORDER BY place""",
        [row["id"] for row in rows[skip:]],
    )
