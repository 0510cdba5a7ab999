"""Writes what was decided for many boards, in a few statements."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from watz_verifier.database import Connection
from watz_verifier.rollouts.composing import AppPolicy, Launch
from watz_verifier.rollouts.settling import Changes

_BOARDS_APPS = "(device_id, app) IN (SELECT * FROM unnest($1::text[], $2::text[]))"
_REMOVE = f"DELETE FROM assignments WHERE {_BOARDS_APPS}"
_RESTORE = f"""
    UPDATE assignments SET launch_sequence = confirmed_sequence, oldest_sequence = confirmed_oldest,
                           attested = true WHERE {_BOARDS_APPS}"""
_LAUNCH = """
    INSERT INTO assignments AS a SELECT * FROM unnest($1::text[], $2::text[], $3::bigint[])
    ON CONFLICT (device_id, app) DO UPDATE
    SET launch_sequence = excluded.launch_sequence, attested = false, spent = false,
        oldest_sequence = coalesce(a.confirmed_sequence, 0),
        confirmed_oldest = CASE WHEN NOT a.spent THEN a.confirmed_oldest END"""
_CUT_OFF = f"""
    UPDATE assignments SET oldest_sequence = launch_sequence, confirmed_sequence = NULL,
                           confirmed_oldest = NULL WHERE {_BOARDS_APPS}"""
_SKIP = """
    UPDATE rollout_boards SET standing = 'skipped', deadline = NULL
    WHERE (device_id, rollout) IN (SELECT * FROM unnest($1::text[], $2::bigint[]))"""
# A failure stands until the board succeeds.
_FOLLOW = """
    INSERT INTO rollout_boards AS b (device_id, rollout, goal, replaces, sequence, wave, standing,
                                     deadline)
    SELECT board, rollout, goal, replaces,
           coalesce((SELECT launch_sequence FROM assignments a
                     WHERE (device_id, a.app) = (board, r.app)),
                    (SELECT desired_sequence FROM devices d WHERE d.id = board)),
           wave, 'waiting', now() + (plan -> 'timeout')::integer * interval '1 s'
    FROM unnest($1::text[], $2::bigint[], $3::text[], $4::boolean[])
         AS given (board, rollout, goal, replaces) JOIN rollouts r ON r.id = rollout
    ON CONFLICT (device_id, rollout) DO UPDATE
    SET (goal, replaces, sequence, deadline) =
        (excluded.goal, excluded.replaces, excluded.sequence, excluded.deadline),
        standing = CASE b.standing WHEN 'failed' THEN 'failed' ELSE 'waiting' END,
        attested = false, confirmed = false, crashed = false, went_back = false"""


async def next_sequence(db: Connection) -> int:
    """Never below the time, so that a restored backup soon passes the numbers that boards hold."""
    query = """SELECT setval('desired_sequence', greatest(
                   nextval('desired_sequence'), (extract(epoch FROM now()) * 1000)::bigint))"""
    return int(await db.fetchval(query))


class Issuer:
    def __init__(self, db: Connection) -> None:
        self.has_renumbered = False
        self.rollouts: set[int] = set()  # whose boards have changed
        self.barred: set[str] = set()
        self._db = db
        self._sequences: dict[Launch, int] = {}

    async def issue(self, app: str, launch: Launch, policy: AppPolicy) -> int:
        if launch not in self._sequences:
            self._sequences[launch] = await next_sequence(self._db)
            await self._db.execute(
                "INSERT INTO launches VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)",
                self._sequences[launch],
                *(app, launch.rollouts, launch.release, launch.arguments, launch.environment),
                *(launch.run, launch.vetted, dict(launch.secrets)),
                *(policy.releases[launch.release or b""].version, policy.minimum_version),
            )
        return self._sequences[launch]

    async def write(
        self, decided: Sequence[tuple[Changes, list[str]]], policies: Mapping[str, AppPolicy]
    ) -> None:
        rows: dict[str, list[tuple[object, ...]]] = defaultdict(list)
        renumbered, vetted = [], set[int]()
        for changes, boards in decided:
            each: list[tuple[str, tuple[object, ...]]] = []
            for app, launch in changes.launched.items():
                each.append((_LAUNCH, (app, await self.issue(app, launch, policies[app]))))
            each += [(_REMOVE, (app,)) for app in changes.removed]
            each += [(_RESTORE, (app,)) for app in changes.restored]
            each += [(_CUT_OFF, (app,)) for app in changes.cut_off]
            if each:
                renumbered += boards
            each += [(_SKIP, (rollout,)) for rollout in changes.skipped]
            each += [(_FOLLOW, following) for following in changes.followed]
            for statement, values in each:
                rows[statement] += [(board, *values) for board in boards]
            vetted.update(changes.vetted)
            self.barred.update(changes.barred)
            self.rollouts.update(changes.skipped, (f.rollout for f in changes.followed))

        if vetted:
            change = "UPDATE launches SET vetted = true WHERE sequence = ANY($1)"
            await self._db.execute(change, vetted)
        if renumbered:
            self.has_renumbered = True
            change = "UPDATE devices SET desired_sequence = $1 WHERE id = ANY($2)"
            await self._db.execute(change, await next_sequence(self._db), renumbered)
        for statement in (_REMOVE, _RESTORE, _LAUNCH, _CUT_OFF, _SKIP, _FOLLOW):
            if rows[statement]:
                await self._db.execute(statement, *zip(*rows[statement], strict=True))
