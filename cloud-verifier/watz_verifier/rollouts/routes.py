"""The calls on rollouts."""

import contextlib
from collections.abc import AsyncIterator, Callable

from watz_verifier.access.roles import Role
from watz_verifier.audit.store import Change
from watz_verifier.audit.turns import transaction
from watz_verifier.calls import Call
from watz_verifier.database import Conditions, Connection
from watz_verifier.devices import store as devices
from watz_verifier.inputs import Cursor, Line, Name, Number, PageSize, Reference
from watz_verifier.problems import Conflict
from watz_verifier.rollouts import driving, news, starting, steps, store, views
from watz_verifier.rollouts.census import take_census
from watz_verifier.rollouts.models import (
    Approval,
    BoardProgress,
    DesiredLaunch,
    Progress,
    Request,
    Resumption,
    Rollout,
    RolloutDetail,
    Standing,
    State,
)
from watz_verifier.rollouts.steps import Status, Step
from watz_verifier.rollouts.store import Stored
from watz_verifier.routing import Routes
from watz_verifier.webhooks.events import Event, announce

routes = Routes("rollouts")

_ALWAYS_COUNTED = 200  # boards, up to which a rollout needs no rest from being counted


@routes.post("/v1/rollouts", Role.DEVELOPER)
async def start_rollout(call: Call, asked: Request) -> RolloutDetail:
    """Approves the release for the app. Boards that join the target later follow."""
    made = await starting.draft(call, asked)
    async with call.change("rollout.start", asked.app, fleet=True) as change:
        rollout = await starting.insert(change.db, call, made)
        census = await take_census(change.db, rollout)
        starting.refuse_if_it_suits_none(census)
        facts = rollout.facts | {"action": asked.action, "labels": asked.labels}
        facts |= {"secrets": asked.secrets, "boards": census.counts.total}
        await announce(change.db, Event.ROLLOUT_STARTED, facts)
        await driving.step(change.db, rollout, census)
        change.note(**facts, plan=asked.plan.model_dump())
        return await views.detail(change.db, rollout.id)


@routes.post("/v1/rollout-preview", Role.DEVELOPER)
async def preview_rollout(call: Call, asked: Request) -> Progress:
    """How many boards each wave would reach, and which it would not fit. It changes nothing."""
    made = await starting.draft(call, asked)
    async with transaction(call.context, fleet=True) as db:
        await db.execute("SAVEPOINT preview")
        census = await take_census(db, await starting.insert(db, call, made, is_trial=True))
        progress = await census.progress(db)
        await db.execute("ROLLBACK TO preview")
        return progress


@routes.get("/v1/rollouts", Role.VIEWER)
async def list_rollouts(
    call: Call,
    app: Name | None = None,
    state: State | None = None,
    before: Cursor | None = None,
    limit: PageSize = 100,
) -> list[Rollout]:
    """Newest first, with the counts of each one's last step."""
    where = Conditions()
    where.add("app = {}", app)
    where.add("app = ANY({})", call.caller.only_apps)
    where.add("state = {}", state)
    where.add("id < {}", before)
    query = f"{views.SELECT} WHERE {where} ORDER BY id DESC LIMIT {limit}"
    return [views.summary(row) for row in await call.pool.fetch(query, *where.values)]


@routes.get("/v1/rollouts/{rollout}", Role.VIEWER)
async def show_rollout(call: Call, rollout: Number) -> RolloutDetail:
    async with call.pool.acquire() as db, db.transaction():
        found = await _find(call, db, rollout)
        # Read first, so that the counts are never older than the state.
        shown = await views.detail(db, rollout)
        size = shown.boards + sum(skipped.boards for skipped in shown.skipped)
        if size > _ALWAYS_COUNTED and found.now < found.rested_at:
            return shown
        census = await take_census(db, found)
        progress = await census.progress(db)
        if size > _ALWAYS_COUNTED or progress.boards > _ALWAYS_COUNTED:
            await driving.save_progress(db, census, progress)
        return shown.model_copy(update=dict(progress))


@routes.get("/v1/rollouts/{rollout}/boards", Role.VIEWER)
async def list_rollout_boards(
    call: Call,
    rollout: Number,
    standing: Standing | None = None,
    after: Line | None = None,
    limit: PageSize = 100,
) -> list[BoardProgress]:
    """In the order of their ids."""
    async with (
        call.pool.acquire() as db,
        db.transaction(isolation="repeatable_read", readonly=True),
    ):
        census = await take_census(db, await _find(call, db, rollout))
        rows = await census.boards(db, census.keys(standing), limit, after or "")
    return [views.board_progress(row, census.kinds[row["key"]]) for row in rows]


@routes.post("/v1/rollouts/{rollout}/pause", Role.DEVELOPER)
async def pause_rollout(call: Call, rollout: Number) -> RolloutDetail:
    """Boards that have not started the launch keep what they have, until it is resumed."""
    return await _hold(call, rollout, "rollout.pause", steps.pause)


@routes.post("/v1/rollouts/{rollout}/cancel", Role.DEVELOPER)
async def cancel_rollout(call: Call, rollout: Number) -> RolloutDetail:
    """Boards that have started the launch keep it. No other board gets it."""
    return await _hold(call, rollout, "rollout.cancel", steps.cancel)


@routes.post("/v1/rollouts/{rollout}/rollback", Role.DEVELOPER)
async def roll_back_rollout(call: Call, rollout: Number) -> RolloutDetail:
    """Every board goes to what it would run without this rollout, all at once."""
    return await _hold(call, rollout, "rollout.rollback", steps.roll_back)


@routes.post("/v1/rollouts/{rollout}/resume", Role.DEVELOPER)
async def resume_rollout(
    call: Call, rollout: Number, asked: Resumption | None = None
) -> RolloutDetail:
    """It goes on where it was. One that was rolled back starts again from its first wave."""
    asked = asked or Resumption()
    async with _controlling(call, rollout, "rollout.resume") as (change, found):
        db, has_retried = change.db, False
        if asked.max_failures is not None:
            plan = found.plan.model_copy(update={"max_failures": asked.max_failures})
            await db.execute(
                "UPDATE rollouts SET plan = $2 WHERE id = $1", rollout, plan.model_dump()
            )
        if found.status.state == "rolled_back":
            await db.execute("DELETE FROM rollout_boards WHERE rollout = $1", rollout)
        elif asked.retry:
            has_retried = await driving.retry_failures(db, found)
        change.note(**asked.model_dump())
        return await _go_on(db, found, steps.resume(found.status, retries=has_retried))


@routes.post("/v1/rollouts/{rollout}/approve", Role.OPERATOR)
async def approve_rollout(
    call: Call, rollout: Number, asked: Approval | None = None
) -> RolloutDetail:
    """Starts the next wave."""
    force = bool(asked and asked.force)
    async with _controlling(call, rollout, "rollout.approve") as (change, found):
        counts = (await take_census(change.db, found)).counts
        status = steps.approve(found.status, found.plan, counts, force=force)
        if status is None:
            doing = found.status.state.replace("_", " ")
            raise Conflict(
                f"Rollout {rollout} is {doing}, and waits for no approval. "
                f"See `watz rollout show {rollout}`."
            )
        change.note(wave=found.status.wave, force=force)
        return await _go_on(change.db, found, status)


@routes.get("/v1/devices/{device}/apps", Role.VIEWER)
async def list_desired_launches(call: Call, device: Reference) -> list[DesiredLaunch]:
    """What the board is told to run."""
    rows = await call.pool.fetch(
        """SELECT a.app, encode(release, 'hex') AS release, version, launch_sequence, run,
                  (SELECT coalesce(jsonb_object_agg(name, l.secrets -> name -> 0), '{}')
                   FROM secrets s
                   WHERE s.app = a.app AND (l.secrets -> name -> 1)::bigint > set_after) AS secrets,
                  rollouts[cardinality(rollouts)] AS rollout
           FROM assignments a JOIN launches l ON sequence = launch_sequence
           WHERE device_id = $1 AND ($2::text[] IS NULL OR a.app = ANY($2)) ORDER BY a.app""",
        *((await devices.find(call.pool, device)).id, call.caller.only_apps),
    )
    return [DesiredLaunch(**row) for row in rows]


async def _find(call: Call, db: Connection, rollout: int) -> Stored:
    found = await store.find(db, rollout)
    call.caller.require_app(found.app)
    return found


@contextlib.asynccontextmanager
async def _controlling(
    call: Call, rollout: int, action: str
) -> AsyncIterator[tuple[Change, Stored]]:
    async with call.change(action, fleet=True) as change:
        found = await _find(call, change.db, rollout)
        await starting.check_may_control(change.db, call.caller, found)
        change.note(found.app, **found.facts)
        await news.catch_up(change.db)  # or it would be taken back from boards that have it
        yield change, found


async def _hold(
    call: Call, rollout: int, action: str, decide: Callable[[Status], Status]
) -> RolloutDetail:
    async with _controlling(call, rollout, action) as (change, found):
        return await _go_on(change.db, found, decide(found.status))


async def _go_on(db: Connection, rollout: Stored, status: Status) -> RolloutDetail:
    await driving.carry_out(db, rollout, Step(status))
    await driving.step(db, await store.hold(db, rollout.id))
    return await views.detail(db, rollout.id)
