"""Brings boards in line with the rollouts. Call these while holding the fleet's lock.

The result is stored, because a board's sequence numbers must grow even when an older rollout
comes to win, as after a move to another group.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import asyncpg

from watz_verifier.database import Connection, by_index
from watz_verifier.rollouts.composing import AppPolicy, Host, Offer
from watz_verifier.rollouts.issuing import Issuer, next_sequence
from watz_verifier.rollouts.offers import load_offers, load_policies
from watz_verifier.rollouts.settling import Assigned, Board, Changes, Issued, Part, settle
from watz_verifier.rollouts.targets import PROTECTED, Target

CHANGES_CHANNEL = "watz_desired"
_AT_ONCE = 5000

_BOARDS = f"""
    SELECT id, labels, free_disk, group_name, standing = 'endorsed', connected, {PROTECTED},
           target, secure_memory,
           ARRAY(SELECT (app, launch_sequence, spent, confirmed_sequence,
                         confirmed_oldest IS NOT NULL) FROM assignments WHERE device_id = id),
           ARRAY(SELECT (rollout, b.standing, went_back) FROM rollout_boards b WHERE device_id = id)
    FROM devices WHERE standing <> 'pending' AND {{condition}}
"""


class _Kind(NamedTuple):
    """Boards of one kind have one decision, so a million of them cost a few."""

    offers: tuple[int, ...]
    reachable: bool
    host: Host
    apps: tuple[Any, ...] = ()
    parts: tuple[Any, ...] = ()


async def reassign(db: Connection, target: Target) -> set[str]:
    return await reassign_where(db, *target.condition())


async def reassign_app(db: Connection, app: str) -> None:
    """For a change to what an app may run."""
    query = "SELECT DISTINCT target_kind, target FROM rollouts WHERE app = $1"
    targets = [Target(*row) for row in await db.fetch(query, app)]
    if Target("all", "") in targets:
        await reassign_where(db, "true")
    elif targets:
        names = ([t.name for t in targets if t.kind == kind] for kind in ("group", "device"))
        await reassign_where(db, "(group_name = ANY($1) OR id = ANY($2))", *names)


async def reassign_where(
    db: Connection, condition: str, *values: object, have_arrived: bool = False
) -> set[str]:
    """Return the apps that have gone back to a retired or withdrawn release, and so end."""
    decider, issuer = _Decider(db), Issuer(db)
    async with by_index(db):
        boards = await db.cursor(_BOARDS.format(condition=condition), *values)
        while rows := await boards.fetch(_AT_ONCE):
            decided = await decider.decide(rows, have_arrived=have_arrived)
            await issuer.write(decided, decider.policies)
    await _conclude(db, decider, issuer)
    return issuer.barred


async def assign_new(db: Connection, listing: str) -> None:
    """For a query of the `id` and `group_name` of boards that have just been added.

    Only their group tells them apart, so they are written without being read.
    """
    if not await db.fetchval("SELECT true FROM rollouts LIMIT 1"):
        return
    decider, issuer = _Decider(db), Issuer(db)
    groups = await db.fetch(
        f"""SELECT group_name, {PROTECTED}
            FROM (SELECT DISTINCT group_name FROM ({listing}) AS boards) AS groups"""
    )
    await decider.load([group for group, _ in groups], [])
    given = []
    for group, protected in groups:
        kind = _Kind(decider.offers_for(group, "", None), False, Host(protected, "", 0, 0))
        for app, launch in decider.changes_for(kind).launched.items():
            sequence = await issuer.issue(app, launch, decider.policies[app])
            given.append((group or "", app, sequence))
    if given:
        await db.execute(
            f"""INSERT INTO assignments SELECT id, app, sequence FROM ({listing}) AS boards
                JOIN unnest($1::text[], $2::text[], $3::bigint[]) AS given (name, app, sequence)
                  ON name = coalesce(group_name, '')""",
            *zip(*given, strict=True),
        )
    await _conclude(db, decider, issuer)


async def renumber(db: Connection, release: bytes | None = None) -> int:
    """Have boards take their desired state afresh: those with this release, or all."""
    sequence = await next_sequence(db)
    await db.execute(
        """UPDATE devices SET desired_sequence = $1
           WHERE standing = 'endorsed' AND attested_at IS NOT NULL AND ($2::bytea IS NULL OR id IN (
               SELECT device_id FROM assignments JOIN launches ON sequence = launch_sequence
               WHERE release = $2))""",
        *(sequence, release),
    )
    await db.execute(f"NOTIFY {CHANGES_CHANNEL}")
    return sequence


async def renumber_boards(db: Connection, boards: set[str]) -> None:
    change = "UPDATE devices SET desired_sequence = $1 WHERE id = ANY($2)"
    await db.execute(change, await next_sequence(db), boards)
    await db.execute(f"NOTIFY {CHANGES_CHANNEL}")


async def relaunch(db: Connection, older_than: int) -> None:
    """Restart the apps that run from an older launch record."""
    await relaunch_where(
        db,
        """launch_sequence < $1 AND (SELECT reported_apps -> app ->> 'phase' FROM devices
                                     WHERE id = device_id) IN ('running', 'trial')""",
        older_than,
    )


async def restart(db: Connection, device_id: str, app: str) -> int | None:
    """Give one app on one board a new launch record. Return its sequence, if it had one."""
    condition = "device_id = $1 AND app = $2"
    await relaunch_where(db, condition, device_id, app)
    query = f"SELECT launch_sequence FROM assignments WHERE {condition}"
    sequence: int | None = await db.fetchval(query, device_id, app)
    return sequence


async def relaunch_where(db: Connection, condition: str, *values: object) -> None:
    boards = await db.fetchval(
        f"""WITH spent AS (
                UPDATE assignments SET spent = true WHERE {condition} RETURNING device_id)
            SELECT array_agg(device_id) FROM spent""",
        *values,
    )
    if boards:
        await reassign_where(db, "id = ANY($1)", boards)


async def wake(db: Connection, condition: str, *values: object) -> None:
    """Have these rollouts count their boards and take a step, as soon as they have rested."""
    await db.execute(
        f"""UPDATE rollouts SET step_at = least(step_at, rested_at)
            WHERE {condition}""",
        *values,
    )


async def _conclude(db: Connection, decider: "_Decider", issuer: Issuer) -> None:
    if issuer.has_renumbered:
        await db.execute(f"NOTIFY {CHANGES_CHANNEL}")
    # Any of them may have gained or lost a board. Those that have no next step do not mind.
    await wake(
        db,
        """id = ANY($1)
           OR id = ANY($2) AND (step_at IS NOT NULL OR state = 'superseded' AND is_open)""",
        *(issuer.rollouts, decider.concerned),
    )


class _Decider:
    def __init__(self, db: Connection) -> None:
        self.policies: dict[str, AppPolicy] = {}
        self.concerned: set[int] = set()
        self._db = db
        self._offers: dict[int, Offer] = {}
        self._by_target: dict[Target, list[Offer]] = {}
        self._issued: dict[int, Issued] = {}
        self._largest_bundle = 0

    async def decide(
        self, rows: Sequence[asyncpg.Record], *, have_arrived: bool
    ) -> list[tuple[Changes, list[str]]]:
        await self.load({row["group_name"] for row in rows}, [row["id"] for row in rows])
        kinds: dict[_Kind, list[str]] = defaultdict(list)
        for board, labels, disk, group, endorsed, connected, *host, apps, parts in rows:
            offers = self.offers_for(group, board, labels) if endorsed else ()
            host.append(min(disk, self._largest_bundle))
            kind = _Kind(offers, connected or have_arrived, Host(*host), tuple(apps), tuple(parts))
            kinds[kind].append(board)
        named = {n for kind in kinds for app in kind.apps for n in (app[1], app[3]) if n}
        if lacking := named - self._issued.keys():
            query = f"SELECT {', '.join(Issued._fields)} FROM launches WHERE sequence = ANY($1)"
            for sequence, rollouts, *rest in await self._db.fetch(query, lacking):
                self._issued[sequence] = Issued(sequence, tuple(rollouts), *rest)
        return [(self.changes_for(kind), boards) for kind, boards in kinds.items()]

    async def load(self, groups: Any, boards: list[str]) -> None:
        loaded = await load_offers(
            self._db,
            """target_kind = 'all' OR target_kind = 'group' AND target = ANY($1)
               OR target_kind = 'device' AND target = ANY($2)""",
            *(groups, boards),
        )
        self._by_target = defaultdict(list)
        for target, offer in loaded:
            self._by_target[target].append(offer)
            self._offers[offer.id] = offer
        if lacking := {offer.app for _, offer in loaded} - self.policies.keys():
            self.policies |= await load_policies(self._db, lacking)
            self._largest_bundle = max(policy.largest_bundle for policy in self.policies.values())

    def offers_for(
        self, group: str | None, board: str, labels: dict[str, str] | None
    ) -> tuple[int, ...]:
        targets: Any = ("all", ""), ("group", group), ("device", board)
        return tuple(
            offer.id
            for target in targets
            for offer in self._by_target.get(target, ())
            if not offer.labels or (labels and offer.labels.items() <= labels.items())
        )

    def changes_for(self, kind: _Kind) -> Changes:
        apps = {
            app: Assigned(self._issued[current], spent, self._issued.get(confirmed), restorable)
            for app, current, spent, confirmed, restorable in kind.apps
        }
        parts = {rollout: Part(*part) for rollout, *part in kind.parts}
        self.concerned.update(kind.offers, parts)
        offers = [self._offers[number] for number in sorted(kind.offers)]
        return settle(Board(kind.host, kind.reachable, apps, parts), offers, self.policies)
