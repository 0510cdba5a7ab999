"""Roles, and what a caller may do. No I/O."""

from dataclasses import dataclass
from enum import Enum
from typing import Literal, Self

from pydantic import Field, model_validator

from watz_sdk.errors import WatzError
from watz_verifier.inputs import Body, Name
from watz_verifier.problems import Forbidden


class Role(Enum):
    """Each may do what those before it may, except that a developer is kept to its apps."""

    ANYONE = "anyone"
    VIEWER = "viewer"
    DEVELOPER = "developer"
    OPERATOR = "operator"
    ADMIN = "admin"


_RANK = {role: rank for rank, role in enumerate(Role)}


@dataclass(frozen=True, slots=True)
class Caller:
    name: str  # as in the audit log
    role: Role
    apps: tuple[str, ...] = ()
    account: str | None = None
    token: int | None = None
    session: bytes | None = None  # the hash of a browser's cookie

    @staticmethod
    def name_of(token: int, token_name: str, account: str | None) -> str:
        return f"account:{account}" if account else f"token:{token}:{token_name}"

    @property
    def only_apps(self) -> tuple[str, ...] | None:
        return self.apps if self.role is Role.DEVELOPER else None

    def has(self, role: Role) -> bool:
        return _RANK[self.role] >= _RANK[role]

    def require(self, role: Role, what: str = "This") -> None:
        if not self.has(role):
            raise Forbidden(f"{what} takes the role {role.value}, and yours is {self.role.value}.")

    def require_app(self, app: str) -> None:
        if self.only_apps is not None and app not in self.only_apps:
            raise Forbidden(f"{app[:80]!r} is not one of your apps. Ask an admin to add it.")


ANYONE = Caller("anyone", Role.ANYONE)


class Rights(Body):
    role: Literal["viewer", "developer", "operator", "admin"] = Field(examples=["developer"])
    apps: list[Name] = Field(default=[], max_length=256, examples=[["genann"]])

    @model_validator(mode="after")
    def _only_developers_have_apps(self) -> Self:
        if bool(self.apps) != (self.role == "developer"):
            raise WatzError("A developer needs at least one app, and other roles take none.")
        return self
