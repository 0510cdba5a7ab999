"""The operator's calls on deployments."""

from typing import Annotated

from pydantic import BaseModel, Field

from watz_sdk.errors import WatzError
from watz_verifier.access.roles import Role
from watz_verifier.calls import Call
from watz_verifier.database import Database
from watz_verifier.devices.store import ReportedApp
from watz_verifier.inputs import BIGINT_MAX, Body, Digest, Name, Number, Reference
from watz_verifier.problems import Forbidden, NotFound
from watz_verifier.releases import launches
from watz_verifier.releases.approvals import approve, own_settings
from watz_verifier.rollouts.assignments import reassign, reassign_release
from watz_verifier.rollouts.desired import launch_record
from watz_verifier.rollouts.targets import Target, is_protected, resolve_target
from watz_verifier.routing import Routes
from watz_verifier.secrets.guarding import is_guarded
from watz_verifier.webhooks.events import Event, announce

routes = Routes("deployments")

Text = Annotated[str, Field(max_length=32768)]

# Each assigned board, with its report if that is about this launch and not an earlier one.
_BOARDS = """
    SELECT d.id AS device,
           CASE WHEN (d.reported_apps -> a.app -> 'launch_sequence')::numeric = a.launch_sequence
                THEN d.reported_apps -> a.app END AS report
    FROM assignments a JOIN devices d ON d.id = a.device_id
    WHERE a.deployment = $1 AND d.standing = 'endorsed'
"""


class Push(Body):
    app: Name
    release: Digest
    to: Reference
    arguments: list[Text] | None = None  # in place of the module's own
    environment: dict[Text, Text] = Field(default_factory=dict)  # on top of the module's own


class Failure(ReportedApp):
    device: str


class Deployment(BaseModel):
    id: int
    app: str
    release: str
    wasm_hash: str
    target_kind: str
    target: str
    boards: int
    phases: dict[str, int]  # how many boards report each; "waiting" have not reported this launch
    failures: list[Failure]  # the first 20


@routes.post("/v1/deployments", Role.DEVELOPER)
async def deploy(call: Call, push: Push) -> Deployment:
    """Approve a release for an app, and have the target run it, later boards included."""
    call.caller.require_app(push.app)
    release = bytes.fromhex(push.release)
    arguments, environment = await _launch_settings(call, release, push)
    # Refuse now what could not be signed for a board later.
    trial = launch_record(
        "0" * 32, push.app, BIGINT_MAX, release, arguments, environment, BIGINT_MAX
    )
    trial.sign(call.context.keys.release)
    launch = (push.app, release, arguments, environment)

    async with call.change("deployment.create", push.app, fleet=True) as change:
        target = await resolve_target(change.db, push.to)
        vetted, approval_changed = await approve(change.db, call.caller, push.app, release)
        if call.caller.has(Role.OPERATOR):
            approval_changed |= await launches.vet(change.db, *launch)
        launch_vetted = await launches.is_vetted(change.db, *launch)
        if not (vetted and launch_vetted):
            await _check_open_to_unvetted(change.db, push, target)
        await change.db.execute(
            "DELETE FROM deployments WHERE (target_kind, target, app) = ($1, $2, $3)",
            *(*target, push.app),
        )
        number = await change.db.fetchval(
            """INSERT INTO deployments (target_kind, target, app, release, arguments, environment,
                                        launch_vetted)
               VALUES ($1, $2, $3, $4, $5, $6, $7) RETURNING id""",
            *(*target, push.app, release, arguments, environment, launch_vetted),
        )
        if approval_changed:
            await reassign_release(change.db, push.app, release)
        else:
            await reassign(change.db, target)
        made = await _progress(change.db, number)
        facts = {"deployment": number, **made.model_dump(exclude={"id", "phases", "failures"})}
        await announce(change.db, Event.ROLLOUT_STARTED, facts)
        change.note(**facts, vetted=vetted and launch_vetted)
        return made


@routes.get("/v1/deployments/{deployment}", Role.VIEWER)
async def show_deployment(call: Call, deployment: Number) -> Deployment:
    found = await _progress(call.pool, deployment)
    call.caller.require_app(found.app)
    return found


async def _check_open_to_unvetted(database: Database, push: Push, target: Target) -> None:
    if await is_protected(database, target):
        cause = f"{push.to} has protected boards"
    elif await is_guarded(database, push.app):
        cause = f"{push.app} has had a secret for vetted releases only, which its volumes may hold"
    else:
        return
    raise Forbidden(
        f"{cause}, so an operator must approve this release with these arguments and environment. "
        "Ask one to push it or, if they are the module's own, to run "
        f"`watz release approve {push.app} {push.release}`."
    )


async def _launch_settings(call: Call, release: bytes, push: Push) -> tuple[list[str], list[str]]:
    arguments, environment = await own_settings(call.pool, call.caller, push.app, release)
    if any(not name or "=" in name for name in push.environment):
        raise WatzError("A variable's name can't be empty, or contain '='.")
    variables = dict(variable.split("=", 1) for variable in environment) | push.environment
    arguments = arguments if push.arguments is None else push.arguments
    return arguments, [f"{name}={value}" for name, value in variables.items()]


async def _progress(database: Database, deployment: int) -> Deployment:
    row = await database.fetchrow(
        f"""WITH boards AS ({_BOARDS}),
            phases AS (SELECT coalesce(report ->> 'phase', 'waiting') AS phase, count(*) AS boards
                       FROM boards GROUP BY 1)
            SELECT p.id, app, encode(release, 'hex') AS release, target_kind, target,
                   encode(wasm_hash, 'hex') AS wasm_hash,
                   (SELECT count(*) FROM boards) AS boards,
                   (SELECT coalesce(jsonb_object_agg(phase, boards), '{{}}') FROM phases) AS phases,
                   to_jsonb(ARRAY(SELECT report || jsonb_build_object('device', device) FROM boards
                                  WHERE report ->> 'phase' = 'failed'
                                  ORDER BY device LIMIT 20)) AS failures
            FROM deployments p JOIN releases r ON r.id = p.release WHERE p.id = $1""",
        deployment,
    )
    if row is None:
        raise NotFound(f"There is no deployment {deployment}; a later push may have replaced it.")
    return Deployment(**row)
