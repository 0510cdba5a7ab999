"""What must still work, and what is turned away, while the verifier is kept busy."""

import asyncio
import contextlib
from concurrent.futures import ThreadPoolExecutor, as_completed

import asyncpg
import pytest

from watz_sdk.formats.keys import new_key, point_of
from watz_verifier.audit.turns import MOST_WAITING, Turns
from watz_verifier.context import MOST_MODULES
from watz_verifier.problems import RateLimited

from .fleet import eventually, module
from .simulated_board import PATIENCE

FLEET_LOCK = "SELECT pg_advisory_xact_lock(hashtextextended('fleet', 0))"


@contextlib.contextmanager
def holding(fleet, statement):
    """Keep the statement's locks, as a long change on another replica would, and then commit."""
    with asyncio.Runner() as runner:
        db = runner.run(asyncpg.connect(fleet.services.database_url))
        try:
            runner.run(db.execute(f"BEGIN; {statement}"))
            yield
            runner.run(db.execute("COMMIT"))
        finally:
            runner.run(db.close())


def blocked(fleet):
    return len(fleet.sql("SELECT FROM pg_locks WHERE NOT granted"))


def test_revocation_does_not_wait_for_changes_to_the_fleet(fleet, board):
    http = fleet.http(fleet.services.token)
    board.connect()
    with ThreadPoolExecutor(15) as threads, holding(fleet, FLEET_LOCK):
        keys = [{"device": point_of(new_key()).hex()} for _ in range(15)]
        burst = [threads.submit(http.post, "/v1/devices", json=key) for key in keys]
        eventually(lambda: blocked(fleet))
        assert http.post(f"/v1/devices/{board.id}/revoke").json()["status"] == "revoked"
        eventually(lambda: board.is_cut_off)
        assert blocked(fleet) == 1  # the others hold no connection
    assert all(change.result().is_success for change in burst)
    eventually(lambda: not fleet.sql("SELECT FROM assignments WHERE device_id = $1", board.id))


@pytest.mark.parametrize("change", ["import", "endorse", "decommission"])
def test_change_under_way_does_not_undo_a_revocation(fleet, change):
    board, http = fleet.board(), fleet.http(fleet.services.token)
    path, body = {
        "import": ("/v1/device-file", {"content": f"public_key,group\n{board.point.hex()},new"}),
        "endorse": ("/v1/devices", {"json": {"device": board.id}}),
        "decommission": (f"/v1/devices/{board.id}/decommission", {}),
    }[change]
    revocation = f"UPDATE devices SET standing = 'revoked' WHERE id = '{board.id}'"
    with ThreadPoolExecutor(1) as threads, holding(fleet, revocation):
        answer = threads.submit(http.post, path, **body)
        eventually(lambda: blocked(fleet))
    assert answer.result().is_client_error and "is revoked" in answer.result().text
    assert fleet.status(board) == "revoked"


def test_only_so_many_changes_wait_for_their_turn():
    async def change(turns):
        async with turns.take():
            await asyncio.sleep(0)

    async def crowd(turns):
        changes = (change(turns) for _ in range(MOST_WAITING + 1))
        *served, refused = await asyncio.gather(*changes, return_exceptions=True)
        assert not any(served) and isinstance(refused, RateLimited)
        await change(turns)

    asyncio.run(crowd(Turns()))


def test_only_so_many_modules_are_taken_at_once(fleet):
    http, wasm = fleet.http(fleet.services.token), module()
    assert http.post("/v1/releases", content=wasm).is_success
    with ThreadPoolExecutor(MOST_MODULES + 1) as threads, holding(fleet, "LOCK releases"):
        uploads = [
            threads.submit(http.post, "/v1/releases", content=wasm) for _ in range(MOST_MODULES + 1)
        ]
        assert next(as_completed(uploads, PATIENCE)).result().status_code == 429
    assert sum(upload.result().is_success for upload in uploads) == MOST_MODULES
