"""The WATZ_* variables."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, Self

from watz_sdk.errors import WatzError


class Address(NamedTuple):
    host: str
    port: int


@dataclass(frozen=True)
class Settings:
    database_url: str = field(repr=False)
    keys: Path
    token: str = field(repr=False)
    listen: Address
    broker: Address
    broker_for_boards: Address
    development: bool

    @classmethod
    def read(cls, variables: Mapping[str, str]) -> Self:
        def value(name: str, meaning: str, default: str = "") -> str:
            if not (text := variables.get(name) or default):
                raise WatzError(f"{name} is not set. Set it to {meaning}.")
            return text

        def address(name: str, default: str = "") -> Address:
            found = re.fullmatch(r"(.+):([0-9]{1,5})", value(name, "HOST:PORT", default))
            if not found or int(found[2]) > 65535:
                raise WatzError(f"{name} is not an address. Set it to HOST:PORT.")
            return Address(found[1].strip("[]"), int(found[2]))

        development = variables.get("WATZ_DEVELOPMENT") or "0"
        if development not in ("0", "1"):
            raise WatzError("WATZ_DEVELOPMENT must be 0 or 1.")
        return cls(
            database_url=value("WATZ_DATABASE_URL", "a postgresql:// URL"),
            keys=Path(value("WATZ_KEYS", "the fleet's folder of online keys")),
            token=_read_token(value("WATZ_TOKEN_FILE", "a file that holds the operator's token")),
            listen=address("WATZ_LISTEN", "127.0.0.1:8443"),
            broker=address("WATZ_BROKER"),
            broker_for_boards=address("WATZ_BROKER_FOR_BOARDS", variables["WATZ_BROKER"]),
            development=development == "1",
        )


def _read_token(path: str) -> str:
    try:
        token = Path(path).read_bytes().strip()
    except OSError as error:
        raise WatzError(f"Could not read WATZ_TOKEN_FILE, {path}: {error.strerror}.") from None
    if not re.fullmatch(rb"[!-~]{32,512}", token):
        raise WatzError(
            "The operator's token must be 32 to 512 ASCII characters, with no spaces. "
            f"Make one with `openssl rand -hex 32 > {path}`."
        )
    return token.decode()
