"""What the calls on rollouts take and give."""

import datetime
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from watz_verifier.inputs import Body, Digest, Line, Name, Reference
from watz_verifier.rollouts.plans import Amount, Plan

Action = Literal["run", "restart", "stop", "remove"]
State = Literal["running", "paused", "halted", "finished", "cancelled", "rolled_back", "superseded"]
Wait = Literal["boards", "soak", "approval", "window", "rate"]
Standing = Literal[
    "queued", "waiting", "fetching", "trial", "updated", "failed", "unreachable", "skipped"
]
Obstacle = Literal[
    "memory",
    "disk",
    "target",
    "apps",
    "secret",
    "unvetted",
    "absent",
    "stopped",
    "superseded",
    "withdrawn",
]
Text = Annotated[str, Field(max_length=32768)]
Version = Annotated[int, Field(ge=1, lt=2**31)]


class Request(Body):
    """With a release, it replaces what boards run. Without, it changes what each one runs."""

    app: Name
    to: Reference = Field(description="`all`, a group or a board.")
    labels: dict[Name, Line] = Field(
        default={}, max_length=32, description="Only the boards that have them all."
    )
    action: Action = "run"
    release: Digest | None = None
    arguments: list[Text] | None = Field(default=None, description="In place of those before.")
    environment: dict[Text, Text | None] = Field(
        default={}, description="On top of the variables before. Null removes one."
    )
    secrets: dict[Name, Version] = Field(
        default={}, max_length=16, description="The version of each that the boards receive."
    )
    plan: Plan = Plan()


class Resumption(Body):
    retry: bool = Field(default=True, description="Boards on which it failed try again.")
    max_failures: Amount | None = Field(default=None, description="A new threshold.")


class Approval(Body):
    force: bool = Field(default=False, description="End the wave now, whatever it waits for.")


class Counts(BaseModel):
    queued: int = Field(default=0, description="Online, and not yet offered it.")
    waiting: int = Field(default=0, description="Offered it, and yet to answer.")
    fetching: int = 0
    trial: int = Field(default=0, description="Started, but not yet both attested and confirmed.")
    updated: int = 0
    failed: int = 0
    unreachable: int = 0

    @property
    def under_way(self) -> int:
        return self.waiting + self.fetching + self.trial

    @property
    def done(self) -> int:
        return self.updated + self.failed

    @property
    def total(self) -> int:
        return self.queued + self.under_way + self.done + self.unreachable


class Wave(BaseModel):
    number: int = Field(description="From 1.")
    size: int = Field(description="How many boards it is planned to add.")
    counts: Counts = Field(description="Of the boards that it has taken in.")


class BoardName(BaseModel):
    id: str
    name: str | None


class Skipped(BaseModel):
    """Boards of the target that it leaves as they are."""

    cause: Obstacle
    detail: str
    boards: int
    examples: list[BoardName] = Field(default=[], description="The first 10.")


class Failures(BaseModel):
    cause: str = Field(examples=["trapped", "timed_out"])
    boards: int
    examples: list[BoardName] = Field(description="The first 10.")
    exit_status: int = Field(description="This, `detail` and `output` are the first example's.")
    detail: str
    output: str


class Progress(BaseModel):
    boards: int = Field(description="Those of the target that are not skipped.")
    counts: Counts
    waves: list[Wave]
    skipped: list[Skipped]


class Rollout(Progress):
    id: int
    app: str
    action: Action
    release: str | None
    wasm_hash: str | None
    version: int | None = Field(description="The release's number within the app.")
    arguments: list[str] | None
    variables: list[str] = Field(description="The names of those that it sets or removes.")
    secrets: dict[str, int]
    target_kind: Literal["all", "group", "device"]
    target: str
    labels: dict[str, str]
    plan: Plan
    state: State
    reason: str | None = Field(description="Why it is in this state.")
    wave: int = Field(description="The one under way, from 1.")
    waiting_for: Wait | None
    soak_until: datetime.datetime | None
    created_by: str
    created_at: datetime.datetime


class RolloutDetail(Rollout):
    failures: list[Failures] = Field(description="By cause, the commonest first.")


class BoardProgress(BoardName):
    standing: Standing
    wave: int | None
    cause: str | None = Field(description="Why it failed, or is skipped.")
    exit_status: int
    detail: str
    output: str


class DesiredLaunch(BaseModel):
    app: str
    release: str
    version: int
    launch_sequence: int
    run: bool
    secrets: dict[str, int] = Field(description="The versions that rollouts have chosen.")
    rollout: int = Field(description="The latest that has a part in it.")
