"""Import and export of boards."""

import hashlib
import json
import tempfile
from collections.abc import AsyncIterator

import asyncpg
from fastapi import Response
from fastapi.responses import StreamingResponse

from watz_sdk.formats.fields import MIB
from watz_verifier.access.roles import Role
from watz_verifier.audit.turns import transaction
from watz_verifier.calls import Call
from watz_verifier.database import Pool
from watz_verifier.devices import search
from watz_verifier.devices.device_file import write_rows
from watz_verifier.devices.importing import Imported, apply_rows, check_file
from watz_verifier.routing import Routes

routes = Routes("devices")

_CSV = "text/csv"
_FILE_LIMIT = 512 * MIB
_EXPORTED = ("id", "public_key", "name", "group", "status", "last_seen", "labels")
_PAGE = 1000
_MANY = 10_000


@routes.post("/v1/device-file", Role.OPERATOR, takes=_CSV)
async def import_devices(call: Call, dry_run: bool = False) -> Imported:
    """The columns are public_key, and optionally name and group. A 422 names each bad row."""
    digest = hashlib.sha256()
    async with call.context.uploads:
        with tempfile.TemporaryFile() as source, tempfile.TemporaryFile() as rows:
            async for piece in call.stream(_FILE_LIMIT, "The file"):
                source.write(piece)
                digest.update(piece)
            ignored = await check_file(source, rows)
            if dry_run:
                async with transaction(call.context, fleet=True) as db:
                    await db.execute("SAVEPOINT trial")
                    outcome = await apply_rows(db, rows, ignored)
                    await db.execute("ROLLBACK TO trial")
                    return outcome
            async with call.change("device.import", digest.hexdigest(), fleet=True) as change:
                outcome = await apply_rows(change.db, rows, ignored)
                change.note(**outcome.model_dump(exclude={"ignored_columns"}))
    if outcome.endorsed + outcome.updated >= _MANY:
        await call.pool.execute("VACUUM (ANALYZE) devices")  # so that the first search is quick
    return outcome


@routes.get("/v1/device-file", Role.VIEWER, gives=_CSV)
async def export_devices(call: Call, wanted: search.Wanted) -> Response:
    """A cell that a spreadsheet would run gets a ' before it, which an import takes off again."""
    first = await search.page(call.pool, wanted, "", _PAGE)  # can still fail with a status
    headers = {"Content-Disposition": 'attachment; filename="devices.csv"'}
    return StreamingResponse(_export(call.pool, wanted, first), headers=headers, media_type=_CSV)


async def _export(
    pool: Pool, wanted: search.Filter, rows: list[asyncpg.Record]
) -> AsyncIterator[str]:
    yield "\ufeff" + write_rows([_EXPORTED])  # without the mark, Excel takes it for a legacy code
    while rows:
        yield write_rows(map(_cells, rows))
        rows = await search.page(pool, wanted, rows[-1]["id"], _PAGE)


def _cells(row: asyncpg.Record) -> list[object]:
    seen = row["last_seen"] and row["last_seen"].isoformat(timespec="seconds")
    labels = json.dumps(row["labels"], ensure_ascii=False) if row["labels"] else None
    return [*(row[column] for column in _EXPORTED[:-2]), seen, labels]
