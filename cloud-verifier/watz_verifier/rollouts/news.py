"""Moves boards along on what they have reported and attested, and on their time running out.

Call these while holding the fleet's lock.
"""

import datetime
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import astuple, dataclass

import asyncpg

from watz_verifier.database import Connection, by_index
from watz_verifier.rollouts import board_steps
from watz_verifier.rollouts.assignments import reassign_where, renumber_boards, restart, wake
from watz_verifier.rollouts.board_steps import Clock, Course, Report
from watz_verifier.webhooks.events import Event, announce

AT_ONCE = 2000
_FIELDS = tuple(Course.__dataclass_fields__)
_COURSES = f"""
    SELECT device_id, rollout, sequence, app, connected, now() AS now,
           (SELECT launch_sequence FROM assignments a
            WHERE went_back AND (a.device_id, a.app) = (b.device_id, r.app)) AS assigned,
           (plan -> 'timeout')::integer AS timeout, (plan -> 'soak')::integer AS soak,
           {", ".join(f"b.{name}" for name in _FIELDS)}
    FROM rollout_boards b JOIN rollouts r ON r.id = rollout JOIN devices d ON d.id = device_id
"""
_SAVE = f"""
    UPDATE rollout_boards b SET ({", ".join(_FIELDS)}) = ({", ".join(f"n.{f}" for f in _FIELDS)})
    FROM unnest($1::text[], $2::bigint[], $3::text[], $4::text[], $5::timestamptz[], $6::boolean[],
                $7::boolean[], $8::boolean[], $9::boolean[], $10::text[], $11::numeric[],
                $12::text[], $13::text[]) AS n (device_id, rollout, {", ".join(_FIELDS)})
    WHERE (b.device_id, b.rollout) = (n.device_id, n.rollout)
"""
_NOTE_LAUNCHES = """
    UPDATE assignments a
    SET attested = a.attested OR n.attested,
        confirmed_sequence = CASE WHEN confirmed THEN sequence ELSE confirmed_sequence END,
        confirmed_oldest = CASE WHEN confirmed THEN oldest_sequence ELSE confirmed_oldest END
    FROM (SELECT board, sequence, bool_or(attested) AS attested, bool_or(NOT attested) AS confirmed
          FROM unnest($1::text[], $2::numeric[], $3::boolean[]) AS n (board, sequence, attested)
          GROUP BY 1, 2) AS n
    WHERE device_id = board AND launch_sequence = sequence AND (
        n.attested AND NOT a.attested OR confirmed AND confirmed_sequence IS DISTINCT FROM sequence)
"""


@dataclass
class _Followed:
    row: asyncpg.Record
    before: Course
    course: Course
    clock: Clock

    @classmethod
    def of(cls, row: asyncpg.Record) -> "_Followed":
        course = Course(*(row[name] for name in _FIELDS))
        spans = (datetime.timedelta(seconds=row[name]) for name in ("timeout", "soak"))
        return cls(row, course, course, Clock(row["now"], *spans))


async def take_news(db: Connection) -> bool:
    """Return whether there may be more."""
    async with by_index(db):
        news = await db.fetch(
            f"""WITH taken AS (
                    DELETE FROM board_news WHERE id = ANY(ARRAY(
                        SELECT id FROM board_news ORDER BY id LIMIT {AT_ONCE})) RETURNING *)
                SELECT * FROM taken ORDER BY id"""
        )
    if not news:
        return False
    if arrived := {item["device_id"] for item in news if item["arrived"]}:
        await reassign_where(db, "id = ANY($1)", arrived, have_arrived=True)
    if retargeted := {item["device_id"] for item in news if item["retargeted"]}:
        await renumber_boards(db, retargeted)
    by_board = defaultdict(list)
    for item in news:
        by_board[item["device_id"]].append(item)
    condition = "device_id = ANY($1) AND (b.standing <> 'updated' OR deadline >= now())"
    async with by_index(db):
        if launches := [launch for item in news for launch in _launches_in(item)]:
            await db.execute(_NOTE_LAUNCHES, *zip(*launches, strict=True))
        rows = await db.fetch(f"{_COURSES} WHERE {condition}", list(by_board))
    followed = [_Followed.of(row) for row in rows]
    for one in followed:
        for item in by_board[one.row["device_id"]]:
            one.course = _after(item, one)
    await _save(db, followed)
    for one in followed:
        if _has_lost_fallback(one, by_board[one.row["device_id"]]):
            await restart(db, one.row["device_id"], one.row["app"])
    return len(news) == AT_ONCE


async def catch_up(db: Connection) -> None:
    """Take all the news that there is now."""
    for _ in range(await db.fetchval("SELECT count(*) FROM board_news") // AT_ONCE + 1):
        await take_news(db)


async def time_out(db: Connection, listening_for: float) -> None:
    """Reports are lost while no gateway listens, so boards first get time to repeat them."""
    async with by_index(db):
        rows = await db.fetch(
            f"""{_COURSES} WHERE b.standing IN ('waiting', 'fetching', 'trial') AND deadline < now()
                AND least((plan -> 'timeout')::integer, 60) <= $1::float
                AND device_id NOT IN (SELECT device_id FROM board_news) LIMIT {AT_ONCE}""",
            listening_for,
        )
    followed = [_Followed.of(row) for row in rows]
    for one in followed:
        one.course = board_steps.on_deadline(one.course, connected=one.row["connected"])
    await _save(db, followed)


def _launches_in(item: asyncpg.Record) -> list[tuple[str, int, bool]]:
    """Those that are attested (true), or reported confirmed (false)."""
    if item["attested_sequence"]:
        return [(item["device_id"], item["attested_sequence"], True)]
    confirmed = (r for r in (item["apps"] or {}).values() if r["phase"] in ("running", "exited"))
    return [(item["device_id"], report["launch_sequence"], False) for report in confirmed]


def _after(item: asyncpg.Record, one: _Followed) -> Course:
    course, clock, sequence = one.course, one.clock, one.row["sequence"]
    if item["arrived"]:
        course = board_steps.on_arrival(course, clock)
    if item["attested_sequence"] == sequence:
        return board_steps.on_attestation(course, clock)
    if item["apps"] is None:
        return course
    said = item["apps"].get(one.row["app"])
    if said is None and item["desired_sequence"] >= sequence:
        return board_steps.on_report(course, Report("removed"), clock)
    if said is not None and said["launch_sequence"] == sequence:
        return board_steps.on_report(course, Report(*(said[f] for f in Report._fields)), clock)
    return course


def _has_lost_fallback(one: _Followed, items: Sequence[asyncpg.Record]) -> bool:
    """As when its signing key has left the list, or the board has new firmware or a new disk."""
    if not (one.before.went_back and one.row["assigned"] == one.row["sequence"]):
        return False
    reports = filter(None, ((item["apps"] or {}).get(one.row["app"]) for item in items))
    return ("failed", one.row["sequence"]) in ((r["phase"], r["launch_sequence"]) for r in reports)


async def _save(db: Connection, followed: Sequence[_Followed]) -> None:
    changed = [one for one in followed if one.course != one.before]
    if changed:
        rows = [(one.row["device_id"], one.row["rollout"], *astuple(one.course)) for one in changed]
        async with by_index(db):
            await db.execute(_SAVE, *zip(*rows, strict=True))
    # A board that has only come or gone changes the counts too.
    under_way = [one for one in followed if one.course.standing in ("waiting", "fetching")]
    if woken := {one.row["rollout"] for one in changed + under_way}:
        await wake(db, "id = ANY($1)", woken)
    for one in changed:
        board, rollout, app = one.row["device_id"], one.row["rollout"], one.row["app"]
        if one.course.standing == "failed" != one.before.standing:
            facts = {"rollout": rollout, "app": app, "device": board, "cause": one.course.cause}
            facts["exit_status"] = int(one.course.exit_status)
            await announce(db, Event.BOARD_FAILED, facts, once=f"{rollout} {board}")
