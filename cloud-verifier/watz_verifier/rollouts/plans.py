"""How a rollout proceeds: its waves, its pace, and the failures that it bears. No I/O."""

import datetime
import zoneinfo
from typing import Annotated, Literal, Self, get_args

from pydantic import AfterValidator, Field, model_validator

from watz_sdk.errors import WatzError
from watz_verifier.inputs import Body

Day = Literal["mon", "tue", "wed", "thu", "fri", "sat", "sun"]
DAYS: tuple[Day, ...] = get_args(Day)
_MONTH = 30 * 86400


def _amount(text: str) -> str:
    if text.endswith("%") and int(text[:-1]) > 100:
        raise WatzError(f"{text} is more than all boards.")
    return text


def _zone(name: str) -> str:
    try:
        zoneinfo.ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise WatzError(f"{name!r} is not a time zone. Give one like Europe/Zurich.") from None
    return name


# A number of boards, or a percentage of them.
Amount = Annotated[str, Field(pattern="^[0-9]{1,9}%?$", examples=["10%"]), AfterValidator(_amount)]
Clock = Annotated[str, Field(pattern="^([01][0-9]|2[0-3]):[0-5][0-9]$", examples=["22:00"])]


def at_least(amount: str, of: int) -> int:
    return -(-int(amount[:-1]) * of // 100) if amount.endswith("%") else int(amount)


def at_most(amount: str, of: int) -> int:
    return int(amount[:-1]) * of // 100 if amount.endswith("%") else int(amount)


class Window(Body):
    """It opens at `start` on each of `days`, and closes at the next `end`."""

    days: list[Day] = Field(default=list(DAYS), min_length=1, max_length=7)
    start: Clock
    end: Clock
    zone: Annotated[
        str, Field(max_length=64, examples=["Europe/Zurich"]), AfterValidator(_zone)
    ] = "UTC"

    def is_open(self, now: datetime.datetime) -> bool:
        local = now.astimezone(zoneinfo.ZoneInfo(self.zone))
        clock, today = f"{local:%H:%M}", local.weekday()
        if clock >= self.start:
            return DAYS[today] in self.days and (self.end <= self.start or clock < self.end)
        return DAYS[today - 1] in self.days and clock < self.end <= self.start


class Plan(Body):
    """The default is one wave, which rolls back at the first failure."""

    waves: list[Amount] = Field(
        default=[],
        max_length=31,
        description="How many boards have it after each wave. A last wave takes the rest.",
        examples=[["1", "10%"]],
    )
    soak: int = Field(default=0, ge=0, le=_MONTH, description="Seconds to wait after each wave.")
    rate: int | None = Field(default=None, ge=1, le=10**7, description="Most boards a minute.")
    approval: bool = Field(default=False, description="An operator approves each further wave.")
    window: Window | None = None
    max_failures: Amount = Field(default="0", description="Of the boards that it has reached.")
    max_unreachable: Amount = Field(
        default="10%", description="Of all its boards. It may finish without so many."
    )
    on_failure: Literal["halt", "rollback"] = "rollback"
    timeout: int = Field(
        default=900, ge=1, le=_MONTH, description="Seconds in which a board must finish."
    )

    @model_validator(mode="after")
    def _waves_grow(self) -> Self:
        for is_share in (False, True):
            sizes = [0, *(int(w.rstrip("%")) for w in self.waves if w.endswith("%") == is_share)]
            if sizes != sorted(set(sizes)):
                raise WatzError("Each wave counts the ones before it, so it must be larger.")
        if self.waves[-1:] == ["100%"]:
            self.waves = self.waves[:-1]
        return self

    @property
    def last_wave(self) -> int:
        return len(self.waves) + 1

    def reach(self, wave: int, boards: int) -> int:
        """How many of all `boards` have it after this wave. The first is 1."""
        if wave >= self.last_wave:
            return boards
        return min(boards, max((at_least(w, boards) for w in self.waves[:wave]), default=0))
