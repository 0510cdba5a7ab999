"""Checks what a caller asks for, and makes a rollout of it."""

from collections.abc import Sequence
from dataclasses import dataclass

from watz_sdk.errors import WatzError
from watz_verifier.access.roles import Caller, Role
from watz_verifier.calls import Incoming
from watz_verifier.database import Connection, Database
from watz_verifier.inputs import BIGINT_MAX
from watz_verifier.problems import Conflict, Forbidden, NotFound
from watz_verifier.releases import launches
from watz_verifier.releases.approvals import approve, own_settings
from watz_verifier.rollouts import store
from watz_verifier.rollouts.assignments import reassign_app
from watz_verifier.rollouts.census import Census
from watz_verifier.rollouts.composing import STOPPED, with_variables
from watz_verifier.rollouts.desired import check_signable
from watz_verifier.rollouts.models import Request
from watz_verifier.rollouts.store import Stored
from watz_verifier.rollouts.targets import Target, is_protected, resolve_target
from watz_verifier.secrets.guarding import is_guarded


@dataclass(frozen=True)
class Draft:
    asked: Request
    release: bytes | None
    arguments: Sequence[str] | None
    environment: Sequence[str]


async def draft(call: Incoming, asked: Request) -> Draft:
    """All that needs no lock."""
    call.caller.require_app(asked.app)
    changes = asked.release or asked.arguments is not None or asked.environment or asked.secrets
    if asked.action == "run" and not changes:
        raise WatzError("Give a release, arguments, variables or a secret's version to roll out.")
    if asked.action != "run" and changes:
        raise WatzError(f"To {asked.action} an app, give no release, settings or secret.")
    if asked.secrets:
        call.caller.require(Role.OPERATOR, "Rolling out a secret")
    if any(not name or "=" in name or "\0" in name for name in asked.environment):
        raise WatzError("A variable's name can't be empty, or contain '=' or NUL.")
    variables = [n if value is None else f"{n}={value}" for n, value in asked.environment.items()]
    if asked.release is None:
        check_signable(call.context.keys, asked.arguments or (), with_variables((), variables))
        return Draft(asked, None, asked.arguments, variables)

    release = bytes.fromhex(asked.release)
    arguments, own = await own_settings(call.pool, call.caller, asked.app, release)
    arguments = arguments if asked.arguments is None else asked.arguments
    environment = with_variables(own, variables)
    check_signable(call.context.keys, arguments, environment)
    return Draft(asked, release, arguments, environment)


async def insert(db: Connection, call: Incoming, made: Draft, *, is_trial: bool = False) -> Stored:
    """Call it under the fleet's lock. A trial, which the caller undoes, uses no number up."""
    asked, by_operator = made.asked, call.caller.has(Role.OPERATOR)
    target = await resolve_target(db, asked.to)
    if made.release:
        is_vetted = await _approve(db, call, made, made.release, is_trial=is_trial)
    else:
        is_vetted = by_operator or asked.action == "restart"
        await _check_change(db, call, made)
    if not is_vetted:
        await _check_open_to_unvetted(db, asked, target)
    number = await db.fetchval(
        f"""INSERT INTO rollouts (id, app, action, release, arguments, environment, secrets, ties,
                                  target_kind, target, labels, plan, by_operator, created_by)
            VALUES ({BIGINT_MAX if is_trial else "DEFAULT"}, $1, $2, $3, $4, $5, $6, $7, $8, $9,
                    $10, $11, $12, $13) RETURNING id""",
        *(asked.app, asked.action, made.release, made.arguments),
        *(made.environment, asked.secrets, await _ties(db, asked), *target, asked.labels),
        *(asked.plan.model_dump(), by_operator, call.caller.name),
    )
    return await store.find(db, number)


def refuse_if_it_suits_none(census: Census) -> None:
    misfits = {kind.misfit for kind in census.kinds.values() if kind.misfit}
    if misfits and not census.counts.total and STOPPED not in misfits:
        causes = " ".join(misfit.detail for misfit in sorted(misfits))
        raise Conflict(f"No board of the target can take it. {causes}")


async def check_may_control(db: Database, caller: Caller, rollout: Stored) -> None:
    """Undoing a rollout can remove an app, which is not for a developer where it is vetted only."""
    if rollout.by_operator:
        caller.require(Role.OPERATOR, "Changing an operator's rollout")
    elif await is_protected(db, rollout.target) or await is_guarded(db, rollout.app):
        caller.require(
            Role.OPERATOR, "Changing a rollout to protected boards, or of a guarded app,"
        )


async def _approve(
    db: Connection, call: Incoming, made: Draft, release: bytes, *, is_trial: bool
) -> bool:
    """Return whether the launch is vetted."""
    app = made.asked.app
    launch = (app, release, made.arguments or (), made.environment)
    vetted, has_changed = await approve(db, call.caller, app, release)
    if call.caller.has(Role.OPERATOR):
        has_changed |= await launches.vet(db, *launch)
    if has_changed and not is_trial:
        await reassign_app(db, app)
    return vetted and await launches.is_vetted(db, *launch)


async def _check_change(db: Connection, call: Incoming, made: Draft) -> None:
    """Refuse now what could not be signed for a board later."""
    app = made.asked.app
    if not await db.fetchval("SELECT true FROM rollouts WHERE app = $1 LIMIT 1", app):
        raise NotFound(f"{app} was never pushed. Push it first.")
    if made.arguments is None and not made.environment:
        return
    # Whichever earlier changes a board has, they come to no more than the longest of each.
    rows = await db.fetch(
        "SELECT arguments, environment FROM rollouts WHERE app = $1 AND state <> 'rolled_back'", app
    )
    earlier = sorted((text for row in rows for text in row["environment"] if "=" in text), key=len)
    longest = max(
        (row["arguments"] or [] for row in rows), key=lambda a: len("12".join(a)), default=[]
    )
    arguments = longest if made.arguments is None else made.arguments
    check_signable(call.context.keys, arguments, with_variables(earlier, made.environment))


async def _ties(db: Connection, asked: Request) -> dict[str, list[str]]:
    ties = {}
    for name, version in asked.secrets.items():
        row = await db.fetchrow(
            """SELECT releases FROM secret_versions JOIN data_keys USING (id)
               WHERE (app, name, version) = ($1, $2, $3) FOR SHARE""",
            *(asked.app, name, version),
        )
        if row is None:
            raise NotFound(
                f"Version {version} of {name} is not kept. See `watz secret list {asked.app}`."
            )
        if row["releases"] is not None:
            ties[name] = [release.hex() for release in row["releases"]]
    return ties


async def _check_open_to_unvetted(database: Database, asked: Request, target: Target) -> None:
    if await is_protected(database, target):
        cause = f"{asked.to} has protected boards"
    elif await is_guarded(database, asked.app):
        cause = f"{asked.app} has had a secret for vetted releases only, which its volumes may hold"
    else:
        return
    if asked.release is None:
        raise Forbidden(f"{cause}, so an operator must make this change. Ask one.")
    raise Forbidden(
        f"{cause}, so an operator must approve this release with these arguments and environment. "
        "Ask one to push it or, if they are the module's own, to run "
        f"`watz release approve {asked.app} {asked.release}`."
    )
