"""Rate limits. Each replica counts for itself, so a refusal costs no query."""

import ipaddress
import math
import time
from collections import OrderedDict
from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

from watz_verifier.problems import RateLimited
from watz_verifier.settings import Settings

_MOST_KEYS = 100_000


class Limiter:
    """A token bucket for each key, kept as the time at which it will be full again."""

    def __init__(self, rate: float, burst: int, clock: Callable[[], float] = time.monotonic):
        self._cost, self._depth, self._clock = 1 / rate, burst / rate, clock
        self._full_at: OrderedDict[str, float] = OrderedDict()

    def wait_for(self, key: str) -> float:
        """Take a token and return 0, or return the seconds until there is one."""
        now = self._clock()
        debt = max(self._full_at.pop(key, now) - now, 0)
        wait = max(debt + self._cost - self._depth, 0)
        self._full_at[key] = now + debt + (0 if wait else self._cost)
        if len(self._full_at) > _MOST_KEYS:
            self._full_at.popitem(last=False)
        return wait

    def take(self, key: str) -> None:
        if wait := self.wait_for(key):
            raise RateLimited(math.ceil(wait))

    def give_back(self, key: str) -> None:
        if key in self._full_at:
            self._full_at[key] -= self._cost


@dataclass(frozen=True)
class Rates:
    address: Limiter  # calls without a valid token
    caller: Limiter
    strangers: Limiter  # what boards that are not endorsed may add to the database
    sign_in_address: Limiter
    sign_in_pair: Limiter  # an account from one origin
    sign_in_failures: Limiter  # an account, from all origins that are new to it

    @classmethod
    def of(cls, settings: Settings) -> Self:
        return cls(
            Limiter(settings.rate_per_address, 10 * settings.rate_per_address),
            Limiter(settings.rate_per_caller, 10 * settings.rate_per_caller),
            Limiter(settings.rate_of_strangers, 50 * settings.rate_of_strangers),
            sign_in_address=Limiter(1, 100),
            sign_in_pair=Limiter(1 / 60, 10),
            sign_in_failures=Limiter(1 / 10, 100),
        )


def origin(address: str) -> str:
    """One subscriber has a whole /64 of IPv6, so that counts as one address."""
    if ":" not in address or "." in address:
        return address
    try:
        return str(ipaddress.ip_network((address, 64), strict=False))
    except ValueError:
        return address
