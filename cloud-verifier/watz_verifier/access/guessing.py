"""Limits guesses at a password, in a way that lets no stranger lock its owner out. No I/O."""

from collections.abc import Awaitable, Callable

from watz_verifier.operation.rates import Rates


async def guess(
    rates: Rates, name: str, origin: str, check: Callable[[], Awaitable[bool]], *, familiar: bool
) -> bool:
    """An origin is `familiar` if the account has signed in from it before."""
    rates.sign_in_pair.take(f"{name} {origin}")
    if familiar:
        return await check()
    rates.sign_in_failures.take(name)  # beforehand, so that guesses side by side count too
    is_wrong = False
    try:
        is_wrong = not await check()
        return not is_wrong
    finally:
        if not is_wrong:
            rates.sign_in_failures.give_back(name)
