"""A rollout's state machine. No I/O: from the counts and the time, to a status and what to do."""

import datetime
from dataclasses import dataclass, replace
from typing import NamedTuple

from watz_verifier.rollouts.models import Counts, Standing, State, Wait
from watz_verifier.rollouts.plans import Plan, at_most

_NOT_BEGUN: tuple[Standing, ...] = ("queued", "waiting", "unreachable")
_NOT_STARTED: tuple[Standing, ...] = (*_NOT_BEGUN, "fetching", "skipped")
_FEW = 3
_HELD: tuple[State, ...] = ("paused", "halted", "cancelled", "rolled_back")


@dataclass(frozen=True)
class Status:
    state: State = "running"
    wave: int = 1
    is_open: bool = False  # to every board of the target, without letting each one in
    has_finished: bool = False  # from then on, failures no longer stop it
    soak_until: datetime.datetime | None = None  # set once the wave's boards are done
    next_slot: datetime.datetime | None = None  # when the rate limit next lets a board in
    waiting_for: Wait | None = None
    reason: str | None = None


class Facts(NamedTuple):
    counts: Counts
    superseded: int = 0  # boards that later rollouts have taken
    can_go_back: bool = True  # some board had the app before
    lost: int = 0  # boards that were let in, and are unreachable
    is_barred: bool = False  # its release is retired or below the minimum version
    slack: float = 1  # seconds of unused rate that it may catch up on


class Step(NamedTuple):
    status: Status
    admit: int = 0  # how many of the queued boards to let in
    is_shut: bool = False  # by the maintenance window


def advance(status: Status, plan: Plan, facts: Facts, now: datetime.datetime) -> Step:
    counts = facts.counts
    if status.state == "superseded" and status.is_open and counts.total > counts.done:
        status = replace(status, state="running", reason=None)
    if status.state in ("running", "paused") and not status.has_finished:
        reached = counts.done + counts.under_way
        if counts.failed > at_most(plan.max_failures, reached):
            return Step(_on_failure(status, plan, facts))
    if facts.is_barred and _would_spread(status, plan):
        return Step(halt(status, "Its release is retired or below the minimum version."))
    if status.state == "running":
        status = _through_waves(status, plan, facts, now)
    if status.state not in ("running", "finished"):
        return Step(status)
    return _admit(status, plan, facts, now)


def taken_back(before: Status, step: Step) -> tuple[Standing, ...]:
    """The boards that lose the offer with this step."""
    if step.status.state != before.state and step.status.state in _HELD:
        return _NOT_STARTED
    return _NOT_BEGUN if step.is_shut else ()


def pause(status: Status) -> Status:
    return status if status.state in _HELD else _held(status, "paused")


def cancel(status: Status) -> Status:
    return status if status.state == "rolled_back" else _held(status, "cancelled")


def roll_back(status: Status) -> Status:
    return status if status.state == "rolled_back" else _held(status, "rolled_back")


def halt(status: Status, reason: str) -> Status:
    return _held(status, "halted", reason)


def resume(status: Status, *, retries: bool) -> Status:
    if status.state == "rolled_back":
        return Status()
    state: State = "finished" if status.has_finished else "running"
    soak_until = None if retries else status.soak_until
    return replace(status, state=state, soak_until=soak_until, reason=None)


def approve(status: Status, plan: Plan, counts: Counts, *, force: bool) -> Status | None:
    """None if there is nothing to approve."""
    if status.state == "running" and (force or status.waiting_for == "approval"):
        return _next_wave(status, plan, counts)
    return None


def _held(status: Status, state: State, reason: str | None = None) -> Status:
    return replace(status, state=state, is_open=False, waiting_for=None, reason=reason)


def _would_spread(status: Status, plan: Plan) -> bool:
    """A barred release ends the app on each board that it reaches."""
    is_resumed = status.state == "finished" and _takes_all_at_once(status, plan)
    return not status.is_open and (status.state == "running" or is_resumed)


def _takes_all_at_once(status: Status, plan: Plan) -> bool:
    return status.wave == plan.last_wave and not (plan.rate or plan.window)


def _on_failure(status: Status, plan: Plan, facts: Facts) -> Status:
    failed = facts.counts.failed
    reason = f"It failed on {failed} board{'s' * (failed > 1)}; the limit is {plan.max_failures}."
    if plan.on_failure == "halt":
        return halt(status, reason)
    if not facts.can_go_back:
        return halt(status, f"{reason} There is nothing earlier to roll back to.")
    return _held(status, "rolled_back", reason)


def _through_waves(status: Status, plan: Plan, facts: Facts, now: datetime.datetime) -> Status:
    counts, is_last = facts.counts, status.wave == plan.last_wave
    # It must not finish on boards that it has lost, or a rollback would hand it them all at once.
    if facts.superseded and counts.total == counts.done and not (is_last and counts.updated):
        reason = "Later rollouts have taken its boards."
        return replace(status, state="superseded", waiting_for=None, reason=reason)
    soak_until = status.soak_until
    if soak_until is None:
        if not _wave_is_done(status, plan, counts):
            return replace(status, waiting_for="boards")
        soak_until = now + datetime.timedelta(seconds=plan.soak)
    if now < soak_until:
        return replace(status, soak_until=soak_until, waiting_for="soak")
    if plan.approval and not is_last and counts.done < counts.total:
        return replace(status, soak_until=soak_until, waiting_for="approval")
    return _next_wave(status, plan, counts)


def _wave_is_done(status: Status, plan: Plan, counts: Counts) -> bool:
    reach = plan.reach(status.wave, counts.total)
    needed = min(reach, counts.total - at_most(plan.max_unreachable, counts.total))
    is_full = counts.done >= reach or not counts.queued
    return is_full and not counts.under_way and counts.updated > 0 and counts.done >= needed


def _next_wave(status: Status, plan: Plan, counts: Counts) -> Status:
    """Waves that would add no board are passed over."""
    later = range(status.wave + 1, plan.last_wave + 1)
    wave = next((n for n in later if plan.reach(n, counts.total) > counts.done), None)
    status = replace(status, wave=wave or plan.last_wave, soak_until=None, waiting_for="boards")
    return status if wave else replace(status, state="finished", has_finished=True)


def _admit(status: Status, plan: Plan, facts: Facts, now: datetime.datetime) -> Step:
    counts = facts.counts
    if status.state == "finished":
        status = replace(status, waiting_for=None)
    if _takes_all_at_once(status, plan):
        return Step(replace(status, is_open=True))
    if plan.window and not plan.window.is_open(now):
        waiting_for = "window" if status.waiting_for == "boards" else status.waiting_for
        return Step(replace(status, waiting_for=waiting_for), is_shut=True)
    reach = plan.reach(status.wave, counts.total)
    places = reach - counts.done - counts.under_way
    # Others take lost boards' places, but not without end: the release may be what loses them.
    if status.wave < plan.last_wave and facts.lost >= max(_FEW, reach):
        places = 0
    wanted = max(0, min(counts.queued, places))
    if not (plan.rate and wanted):
        return Step(status, wanted)

    interval = datetime.timedelta(minutes=1) / plan.rate
    first = max(status.next_slot or now, now - datetime.timedelta(seconds=facts.slack))
    admit = min(wanted, max(0, (now - first) // interval + 1))
    if admit < wanted and status.waiting_for == "boards":
        status = replace(status, waiting_for="rate")
    return Step(replace(status, next_slot=first + admit * interval), admit)
