"""Lists and counts boards, in a time that does not grow with the fleet.

Ids are hashes, so any stretch of them is a fair sample. What is common fills a page from one
stretch; what is rare is found through an index.
"""

import contextlib
import re
from collections.abc import AsyncIterator
from typing import Annotated, get_args

import asyncpg
from fastapi import Depends, Query
from pydantic import BaseModel, Field

from watz_sdk.errors import WatzError
from watz_verifier.database import Conditions, Connection, Pool
from watz_verifier.devices.store import COLUMNS, Status
from watz_verifier.inputs import Line

_SAMPLE = 5000
_COMMON = 100  # matches in a sample, from which on a count is an estimate


class Filter(BaseModel):
    search: str | None = None
    name: str | None = None
    status: Status | None = None
    group: str | None = None
    labels: dict[str, str] = {}

    def conditions(self) -> Conditions:
        where = Conditions()
        where.add("name = {}", self.name)
        where.add("status = {}", self.status)
        where.add("group_name = {}", self.group)
        where.add("labels @> {}", self.labels or None)
        if self.search:
            _add_search(where, self.search)
        return where


class Count(BaseModel):
    total: int
    statuses: dict[Status, int]
    exact: bool = Field(description="False for a search that matches over 2% of a large fleet.")


async def _from_query(
    search: Annotated[
        Line | None, Query(description="Part of a name, or the start of an id.")
    ] = None,
    name: Line | None = None,
    status: Status | None = None,
    group: Line | None = None,
    label: Annotated[list[Line] | None, Query(max_length=32, examples=[["site=Bern"]])] = None,
) -> Filter:
    pairs = [text.partition("=") for text in label or []]
    if not all(equals for _, equals, _ in pairs):
        raise WatzError("A label to look for must be KEY=VALUE.")
    labels = {key: value for key, _, value in pairs}
    return Filter(search=search, name=name, status=status, group=group, labels=labels)


Wanted = Annotated[Filter, Depends(_from_query)]


async def page(pool: Pool, wanted: Filter, after: str, limit: int) -> list[asyncpg.Record]:
    where = wanted.conditions()
    where.add("id > {}", after)
    first = f"ORDER BY id LIMIT {limit}"
    if not (wanted.search or wanted.labels):
        return await pool.fetch(
            f"SELECT {COLUMNS} FROM devices WHERE {where} {first}", *where.values
        )
    stretch = f"""SELECT * FROM devices WHERE id > ${len(where.values)}
                  ORDER BY id LIMIT {max(_SAMPLE, 20 * limit)}"""
    rows = await pool.fetch(
        f"SELECT {COLUMNS} FROM ({stretch}) AS stretch WHERE {where} {first}", *where.values
    )
    if len(rows) == limit:
        return rows
    matching = wanted.conditions()
    async with by_index(pool) as db:
        return await db.fetch(
            f"""WITH found AS MATERIALIZED (SELECT id FROM devices WHERE {matching})
                SELECT {COLUMNS} FROM devices WHERE id = ANY(ARRAY(
                    SELECT id FROM found WHERE id > ${len(where.values)} {first})) {first}""",
            *where.values,
        )


async def count(pool: Pool, wanted: Filter) -> Count:
    where = wanted.conditions()
    if not (wanted.search or wanted.labels or wanted.name):
        query = f"SELECT status, sum(boards) FROM device_counts WHERE {where} GROUP BY 1"
        return _counted(await pool.fetch(query, *where.values))
    by_status = f"SELECT status, count(*) FROM {{}} WHERE {where} GROUP BY 1"
    fleet = (await count(pool, Filter())).total
    if fleet > 10 * _SAMPLE:
        # From the middle of the ids, as a search for the start of one is likeliest at either end.
        sample = f"(SELECT * FROM devices WHERE id > '7' ORDER BY id LIMIT {_SAMPLE}) AS sample"
        rows = await pool.fetch(by_status.format(sample), *where.values)
        if sum(boards for _, boards in rows) >= _COMMON:
            return _counted(rows, fleet / _SAMPLE)
    async with by_index(pool) as db:
        return _counted(await db.fetch(by_status.format("devices"), *where.values))


def _counted(rows: list[asyncpg.Record], scale: float = 1) -> Count:
    statuses = dict.fromkeys(get_args(Status), 0) | {s: round(int(n) * scale) for s, n in rows}
    return Count(total=sum(statuses.values()), statuses=statuses, exact=scale == 1)


def _add_search(where: Conditions, text: str) -> None:
    literal = re.sub(r"[\\%_]", r"\\\g<0>", text)
    # The index of trigrams needs three letters or digits in a row. Less is the start of a name.
    if re.search("[A-Za-z0-9]{3}", text):
        by_name, pattern = "name ILIKE {}", f"%{literal}%"
    else:
        by_name = 'name IS NOT NULL AND lower(name) LIKE lower({} COLLATE "C")'
        pattern = f"{literal}%"
    if re.fullmatch("[0-9a-fA-F]{4,32}", text):
        where.add(f"({by_name} OR id LIKE {{}})", pattern, f"{text.lower()}%")
    else:
        where.add(by_name, pattern)


@contextlib.asynccontextmanager
async def by_index(pool: Pool) -> AsyncIterator[Connection]:
    async with pool.acquire() as db, db.transaction(readonly=True):
        await db.execute("SET LOCAL enable_seqscan = off")
        yield db
