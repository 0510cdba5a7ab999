"""The WATZ_* variables."""

import datetime
import ipaddress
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
class Provider:
    """Of OpenID Connect."""

    issuer: str
    client_id: str
    client_secret: str | None = field(repr=False)
    authority: str | None


@dataclass(frozen=True)
class Settings:
    database_url: str = field(repr=False)
    keys: Path
    token: str | None = field(repr=False)
    listen: Address
    broker: Address
    broker_for_boards: Address
    development: bool
    trusted_proxies: list[str]
    oidc: Provider | None
    attest_every: datetime.timedelta
    keep_attestations: datetime.timedelta
    keep_app_logs: datetime.timedelta
    rate_per_address: int
    rate_per_caller: int
    rate_of_strangers: int

    @classmethod
    def read(cls, variables: Mapping[str, str]) -> Self:
        given = _Variables(variables)
        development = variables.get("WATZ_DEVELOPMENT") or "0"
        if development not in ("0", "1"):
            raise WatzError("WATZ_DEVELOPMENT must be 0 or 1.")
        return cls(
            database_url=given.text("WATZ_DATABASE_URL", "a postgresql:// URL"),
            keys=Path(given.text("WATZ_KEYS", "the fleet's folder of online keys")),
            token=given.secret("WATZ_TOKEN_FILE", shortest=32),
            listen=given.address("WATZ_LISTEN", "127.0.0.1:8443"),
            broker=given.address("WATZ_BROKER"),
            broker_for_boards=given.address("WATZ_BROKER_FOR_BOARDS"),
            development=development == "1",
            trusted_proxies=given.networks("WATZ_TRUSTED_PROXIES"),
            oidc=given.provider(),
            attest_every=datetime.timedelta(minutes=given.number("WATZ_ATTEST_MINUTES", 1440)),
            keep_attestations=datetime.timedelta(given.number("WATZ_ATTESTATION_DAYS", 90, 36500)),
            keep_app_logs=datetime.timedelta(given.number("WATZ_APP_LOG_DAYS", 30, 36500)),
            rate_per_address=given.number("WATZ_RATE_PER_ADDRESS", 200),
            rate_per_caller=given.number("WATZ_RATE_PER_CALLER", 200),
            rate_of_strangers=given.number("WATZ_RATE_OF_STRANGERS", 2),
        )


@dataclass(frozen=True)
class _Variables:
    values: Mapping[str, str]

    def text(self, name: str, meaning: str, default: str = "") -> str:
        if not (text := self.values.get(name) or default):
            raise WatzError(f"{name} is not set. Set it to {meaning}.")
        return text

    def address(self, name: str, default: str = "") -> Address:
        found = re.fullmatch(r"(.+):([0-9]{1,5})", self.text(name, "HOST:PORT", default))
        if not found or int(found[2]) > 65535:
            raise WatzError(f"{name} is not an address. Set it to HOST:PORT.")
        return Address(found[1].strip("[]"), int(found[2]))

    def number(self, name: str, default: int, most: int = 200_000) -> int:
        text = self.values.get(name) or str(default)
        if not re.fullmatch("[0-9]{1,9}", text) or not 1 <= int(text) <= most:
            raise WatzError(f"{name} must be a whole number from 1 to {most}.")
        return int(text)

    def networks(self, name: str) -> list[str]:
        words = self.values.get(name, "").replace(",", " ").split()
        try:
            return [str(ipaddress.ip_network(word)) for word in words]
        except ValueError as error:
            raise WatzError(f"{name} must list networks, such as 10.1.0.0/16: {error}.") from None

    def secret(self, name: str, shortest: int) -> str | None:
        if not (path := self.values.get(name)):
            return None
        try:
            secret = Path(path).read_bytes().strip()
        except OSError as error:
            raise WatzError(f"Could not read {name}, {path}: {error.strerror}.") from None
        if not re.fullmatch(rb"[!-~]{%d,512}" % shortest, secret):
            raise WatzError(
                f"{path}, of {name}, must hold {shortest} to 512 ASCII characters with no spaces."
            )
        return secret.decode()

    def provider(self) -> Provider | None:
        if not (issuer := self.values.get("WATZ_OIDC_ISSUER")):
            return None
        if not issuer.startswith("https://"):
            raise WatzError("WATZ_OIDC_ISSUER must be an https:// URL.")
        return Provider(
            issuer,
            self.text("WATZ_OIDC_CLIENT_ID", "the verifier's client id at the provider"),
            self.secret("WATZ_OIDC_CLIENT_SECRET_FILE", shortest=1),
            self.values.get("WATZ_OIDC_CA") or None,
        )
