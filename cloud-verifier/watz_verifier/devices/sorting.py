"""The first boards in an order that a person chose. Those without the value come last."""

from typing import Literal

import asyncpg

from watz_verifier.database import Pool
from watz_verifier.devices.search import Filter, by_index
from watz_verifier.devices.store import COLUMNS

Order = Literal["name", "group", "status", "last_seen", "attested_at"]
DEEPEST = 10_000

_STRETCH = 5000
# An index on a time that every report changes would slow the reports, so times have none.
_INDEXED = ("name", "group_name", "status")


async def sorted_page(
    pool: Pool, wanted: Filter, order: Order, descending: bool, skip: int, limit: int
) -> list[asyncpg.Record]:
    column, way = order.replace("group", "group_name"), "DESC" if descending else "ASC"
    where, end = wanted.conditions(), skip + limit
    # Names are unique, and their index does not hold the id.
    by = f"name {way}" if column == "name" else f"{column} {way}, id {way}"
    rows = []
    if column in _INDEXED:
        rows = await pool.fetch(
            f"""SELECT id FROM (SELECT * FROM devices WHERE {column} IS NOT NULL
                                ORDER BY {by} LIMIT {end + _STRETCH}) AS stretch
                WHERE {where} ORDER BY {by} LIMIT {end}""",
            *where.values,
        )
    if len(rows) < end:
        # The offset keeps the planner from walking the order's index in search of rare matches.
        rest = f"""SELECT id FROM (SELECT id, {column} FROM devices WHERE {where} OFFSET 0) AS found
                   ORDER BY {column} {way} NULLS LAST, id {way} LIMIT {end}"""
        if where.values:
            async with by_index(pool) as db:
                rows = await db.fetch(rest, *where.values)
        else:
            rows = await pool.fetch(rest.replace(" OFFSET 0", ""))
    return await pool.fetch(
        f"""SELECT {COLUMNS} FROM unnest($1::text[]) WITH ORDINALITY AS page (id, place)
            JOIN devices USING (id) ORDER BY place""",
        [row["id"] for row in rows[skip:]],
    )
