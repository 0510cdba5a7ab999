"""Passwords, hashed with Argon2id at the second setting that RFC 9106 recommends."""

import asyncio
import os
import unicodedata
from concurrent.futures import ThreadPoolExecutor
from typing import Annotated

from cryptography.exceptions import InvalidKey
from cryptography.hazmat.primitives.kdf.argon2 import Argon2id
from pydantic import Field

NewPassword = Annotated[str, Field(min_length=12, max_length=256)]
Password = Annotated[str, Field(max_length=256)]

# Each hash takes 64 MiB, so they are made one at a time.
_worker = ThreadPoolExecutor(1)


async def hash_password(password: str) -> str:
    return await asyncio.wrap_future(_worker.submit(_hash, password))


async def is_right(password: str, stored: str | None) -> bool:
    return await asyncio.wrap_future(_worker.submit(_matches, password, stored))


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
