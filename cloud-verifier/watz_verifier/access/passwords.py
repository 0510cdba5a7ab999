"""Passwords, hashed with Argon2id at the second setting that RFC 9106 recommends."""

import asyncio
import os
import threading
import unicodedata
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Annotated, TypeVar

from cryptography.exceptions import InvalidKey
from cryptography.hazmat.primitives.kdf.argon2 import Argon2id
from pydantic import Field

from watz_verifier.problems import RateLimited

T = TypeVar("T")

NewPassword = Annotated[str, Field(min_length=12, max_length=256)]
Password = Annotated[str, Field(max_length=256)]

# Each hash takes 64 MiB, so they are made one at a time.
_worker = ThreadPoolExecutor(1)
MOST_WAITING = 16
_places = threading.Semaphore(MOST_WAITING)


async def hash_password(password: str) -> str:
    return await _in_turn(lambda: _hash(password))


async def is_right(password: str, stored: str | None) -> bool:
    return await _in_turn(lambda: _matches(password, stored))


async def _in_turn(work: Callable[[], T]) -> T:
    if not _places.acquire(blocking=False):
        raise RateLimited(2)
    future = _worker.submit(work)
    future.add_done_callback(lambda _: _places.release())
    return await asyncio.wrap_future(future)


def _hash(password: str) -> str:
    argon2 = Argon2id(salt=os.urandom(16), length=32, iterations=3, lanes=4, memory_cost=65536)
    return argon2.derive_phc_encoded(_normal(password))


def _matches(password: str, stored: str | None) -> bool:
    if stored is None:
        _hash(password)  # takes as long, so the time does not tell which accounts exist
        return False
    try:
        Argon2id.verify_phc_encoded(_normal(password), stored)
    except InvalidKey:
        return False
    return True


def _normal(password: str) -> bytes:
    return unicodedata.normalize("NFKC", password).encode()
