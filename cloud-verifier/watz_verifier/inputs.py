"""Checked types and bounded bodies, for what requests bring."""

from collections.abc import AsyncIterator
from typing import Annotated

from fastapi import Query, Request
from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from watz_sdk.codes import Code
from watz_sdk.formats.fields import check_name
from watz_sdk.formats.refusal import Refusal
from watz_sdk.sizes import format_size

BIGINT_MAX = 2**63 - 1


def _valid_name(name: str) -> str:
    check_name(name)
    return name


Name = Annotated[str, AfterValidator(_valid_name)]
Digest = Annotated[str, Field(pattern="^[0-9a-fA-F]{64}$")]
# An id, the start of one, a name, a group or a public key.
Reference = Annotated[str, Field(pattern="^[0-9A-Za-z_-]{1,200}$")]
Cursor = Annotated[int, Query(ge=0, le=BIGINT_MAX)]
PageSize = Annotated[int, Query(ge=1, le=1000)]


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid")


async def stream_body(request: Request, limit: int, what: str) -> AsyncIterator[bytes]:
    too_large = Refusal(Code.TOO_LARGE, f"{what} is over the limit of {format_size(limit)}.")
    if int(request.headers.get("content-length", 0)) > limit:
        raise too_large
    size = 0
    async for piece in request.stream():
        size += len(piece)
        if size > limit:
            raise too_large
        yield piece


async def read_body(request: Request, limit: int, what: str) -> bytes:
    return b"".join([piece async for piece in stream_body(request, limit, what)])
