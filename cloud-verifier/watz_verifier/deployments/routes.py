"""The operator's calls on deployments."""

from typing import Annotated

from fastapi import APIRouter, Path
from pydantic import BaseModel, Field

from watz_sdk.errors import WatzError
from watz_verifier.context import Verifier
from watz_verifier.database import Connection, Database
from watz_verifier.deployments.assignments import changing_fleet, reassign
from watz_verifier.deployments.desired import launch_record
from watz_verifier.deployments.targets import resolve_target
from watz_verifier.devices.store import ReportedApp
from watz_verifier.inputs import BIGINT_MAX, Body, Digest, Name, Reference
from watz_verifier.problems import NotFound

router = APIRouter(prefix="/deployments")

Text = Annotated[str, Field(max_length=32768)]

# Each assigned board, with its report if that is about this launch and not an earlier one.
_BOARDS = """
    SELECT d.id AS device,
           CASE WHEN (d.reported_apps -> a.app -> 'launch_sequence')::numeric = a.launch_sequence
                THEN d.reported_apps -> a.app END AS report
    FROM assignments a JOIN devices d ON d.id = a.device_id WHERE a.deployment = $1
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


@router.post("")
async def deploy(verifier: Verifier, push: Push) -> Deployment:
    """Approve a release for an app, and have the target run it, later boards included."""
    release = bytes.fromhex(push.release)
    arguments, environment = await _launch_settings(verifier.pool, release, push)
    # Refuse now what could not be signed for a board later.
    trial = launch_record("0" * 32, push.app, BIGINT_MAX, release, arguments, environment)
    trial.sign(verifier.keys.release)

    async with changing_fleet(verifier.pool) as connection:
        target = await resolve_target(connection, push.to)
        await _approve(connection, push.app, release)
        await connection.execute(
            "DELETE FROM deployments WHERE (target_kind, target, app) = ($1, $2, $3)",
            *(*target, push.app),
        )
        deployment = await connection.fetchval(
            """INSERT INTO deployments (target_kind, target, app, release, arguments, environment)
               VALUES ($1, $2, $3, $4, $5, $6) RETURNING id""",
            *(*target, push.app, release, arguments, environment),
        )
        await reassign(connection, target)
        return await _progress(connection, deployment)


@router.get("/{deployment}")
async def show_deployment(
    verifier: Verifier, deployment: Annotated[int, Path(ge=0, le=BIGINT_MAX)]
) -> Deployment:
    return await _progress(verifier.pool, deployment)


async def _approve(connection: Connection, app: str, release: bytes) -> None:
    await connection.execute(
        """INSERT INTO approvals VALUES ($1, $2)
           ON CONFLICT (app, release) DO UPDATE SET retired_at = NULL""",
        *(app, release),
    )


async def _launch_settings(
    database: Database, release: bytes, push: Push
) -> tuple[list[str], list[str]]:
    own = await database.fetchrow(
        "SELECT arguments, environment FROM releases WHERE id = $1", release
    )
    if own is None:
        raise NotFound("There is no such release. Upload the module first.")
    if any(not name or "=" in name for name in push.environment):
        raise WatzError("A variable's name can't be empty, or contain '='.")
    variables = dict(variable.split("=", 1) for variable in own["environment"]) | push.environment
    arguments = own["arguments"] if push.arguments is None else push.arguments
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
