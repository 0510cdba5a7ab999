"""The decisions about rollouts, with no server: by table, and through seeded random histories."""

import datetime
import random
from collections import Counter
from dataclasses import replace

import pytest

from watz_sdk.codes import Code
from watz_verifier.rollouts import board_steps, steps
from watz_verifier.rollouts.board_steps import Clock, Course, Report
from watz_verifier.rollouts.composing import AppPolicy, Host, Offer, ReleaseFacts, compose
from watz_verifier.rollouts.models import Counts
from watz_verifier.rollouts.plans import Plan, Window, at_most
from watz_verifier.rollouts.steps import Facts, Status, Step

MONDAY = datetime.datetime(2027, 3, 22, tzinfo=datetime.UTC)
MINUTE = datetime.timedelta(minutes=1)


class World:
    """Boards behind a network that drops, doubles and reorders, and an operator who meddles."""

    def __init__(self, seed):
        self.random = pick = random.Random(seed)
        self.plan = Plan(
            waves=pick.choice([[], ["1"], ["1", "50%"], ["10%", "20%", "7"], ["30"]]),
            soak=pick.choice([0, 120]),
            rate=pick.choice([None, None, 1, 4]),
            approval=pick.random() < 0.3,
            window=pick.choice([None, None, Window(start="00:20", end="00:10")]),
            max_failures=pick.choice(["0", "0", "2", "30%"]),
            max_unreachable=pick.choice(["0", "10%", "3"]),
            on_failure=pick.choice(["halt", "rollback"]),
            timeout=600,
        )
        self.boards = range(pick.randint(1, 12))
        self.bad = set(pick.sample(self.boards, pick.choice([0, 0, 1, len(self.boards)])))
        self.online, self.now, self.status = set(self.boards), MONDAY, Status()
        self.courses, self.scripts, self.in_transit = {}, {}, []
        self.attested, self.confirmed, self.admitted_at = set(), set(), []
        self.offers, self.soaked_from = Counter(), None

    @property
    def clock(self):
        spans = (datetime.timedelta(seconds=s) for s in (self.plan.timeout, self.plan.soak))
        return Clock(self.now, *spans)

    def standing(self, board):
        standing = self.courses[board].standing if board in self.courses else "queued"
        is_away = board not in self.online and standing in ("queued", "waiting", "fetching")
        return "unreachable" if is_away else standing

    def counts(self):
        return Counts(**Counter(map(self.standing, self.boards)))

    def offer(self, board):
        self.offers[board] += 1
        self.attested.discard(board), self.confirmed.discard(board)
        self.courses[board] = Course("waiting", "run", self.now + self.clock.timeout)
        last = "rolled_back" if board in self.bad else "running"
        self.scripts[board] = ["fetching", "trial", "attests", last]

    def work(self, board):
        """The board takes its next step, or repeats its last report."""
        if board not in self.online or board not in self.courses:
            return
        script = self.scripts[board]
        phase = script.pop(0) if len(script) > 1 else script[0]
        if phase == "attests":
            self.attested.add(board)
            self.courses[board] = board_steps.on_attestation(self.courses[board], self.clock)
            return
        if phase == "running":
            self.confirmed.add(board)
        report = Report(phase, Code.TRAPPED if phase == "rolled_back" else 0)
        self.in_transit.append((board, self.offers[board], report))

    def deliver(self, board, offer, report):
        if board in self.courses and offer == self.offers[board]:
            self.courses[board] = board_steps.on_report(self.courses[board], report, self.clock)

    def arrive(self, board):
        self.online.add(board)
        if board in self.courses:
            self.courses[board] = board_steps.on_arrival(self.courses[board], self.clock)

    def carry_out(self, step):
        for board, course in list(self.courses.items()):
            if course.standing in steps.taken_back(self.status, step):
                del self.courses[board]
        if self.status.state == "rolled_back" != step.status.state:
            self.courses.clear()
        self.status = step.status

    def step(self):
        for board, course in self.courses.items():
            if course.deadline and course.deadline < self.now:
                connected = board in self.online
                self.courses[board] = board_steps.on_deadline(course, connected=connected)
        before, counts = self.status, self.counts()
        step = steps.advance(before, self.plan, Facts(counts), self.now)
        self.check(before, step, counts)
        self.carry_out(step)
        queued = [board for board in self.boards if self.standing(board) == "queued"]
        assert step.admit <= len(queued)
        self.admitted_at += [self.now] * step.admit
        for board in queued if step.status.is_open else queued[: step.admit]:
            self.offer(board)

    def check(self, before, step, counts):
        plan, after, engaged = self.plan, step.status, counts.done + counts.under_way
        for board, course in self.courses.items():
            assert course.standing != "updated" or board in self.attested & self.confirmed
        if step.admit or after.is_open:
            assert after.state in ("running", "finished")
            assert not plan.window or plan.window.is_open(self.now)
        if step.admit:
            assert engaged + step.admit <= plan.reach(after.wave, counts.total)
        if plan.rate:
            recent = sum(self.now - MINUTE < moment for moment in self.admitted_at)
            assert recent + step.admit <= plan.rate + 1 and not after.is_open
        is_over = counts.failed > at_most(plan.max_failures, engaged)
        if before.state in ("running", "paused") and not before.has_finished:
            assert (after.state in ("halted", "rolled_back")) == is_over
        elif before.state != "finished":
            assert after.state == before.state
        has_passed = (after.wave, after.has_finished) != (before.wave, before.has_finished)
        if not before.soak_until and (after.soak_until or has_passed):
            self.soaked_from = self.now
            spared = at_most(plan.max_unreachable, counts.total)
            assert counts.updated and not counts.under_way
            assert counts.done >= min(plan.reach(before.wave, counts.total), counts.total - spared)
        if has_passed:
            assert self.now >= self.soaked_from + self.clock.soak
            assert not plan.approval or after.has_finished

    def command(self, name):
        status = self.status
        if name == "resume":
            failed = [b for b, course in self.courses.items() if course.standing == "failed"]
            self.carry_out(Step(steps.resume(status, retries=bool(failed))))
            for board in failed * (status.state != "rolled_back"):
                self.offer(board)
        elif name == "approve":
            approved = steps.approve(status, self.plan, self.counts(), force=False)
            self.carry_out(Step(approved or status))
        else:
            self.carry_out(Step(getattr(steps, name)(status)))
            assert self.status.state not in ("running", "finished") and not self.status.is_open
            assert not {"waiting", "fetching"} & {c.standing for c in self.courses.values()}

    def misbehave(self):
        pick, board = self.random, self.random.choice(self.boards)
        match pick.choices(range(7), [30, 25, 20, 10, 4, 6, 3])[0]:
            case 0:
                self.work(board)
            case 1 if self.in_transit:
                message = self.in_transit.pop(pick.randrange(len(self.in_transit)))
                self.in_transit += [message] * (pick.random() < 0.2)
                if pick.random() < 0.8:
                    self.deliver(*message)
            case 2:
                self.step()
            case 3:
                self.now += datetime.timedelta(seconds=pick.choice([1, 20, 200]))
            case 4:
                self.online.discard(board)
            case 5:
                self.arrive(board)
            case 6:
                self.command(
                    pick.choice(["pause", "cancel", "roll_back", *["resume", "approve"] * 3])
                )

    def behave(self):
        for board in self.boards:
            self.arrive(board)
            self.work(board)
        while self.in_transit:
            self.deliver(*self.in_transit.pop(0))
        self.step()
        self.command("approve")
        self.now += MINUTE


def test_any_history_keeps_the_rules_and_then_comes_to_its_outcome():
    outcomes = Counter()
    for seed in range(250):
        world = World(seed)
        try:
            for _ in range(250):
                world.misbehave()
            for _ in range(6):  # so that no time-out of the bad days is still to come
                world.behave()
            world.command("resume")
            for _ in range(70):
                world.behave()
            state, counts = world.status.state, world.counts()
            if not world.bad:
                assert (state, counts.updated) == ("finished", len(world.boards))
            elif world.plan.max_failures == "0" and not world.status.has_finished:
                assert state == {"halt": "halted", "rollback": "rolled_back"}[world.plan.on_failure]
        except AssertionError as error:
            raise AssertionError(f"With the seed {seed}") from error
        outcomes[state] += 1
    assert min(outcomes[state] for state in ("finished", "halted", "rolled_back")) > 10


@pytest.mark.parametrize(
    ("events", "standing", "cause"),
    [
        ("fetching trial attests running", "updated", None),
        ("running attests", "updated", None),
        ("attests exited trial fetching", "updated", None),
        ("running", "trial", None),
        ("attests trial", "trial", None),
        ("running deadline", "failed", "not_attested"),
        ("deadline", "unreachable", None),
        ("fetching deadline", "failed", "timed_out"),
        ("fetching:disk_full deadline", "failed", "disk_full"),
        ("fetching away", "unreachable", None),
        ("trial away", "failed", "timed_out"),
        ("trial fetching:unreachable deadline", "unreachable", None),
        ("trial attests deadline running", "updated", None),
        ("trial rolled_back:trapped trial", "failed", "trapped"),
        ("failed:trapped attests running", "updated", None),
        ("attests running failed:unhealthy running", "failed", "unhealthy"),
        ("attests running later failed:trapped", "updated", None),
    ],
)
def test_board_ends_where_its_events_lead(events, standing, cause):
    clock = Clock(MONDAY, MINUTE, MINUTE)
    course = Course("waiting", "run", MONDAY + MINUTE)
    for event in events.split():
        phase, _, code = event.partition(":")
        if event == "attests":
            course = board_steps.on_attestation(course, clock)
        elif event in ("deadline", "away"):
            course = board_steps.on_deadline(course, connected=event == "deadline")
        elif event == "later":
            clock = clock._replace(now=MONDAY + 3 * MINUTE)
        else:
            course = board_steps.on_report(course, Report(phase, Code[code.upper() or "OK"]), clock)
    assert (course.standing, course.cause) == (standing, cause)


@pytest.mark.parametrize(
    ("moment", "is_open"),
    [
        ("2027-03-26T20:59", False),
        ("2027-03-26T21:00", True),  # Friday, 22:00 in winter time
        ("2027-03-27T02:59", True),
        ("2027-03-27T03:00", False),
        ("2027-03-27T22:00", False),
        ("2027-03-26T02:00", False),  # Thursday's night
        ("2027-04-02T20:00", True),  # 22:00 in summer time
    ],
)
def test_window_follows_local_time_past_midnight(moment, is_open):
    window = Window(days=["fri"], start="22:00", end="04:00", zone="Europe/Zurich")
    assert window.is_open(datetime.datetime.fromisoformat(f"{moment}Z")) == is_open


def test_rollout_that_lost_its_boards_never_opens_to_them():
    facts = Facts(Counts(updated=1), superseded=99)
    status = steps.advance(Status(), Plan(waves=["1"]), facts, MONDAY).status
    assert (status.state, status.is_open) == ("superseded", False)


def test_wave_stops_taking_boards_when_it_keeps_losing_them():
    def admitted(lost):
        facts = Facts(Counts(queued=50, unreachable=lost), lost=lost)
        return steps.advance(Status(), Plan(waves=["1"]), facts, MONDAY).admit

    assert [admitted(lost) for lost in range(5)] == [1, 1, 1, 0, 0]


def test_no_chain_of_changes_gives_a_protected_board_a_developers_settings():
    old, new, theirs = (bytes([number]) * 32 for number in range(3))
    releases = {r: ReleaseFacts(1, r != theirs, False, 0, {}) for r in (old, new, theirs)}
    policy = AppPolicy(False, 0, releases, frozenset((r, (), frozenset()) for r in (old, new)))
    blank = Offer(0, "app", "run", None, None, (), {}, {}, False, {}, "running", True)
    pick, ran = random.Random(0), 0
    for _ in range(2000):
        chain = []
        for number in range(1, pick.randint(2, 7)):
            by = pick.choice(["operator", "developer"])
            what = pick.choice(
                [
                    {"release": pick.choice([*releases]), "arguments": pick.choice([(), (by,)])},
                    {"arguments": (by,)},
                    {"environment": (f"BY={by}",)},
                    {"action": pick.choice(["stop", "restart", "remove"])},
                ]
            )
            chain.append(replace(blank, id=number, by_operator=by == "operator", **what))
        launch, _ = compose(chain, policy, Host(True, "", 0, 0), frozenset())
        assert launch.release != theirs
        assert "developer" not in str((launch.arguments, launch.environment))
        parts = [offer for offer in chain if offer.id in launch.rollouts]
        assert all(offer.by_operator for offer in parts if offer.action in ("stop", "remove"))
        ran += "operator" in str((launch.arguments, launch.environment))
    assert ran > 100
