"""Where every board of a rollout's target stands.

The database sorts boards into kinds, by all that can matter, and each kind is judged once.
"""

import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import asyncpg

from watz_sdk.formats.desired_state import MOST_APPS
from watz_verifier.database import Connection, by_index
from watz_verifier.rollouts import composing
from watz_verifier.rollouts.composing import AppPolicy, Host, Misfit, Offer, compose
from watz_verifier.rollouts.models import BoardName, Counts, Progress, Skipped, Standing, Wave
from watz_verifier.rollouts.offers import load_offers, load_policies
from watz_verifier.rollouts.settling import watched_in
from watz_verifier.rollouts.steps import Facts
from watz_verifier.rollouts.store import Stored
from watz_verifier.rollouts.targets import PROTECTED

MOST_NAMED = 10
_CROWDED = Misfit("apps", f"The board is at the limit of {MOST_APPS} apps.")
_KIND = """standing, wave, replaces, connected, rollouts, crowded,
           protected, target, secure_memory, free_disk"""
# Each look-up is by its key, as the planner knows nothing yet of a new rollout's rows.
_BOARDS = f"""
    SELECT id, name, b.*, connected, l.rollouts, {PROTECTED} AS protected, target, secure_memory,
           least(free_disk, $5) AS free_disk,
           $6 AND l.rollouts IS NULL AND
               (SELECT count(*) FROM assignments WHERE device_id = id) >= {MOST_APPS} AS crowded
    FROM devices
    LEFT JOIN LATERAL (
        SELECT standing, wave, replaces, cause, exit_status, detail, output FROM rollout_boards
        WHERE (device_id, rollout) = (id, $3) OFFSET 0) AS b ON true
    LEFT JOIN LATERAL (
        SELECT (SELECT rollouts FROM launches WHERE sequence = launch_sequence) FROM assignments
        WHERE (device_id, app) = (id, $4) OFFSET 0) AS l ON true
    WHERE devices.standing = 'endorsed' AND {{target}} AND ($2::jsonb IS NULL OR labels @> $2)
"""


class Kind(NamedTuple):
    boards: int
    standing: Standing
    wave: int | None
    misfit: Misfit | None
    replaces: bool


@dataclass(frozen=True)
class Census:
    rollout: Stored
    kinds: Mapping[str, Kind]
    is_barred: bool
    seconds: float  # that it took
    _query: str
    _values: tuple[object, ...]

    @property
    def counts(self) -> Counts:
        return _counted(self.kinds.values())

    @property
    def facts(self) -> Facts:
        kinds = self.kinds.values()
        superseded = sum(k.boards for k in kinds if k.misfit == composing.SUPERSEDED)
        lost = sum(k.boards for k in kinds if k.wave and k.standing == "unreachable")
        can_go_back = any(kind.replaces for kind in kinds)
        return Facts(self.counts, superseded, can_go_back, lost, self.is_barred)

    def keys(self, standing: Standing | None) -> list[str]:
        return [key for key, kind in self.kinds.items() if standing in (None, kind.standing)]

    async def boards(
        self, db: Connection, keys: list[str], limit: int, after: str = ""
    ) -> list[asyncpg.Record]:
        """Boards of these kinds, in the order of their ids."""
        if not keys:
            return []
        async with by_index(db):
            return await db.fetch(
                f"""SELECT *, ROW({_KIND})::text AS key FROM ({self._query}) AS boards
                    WHERE id > $8 AND ROW({_KIND})::text = ANY($7) ORDER BY id LIMIT $9""",
                *(*self._values, keys, after, limit),
            )

    async def progress(self, db: Connection) -> Progress:
        counts, plan = self.counts, self.rollout.plan
        waves = [
            Wave(
                number=number,
                size=plan.reach(number, counts.total) - plan.reach(number - 1, counts.total),
                counts=_counted(k for k in self.kinds.values() if k.wave == number),
            )
            for number in range(1, plan.last_wave + 1)
        ]
        by_misfit: dict[Misfit, list[str]] = defaultdict(list)
        for key, kind in self.kinds.items():
            if kind.misfit:
                by_misfit[kind.misfit].append(key)
        skipped = []
        for (cause, detail), keys in sorted(by_misfit.items()):
            named = await self.boards(db, keys, MOST_NAMED)
            examples = [BoardName(id=row["id"], name=row["name"]) for row in named]
            boards = sum(self.kinds[key].boards for key in keys)
            skipped.append(Skipped(cause=cause, detail=detail, boards=boards, examples=examples))
        return Progress(boards=counts.total, counts=counts, waves=waves, skipped=skipped)


async def take_census(db: Connection, rollout: Stored) -> Census:
    """Call it in a transaction."""
    started = time.monotonic()
    policy = (await load_policies(db, [rollout.app]))[rollout.app]
    many_apps = await db.fetchval(f"SELECT count(DISTINCT app) > {MOST_APPS} FROM approvals")
    condition, name = rollout.target.condition()
    query = _BOARDS.format(target=condition)
    values = name, rollout.labels or None, rollout.id, rollout.app, policy.largest_bundle, many_apps
    async with by_index(db):
        rows = await db.fetch(
            f"""SELECT ROW({_KIND})::text AS key, count(*) AS boards, {_KIND}
                FROM ({query}) AS boards GROUP BY {_KIND}""",
            *values,
        )
    named = {rollout.id, *(number for row in rows for number in row["rollouts"] or ())}
    offers = {offer.id: offer for _, offer in await load_offers(db, "id = ANY($1)", named)}
    kinds = {row["key"]: _judge(row, rollout, offers, policy) for row in rows}
    is_barred = bool(rollout.release and policy.bars(rollout.release))
    return Census(rollout, kinds, is_barred, time.monotonic() - started, query, values)


def _judge(
    row: asyncpg.Record, rollout: Stored, offers: Mapping[int, Offer], policy: AppPolicy
) -> Kind:
    standing, wave, misfit = row["standing"], row["wave"], None
    if standing in (None, "skipped"):
        present = row["rollouts"] or ()
        misfit = _why_not(row, offers[rollout.id], [offers[n] for n in present], policy)
        if rollout.id in present and not misfit:
            standing, wave = "waiting", rollout.status.wave
        elif rollout.status.state == "rolled_back" and standing:
            misfit = composing.WITHDRAWN
        elif rollout.status.is_open or standing:
            misfit = misfit or composing.SUPERSEDED
        standing = "skipped" if misfit else standing or "queued"
    if standing in ("queued", "waiting", "fetching") and not row["connected"]:
        standing = "unreachable"
    return Kind(row["boards"], standing, wave, misfit, bool(row["replaces"]))


def _why_not(
    row: asyncpg.Record, offer: Offer, present: list[Offer], policy: AppPolicy
) -> Misfit | None:
    host = Host(*(row[name] for name in Host._fields))
    chain = sorted({o.id: o for o in (*present, offer)}.values(), key=lambda o: o.id)
    launch, left_out = compose(chain, policy, host, frozenset(o.id for o in present))
    if offer.id in watched_in(launch, chain, policy):
        return _CROWDED if row["crowded"] else None
    if any(other.release and other.id > offer.id for other in present) and (
        offer.release or offer.id not in launch.rollouts
    ):
        return composing.SUPERSEDED
    if offer.id in launch.rollouts:
        is_barred = launch.release and policy.bars(launch.release)
        return composing.WITHDRAWN if is_barred else composing.STOPPED
    return left_out.get(offer.id, composing.SUPERSEDED)


def _counted(kinds: Iterable[Kind]) -> Counts:
    counts = Counter[str]()
    for kind in kinds:
        if kind.standing != "skipped":
            counts[kind.standing] += kind.boards
    return Counts(**counts)
