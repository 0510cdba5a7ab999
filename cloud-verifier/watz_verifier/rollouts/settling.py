"""What must change for one board to be in line with the rollouts. No I/O."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from watz_sdk.formats.desired_state import MOST_APPS
from watz_verifier.rollouts.board_steps import Goal
from watz_verifier.rollouts.composing import AppPolicy, Host, Launch, Offer, compose
from watz_verifier.rollouts.models import Standing


class Issued(NamedTuple):
    """A launch that has a sequence. The rollouts decide its settings and secrets."""

    sequence: int
    rollouts: tuple[int, ...]
    run: bool
    minimum_version: int
    vetted: bool
    release: bytes

    def is_for(self, launch: Launch, policy: AppPolicy) -> bool:
        wanted = launch.rollouts, launch.run, policy.minimum_version
        return (self.rollouts, self.run, self.minimum_version) == wanted


class Assigned(NamedTuple):
    current: Issued
    spent: bool  # it needs a new launch record, even for the same launch
    confirmed: Issued | None
    restorable: bool  # the confirmed launch's record can be made again as it was


class Part(NamedTuple):
    """A board's part in a rollout that has let it in."""

    standing: Standing
    went_back: bool


@dataclass(frozen=True)
class Board:
    host: Host
    reachable: bool
    apps: Mapping[str, Assigned]
    parts: Mapping[int, Part]


class Following(NamedTuple):
    rollout: int
    goal: Goal
    replaces: bool  # the board has something to go back to


@dataclass
class Changes:
    launched: dict[str, Launch] = field(default_factory=dict)
    cut_off: list[str] = field(default_factory=list)  # launched, and never to go back
    restored: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    vetted: list[int] = field(default_factory=list)  # sequences
    followed: list[Following] = field(default_factory=list)
    skipped: list[int] = field(default_factory=list)  # rollouts
    barred: list[str] = field(default_factory=list)  # apps that now end, for their release


def settle(board: Board, offers: Sequence[Offer], policies: Mapping[str, AppPolicy]) -> Changes:
    """`offers` are those whose target has the board, oldest first."""
    changes, by_app, at_work = Changes(), defaultdict(list), set[int]()
    for offer in offers:
        by_app[offer.app].append(offer)
    changes.removed += [app for app in board.apps if app not in by_app]

    room = MOST_APPS
    for app in sorted(by_app, key=lambda app: app not in board.apps):
        policy, had = policies[app], board.apps.get(app)
        launch = _wanted(board, had, by_app[app], policy)
        if not (room or had):
            continue
        watched = watched_in(launch, by_app[app], policy)
        at_work.update(watched)
        lacking = [r for r in watched if board.parts.get(r, _NEW).standing != "updated"]
        is_barred = bool(launch.release and policy.bars(launch.release))
        if is_barred and had and had.current.rollouts != launch.rollouts:
            changes.barred.append(app)

        if not launch.release or policy.releases[launch.release].retired:
            if had:
                changes.removed.append(app)
                changes.followed += [Following(r, "remove", True) for r in lacking]
            continue
        room -= 1
        # A withdrawn release stays, stopped, as its record is what raises the board's floor.
        launch = replace(launch, run=launch.run and not is_barred)
        is_new = _assign(changes, app, had, launch, policy, may_restore=not lacking)
        if app in changes.launched and not _may_fall_back(had, policy, board.host):
            changes.cut_off.append(app)
        for rollout in lacking:
            part = board.parts.get(rollout)
            if (is_new or part.standing in ("queued", "skipped")) if part else board.reachable:
                goal: Goal = "run" if launch.run else "stop"
                changes.followed.append(Following(rollout, goal, bool(had and had.confirmed)))

    changes.skipped += [
        rollout
        for rollout, part in board.parts.items()
        if rollout not in at_work and part.standing not in ("updated", "failed", "skipped")
    ]
    return changes


_NEW = Part("queued", went_back=False)


def watched_in(launch: Launch, offers: Sequence[Offer], policy: AppPolicy) -> list[int]:
    """The rollouts that this launch can complete. A stopped app attests no release or secret."""
    if launch.release and policy.bars(launch.release):
        return []
    unproven = {o.id for o in offers if o.release not in (None, launch.release)}
    if not launch.run:
        unproven.update(offer.id for offer in offers if offer.release or offer.secrets)
    return [rollout for rollout in launch.rollouts if rollout not in unproven]


def _wanted(board: Board, had: Assigned | None, offers: list[Offer], policy: AppPolicy) -> Launch:
    parts = board.parts
    undone = max((o.id for o in offers if o.state == "rolled_back" and o.id in parts), default=0)
    chain = [
        offer
        for offer in offers
        if offer.state != "rolled_back"
        # A board that is rolled back goes to what had finished before, without queuing for it.
        and (
            offer.is_open or offer.id in parts or (offer.state == "finished" and offer.id < undone)
        )
    ]
    installed = {rollout for rollout, part in parts.items() if part.standing == "updated"}
    installed.update(had.current.rollouts if had else ())
    # What the board has turned away from by itself is no basis for later ones, if it has another.
    # It stays the board's only for as long as no other launch record has to be made.
    latest = max([undone, *(offer.id for offer in chain)])
    stays = latest if had and not had.spent and latest in had.current.rollouts else None
    sound = [o for o in chain if o.id == stays or not parts.get(o.id, _NEW).went_back]
    launch = compose(sound, policy, board.host, frozenset(installed))[0]
    if launch.release or len(sound) == len(chain):
        return launch
    return compose(chain, policy, board.host, frozenset(installed))[0]


def _may_fall_back(had: Assigned | None, policy: AppPolicy, host: Host) -> bool:
    """Unvetted code could read what the new launch saves in the volume."""
    if had is None:  # root may have kept the record of a launch that was taken away
        return not policy.is_strict_on(host)
    earlier = (launch for launch in (had.current, had.confirmed) if launch)
    return not policy.is_strict_on(host) or all(
        launch.vetted and policy.releases[launch.release].vetted for launch in earlier
    )


def _assign(
    changes: Changes,
    app: str,
    had: Assigned | None,
    launch: Launch,
    policy: AppPolicy,
    *,
    may_restore: bool,
) -> bool:
    """Return whether the board's launch record changes."""
    if had and not had.spent:
        if had.current.is_for(launch, policy):
            if launch.vetted and not had.current.vetted:
                changes.vetted.append(had.current.sequence)
            return False
        # With the very record that it has confirmed, a board need not start the app again.
        if (
            may_restore
            and had.restorable
            and had.confirmed
            and had.confirmed.is_for(launch, policy)
        ):
            changes.restored.append(app)
            return True
    changes.launched[app] = launch
    return True
