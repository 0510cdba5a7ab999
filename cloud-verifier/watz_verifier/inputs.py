"""Checked types, for what requests bring."""

from typing import Annotated

from fastapi import Path, Query
from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from watz_sdk.errors import WatzError
from watz_sdk.formats.fields import NAME_PATTERN, check_name
from watz_verifier.devices.names import LONGEST, check_title, is_one_line

BIGINT_MAX = 2**63 - 1


def _name(name: str) -> str:
    check_name(name)
    return name


def _line(text: str) -> str:
    if not is_one_line(text):
        raise WatzError(f"{text[:80]!r} holds a control character. Take it out.")
    return text


Name = Annotated[
    str,
    AfterValidator(_name),
    Field(examples=["genann"], json_schema_extra={"pattern": f"^{NAME_PATTERN}$"}),
]
Line = Annotated[str, Field(min_length=1, max_length=256), AfterValidator(_line)]
# What a board or a group is called.
Title = Annotated[str, Field(max_length=LONGEST, examples=["Line 4"]), AfterValidator(check_title)]
# An id, the start of one, a name, a group or a public key.
Reference = Annotated[Line, Field(examples=["gate-7"])]
Digest = Annotated[str, Field(pattern="^[0-9a-fA-F]{64}$", examples=["5f" * 32])]
Number = Annotated[int, Path(ge=0, le=BIGINT_MAX, examples=[1])]
Cursor = Annotated[int, Query(ge=0, le=BIGINT_MAX, description="The last id of the page before.")]
PageSize = Annotated[int, Query(ge=1, le=1000)]


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid")
