"""The operator's calls on secrets. None of them returns a secret's bytes, or a hash of them."""

import datetime
from typing import Annotated

from fastapi import APIRouter, Query, Request
from pydantic import BaseModel

from watz_sdk.errors import WatzError
from watz_sdk.formats.channel import SECRET_LIMIT
from watz_verifier.context import Verifier
from watz_verifier.deployments.targets import EVERY_BOARD
from watz_verifier.inputs import Name, stream_body
from watz_verifier.secrets.store import save_secret

router = APIRouter(prefix="/secrets")

_SELECT = """SELECT app, name, v.version, size, groups, created_at
             FROM secrets s JOIN secret_versions v USING (app, name)"""


class Secret(BaseModel):
    app: str
    name: str
    version: int
    size: int
    groups: list[str] | None
    created_at: datetime.datetime


@router.get("/{app}")
async def list_secrets(verifier: Verifier, app: Name) -> list[Secret]:
    query = f"{_SELECT} WHERE app = $1 AND v.version = s.version ORDER BY name"
    return [Secret(**row) for row in await verifier.pool.fetch(query, app)]


@router.put("/{app}/{name}")
async def set_secret(
    verifier: Verifier,
    request: Request,
    app: Name,
    name: Name,
    group: Annotated[list[Name] | None, Query()] = None,
) -> Secret:
    """The body is the new version. Without `group` the grant stays; `group=all` lifts it."""
    if group and EVERY_BOARD in group:
        if len(group) > 1:
            raise WatzError("Give `all` or groups, not both.")
        group = []
    pieces = stream_body(request, SECRET_LIMIT, "The secret")
    stored_id = await save_secret(verifier, app, name, pieces, group)
    (row,) = await verifier.pool.fetch(f"{_SELECT} WHERE id = $1", stored_id)
    return Secret(**row)
