"""Carries out rollouts' steps. Any replica does, under the fleet's lock, from stored facts."""

import contextlib
import datetime
import logging
import time
from collections.abc import AsyncIterator
from dataclasses import replace

from watz_verifier.audit.store import SYSTEM, record
from watz_verifier.context import Context
from watz_verifier.database import UNAVAILABLE, Connection, try_lock
from watz_verifier.problems import Conflict
from watz_verifier.rollouts import news, steps, store
from watz_verifier.rollouts.assignments import (
    reassign,
    reassign_where,
    relaunch_where,
    wake,
)
from watz_verifier.rollouts.census import Census, take_census
from watz_verifier.rollouts.keeping import COVERING
from watz_verifier.rollouts.models import Progress
from watz_verifier.rollouts.steps import Status, Step
from watz_verifier.rollouts.store import Stored
from watz_verifier.webhooks.events import Event, announce

_log = logging.getLogger(__name__)

# After counting its boards, a rollout rests for so many times as long as that took.
REST = 10
_MOST_ADMITTED = 20_000
_TURN_SECONDS = 0.5
_EVENTS = {
    "paused": Event.ROLLOUT_PAUSED,
    "halted": Event.ROLLOUT_HALTED,
    "cancelled": Event.ROLLOUT_CANCELLED,
    "rolled_back": Event.ROLLOUT_ROLLED_BACK,
    "superseded": Event.ROLLOUT_SUPERSEDED,
}


class _Listening:
    def __init__(self) -> None:
        self._since = time.monotonic()

    def seconds(self, context: Context) -> float:
        if not context.gateway_ready.is_set():
            self._since = time.monotonic()
        return time.monotonic() - self._since


async def drive(context: Context) -> None:
    listening_for = context.part(_Listening).seconds(context)
    has_work = await context.quick.fetchval(
        """SELECT (SELECT min(id) FROM board_news) IS NOT NULL
               OR (SELECT min(step_at) FROM rollouts WHERE step_at IS NOT NULL) <= now()
               OR (SELECT min(deadline) FROM rollout_boards
                   WHERE standing IN ('waiting', 'fetching', 'trial')) < now()"""
    )
    while has_work:
        async with _turn(context) as db:
            if db is None:
                return
            has_work = await news.take_news(db)
            if not has_work:
                await news.time_out(db, listening_for)
        await _step_those_due(context)


async def step(db: Connection, rollout: Stored, census: Census | None = None) -> None:
    census = census or await take_census(db, rollout)
    slack = min(60, max(1, 2 * REST * census.seconds))
    facts = census.facts._replace(slack=slack)
    decided = steps.advance(rollout.status, rollout.plan, facts, rollout.now)
    try:
        async with db.transaction():
            has_moved_boards = await carry_out(db, rollout, decided)
    except Conflict as error:
        decided = Step(steps.halt(rollout.status, f"{decided.status.reason} {error}"))
        has_moved_boards = await carry_out(db, rollout, decided)
    before, status = rollout.status, decided.status
    if decided.admit:
        await _admit(db, census, status.wave, decided.admit)
    rollout = replace(rollout, status=status)
    if has_moved_boards or decided.admit:
        census = await take_census(db, rollout)
    await save_progress(db, census, await census.progress(db))
    await _schedule(db, rollout, is_busy=bool(decided.admit or has_moved_boards))
    # Last, as every audited change waits from here until the commit.
    if status.state != before.state and status.state in ("halted", "rolled_back"):
        action = "rollout.halt" if status.state == "halted" else "rollout.rollback"
        await record(db, SYSTEM, None, action, rollout.app, rollout.facts | {"why": status.reason})


async def carry_out(db: Connection, rollout: Stored, decided: Step) -> bool:
    """Store a status and do what follows from it. Return whether boards were reassigned."""
    before, after = rollout.status, decided.status
    if after != before:
        await store.save_status(db, rollout.id, after)
        await _announce(db, rollout, after)
    losers = None
    if standings := steps.taken_back(before, decided):
        losers = await db.fetchval(
            """WITH gone AS (
                   DELETE FROM rollout_boards WHERE rollout = $1 AND standing <> 'updated'
                     AND standing = ANY($2) RETURNING device_id)
               SELECT array_agg(device_id) FROM gone""",
            *(rollout.id, standings),
        )
    if after.state == "rolled_back" != before.state:
        if rollout.app in await reassign(db, rollout.target):
            raise Conflict(
                "Boards would go back to a release that is retired or below the minimum version. "
                "Push the release that they should run."
            )
        await wake(db, "app = $1 AND state = 'finished' AND NOT is_open", rollout.app)
    elif after.is_open != before.is_open:
        await reassign(db, rollout.target)
    elif losers:
        await reassign_where(db, "id = ANY($1)", losers)
    else:
        return False
    return True


async def retry_failures(db: Connection, rollout: Stored) -> bool:
    """Return whether there were any."""
    boards = await db.fetchval(
        """WITH again AS (
               UPDATE rollout_boards SET standing = 'queued', went_back = false, cause = NULL,
                                         exit_status = 0, detail = '', output = ''
               WHERE rollout = $1 AND standing = 'failed' RETURNING device_id)
           SELECT array_agg(device_id) FROM again""",
        rollout.id,
    )
    if boards:
        condition = """device_id = ANY($1) AND app = $2
                       AND $3 = ANY((SELECT rollouts FROM launches
                                     WHERE sequence = launch_sequence)::bigint[])"""
        await relaunch_where(db, condition, boards, rollout.app, rollout.id)
        await reassign_where(db, "id = ANY($1)", boards)
    return bool(boards)


async def save_progress(db: Connection, census: Census, progress: Progress) -> None:
    """Unless a step has counted the boards since this census began, or is counting them now."""
    rest = datetime.timedelta(seconds=REST * census.seconds * (1 + len(progress.skipped)))
    await db.execute(
        """UPDATE rollouts SET progress = $2, rested_at = clock_timestamp() + $3
           WHERE id = (SELECT id FROM rollouts WHERE id = $1 AND rested_at = $4
                       FOR NO KEY UPDATE SKIP LOCKED)""",
        *(census.rollout.id, progress.model_dump(), rest, census.rollout.rested_at),
    )


@contextlib.asynccontextmanager
async def _turn(context: Context) -> AsyncIterator[Connection | None]:
    """None if the fleet's lock is taken: the work keeps, and operators' changes go first."""
    async with context.pool.acquire() as db, db.transaction():
        yield db if await try_lock(db, "fleet") else None


async def _step_those_due(context: Context) -> None:
    started = time.monotonic()
    due = "SELECT id FROM rollouts WHERE step_at <= now() ORDER BY step_at LIMIT 1"
    while time.monotonic() - started < _TURN_SECONDS:
        async with _turn(context) as db:
            if db is None or not (number := await db.fetchval(due)):
                return
            try:
                async with db.transaction():
                    await step(db, await store.hold(db, number))
            except UNAVAILABLE:
                raise
            except Exception:  # no rollout may hold up the others
                _log.exception("Rollout %d could not take its step", number)
                later = "UPDATE rollouts SET step_at = now() + '1 minute' WHERE id = $1"
                await db.execute(later, number)


async def _admit(db: Connection, census: Census, wave: int, count: int) -> None:
    rows = await census.boards(db, census.keys("queued"), min(count, _MOST_ADMITTED))
    boards = [row["id"] for row in rows]
    await db.execute(
        "INSERT INTO rollout_boards SELECT unnest($1::text[]), $2, $3 ON CONFLICT DO NOTHING",
        *(boards, census.rollout.id, wave),
    )
    await reassign_where(db, "id = ANY($1)", boards)


async def _schedule(db: Connection, rollout: Stored, *, is_busy: bool) -> None:
    status, now = rollout.status, rollout.now
    is_active = status.state == "running"
    if status.state == "finished" and not status.is_open:  # it still lets later boards in
        query = f"SELECT NOT EXISTS ({COVERING}) FROM rollouts r WHERE id = $1"
        is_active = await db.fetchval(query, rollout.id)
    # News wakes it. This is for the clock: the window turns on the minute.
    moments = [now.replace(second=0, microsecond=0) + datetime.timedelta(minutes=1)]
    moments += [m for m in (status.soak_until, status.next_slot) if m and m > now]
    await db.execute(
        """UPDATE rollouts SET step_at = CASE WHEN $2 THEN greatest($3, rested_at) END
           WHERE id = $1""",
        *(rollout.id, is_active, now if is_busy else min(moments)),
    )


async def _announce(db: Connection, rollout: Stored, after: Status) -> None:
    before, facts = rollout.status, rollout.facts | {"wave": after.wave, "reason": after.reason}
    if after.has_finished and not before.has_finished:
        await announce(db, Event.ROLLOUT_FINISHED, facts)
    elif after.state != before.state:
        await announce(db, _EVENTS.get(after.state, Event.ROLLOUT_RESUMED), facts)
    elif after.wave != before.wave:
        await announce(db, Event.WAVE_STARTED, facts)
    elif after.waiting_for == "approval" != before.waiting_for:
        await announce(db, Event.APPROVAL_NEEDED, facts)
