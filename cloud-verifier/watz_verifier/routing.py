"""Declares routes. Each names the least role that may call it, so none is open by mistake."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from fastapi import Response

from watz_verifier.access.roles import Role
from watz_verifier.calls import Incoming

Handler = TypeVar("Handler", bound=Callable[..., Awaitable[Any]])
DirectHandler = Callable[[Incoming], Awaitable[Response]]


@dataclass(frozen=True)
class Route:
    method: str
    path: str
    role: Role
    handler: Callable[..., Awaitable[Any]]
    direct: bool
    options: dict[str, Any]


class Routes(list[Route]):
    """A subject's routes. A developer is let in to a path with `{app}` only for its own apps."""

    def __init__(self, tag: str) -> None:
        self._tag = tag

    def add(
        self,
        method: str,
        path: str,
        role: Role,
        *,
        takes: str | None = None,
        gives: str | None = None,
        direct: bool = False,
        **options: Any,
    ) -> Callable[[Handler], Handler]:
        """`takes` and `gives` name media types other than JSON; `options` are FastAPI's.

        A `direct` route is a `DirectHandler` that is called without FastAPI, whose work on a
        request costs more than an attestation's cryptography.
        """
        binary = {"schema": {"type": "string", "format": "binary"}}
        extra = options.pop("openapi_extra", {}) | {"x-role": role.value}
        if takes:
            extra["requestBody"] = {"required": True, "content": {takes: binary}}
        if gives:
            options |= {
                "response_class": Response,
                "responses": {200: {"content": {gives: binary}}},
            }
        options |= {"tags": [self._tag], "openapi_extra": extra}

        def register(handler: Handler) -> Handler:
            self.append(Route(method, path, role, handler, direct, options))
            return handler

        return register

    def get(self, path: str, role: Role, **options: Any) -> Callable[[Handler], Handler]:
        return self.add("GET", path, role, **options)

    def post(self, path: str, role: Role, **options: Any) -> Callable[[Handler], Handler]:
        return self.add("POST", path, role, **options)

    def put(self, path: str, role: Role, **options: Any) -> Callable[[Handler], Handler]:
        return self.add("PUT", path, role, **options)

    def patch(self, path: str, role: Role, **options: Any) -> Callable[[Handler], Handler]:
        return self.add("PATCH", path, role, **options)

    def delete(self, path: str, role: Role, **options: Any) -> Callable[[Handler], Handler]:
        return self.add("DELETE", path, role, **options)
