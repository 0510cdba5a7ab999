"""One board's way through one rollout. No I/O.

Reports come twice, late or never, so none takes a board back to an earlier phase. A board is
updated only when it has both attested the launch and reported it confirmed.
"""

import datetime
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from watz_sdk.codes import Code
from watz_verifier.rollouts.models import Standing

Goal = Literal["run", "stop", "remove"]
_NOT_STARTED = ("waiting", "unreachable")


class Report(NamedTuple):
    """What a board says of the launch in question."""

    phase: str
    code: int = 0
    exit_status: int = 0
    detail: str = ""
    output: str = ""


@dataclass(frozen=True)
class Course:
    standing: Standing
    goal: Goal
    # Until it is done, when its time is up. Once it is updated, until when a crash counts.
    deadline: datetime.datetime | None
    attested: bool = False
    confirmed: bool = False
    crashed: bool = False  # after it was updated
    went_back: bool = False
    cause: str | None = None
    exit_status: int = 0
    detail: str = ""
    output: str = ""


class Clock(NamedTuple):
    now: datetime.datetime
    timeout: datetime.timedelta
    soak: datetime.timedelta


def on_attestation(course: Course, clock: Clock) -> Course:
    if course.goal != "run" or _is_closed(course):
        return course
    return _started(replace(course, attested=True), "trial", clock)


def on_report(course: Course, report: Report, clock: Clock) -> Course:
    if _is_closed(course):
        return course
    if course.goal != "run":
        is_done = report.phase == ("stopped" if course.goal == "stop" else "removed")
        return _updated(course, None) if is_done else course
    # The board could not reach the verifier to attest. It tries again by itself.
    if report.code == Code.UNREACHABLE and report.phase != "rolled_back" and not course.attested:
        is_failed = course.standing == "failed"
        return course if is_failed else replace(course, standing="unreachable", deadline=None)
    match report.phase:
        case "fetching" if course.standing in (*_NOT_STARTED, "fetching"):
            return _started(_noting(course, report if report.code else None), "fetching", clock)
        case "trial":
            return _started(course, "trial", clock)
        case "running" | "exited":
            return _started(replace(course, confirmed=True), "trial", clock)
        case "failed" | "rolled_back":
            return _failed(course, report, clock)
    return course


def on_arrival(course: Course, clock: Clock) -> Course:
    """Time without signal does not count against a board that has not started the launch."""
    if course.standing not in (*_NOT_STARTED, "fetching"):
        return course
    standing = "waiting" if course.standing == "unreachable" else course.standing
    return replace(course, standing=standing, deadline=clock.now + clock.timeout)


def on_deadline(course: Course, *, connected: bool) -> Course:
    if course.standing == "waiting" or (course.standing == "fetching" and not connected):
        return replace(course, standing="unreachable", deadline=None)
    if course.standing == "fetching":
        return replace(course, standing="failed", deadline=None, cause=course.cause or "timed_out")
    if course.standing == "trial":
        cause = "not_attested" if course.confirmed else "timed_out"
        return replace(course, standing="failed", deadline=None, cause=cause)
    return course


def _is_closed(course: Course) -> bool:
    return course.standing in ("queued", "skipped") or course.crashed or course.went_back


def _started(course: Course, standing: Standing, clock: Clock) -> Course:
    if course.standing == "updated":
        return course
    if course.attested and course.confirmed:
        return _updated(course, clock.now + clock.soak + clock.timeout)
    if course.standing == "failed":
        return course
    deadline = clock.now + clock.timeout if course.standing in _NOT_STARTED else course.deadline
    return replace(course, standing=standing, deadline=deadline)


def _updated(course: Course, watched_until: datetime.datetime | None) -> Course:
    return replace(_noting(course, None), standing="updated", deadline=watched_until)


def _failed(course: Course, report: Report, clock: Clock) -> Course:
    was_updated, went_back = course.standing == "updated", report.phase == "rolled_back"
    if was_updated and not (course.deadline and clock.now <= course.deadline):
        return course
    return replace(
        _noting(course, report),
        standing="failed",
        deadline=None,
        crashed=was_updated,
        went_back=went_back,
    )


def _noting(course: Course, report: Report | None) -> Course:
    if report is None:
        return replace(course, cause=None, exit_status=0, detail="", output="")
    if report.code:
        cause = Code(report.code).slug if report.code in list(Code) else "unknown"
    else:
        cause = "exit_status" if report.exit_status else "unknown"
    return replace(
        course,
        cause=cause,
        exit_status=report.exit_status,
        detail=report.detail,
        output=report.output,
    )
