"""A reader is a system of the customer's that subscribes to one app's publications."""

import base64
import datetime
import secrets

from pydantic import BaseModel, Field

from watz_verifier.access.roles import Role
from watz_verifier.attestation.transport_certificates import issue_certificate, requested_key
from watz_verifier.calls import Call
from watz_verifier.inputs import Body, Name
from watz_verifier.problems import Conflict, NotFound
from watz_verifier.publications.forwarding import topic_of
from watz_verifier.routing import Routes

routes = Routes("readers")
_MOST_READERS = 16


class NewReader(Body):
    request: str = Field(
        description="A PKCS#10 request for a P-256 key, in DER and then base64.",
        pattern="^([A-Za-z0-9+/]{4})*([A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?$",
        max_length=4096,
        examples=["MIG6MGICAQAw"],
    )


class Reader(BaseModel):
    id: str
    topic: str
    created_at: datetime.datetime


class ReaderCredentials(Reader):
    certificate: str
    broker_authorities: str
    broker_host: str
    broker_port: int


@routes.post("/v1/apps/{app}/readers", Role.OPERATOR)
async def add_reader(call: Call, app: Name, asked: NewReader) -> ReaderCredentials:
    key, reader = requested_key(base64.b64decode(asked.request)), f"reader-{secrets.token_hex(8)}"
    async with call.change("reader.add", f"{app}/{reader}") as change:
        created_at = await change.db.fetchval(
            """INSERT INTO readers (id, app) SELECT $1, $2
               WHERE (SELECT count(*) FROM readers WHERE app = $2) < $3 RETURNING created_at""",
            *(reader, app, _MOST_READERS),
        )
        if created_at is None:
            raise Conflict(f"{app} has the limit of {_MOST_READERS} readers. Remove one first.")
    keys, broker = call.context.keys, call.context.settings.broker_for_boards
    return ReaderCredentials(
        id=reader,
        topic=topic_of(app, reader),
        created_at=created_at,
        certificate=issue_certificate(keys, reader, key) + keys.client_chain,
        broker_authorities=keys.broker_authorities,
        broker_host=broker.host,
        broker_port=broker.port,
    )


@routes.get("/v1/apps/{app}/readers", Role.VIEWER)
async def list_readers(call: Call, app: Name) -> list[Reader]:
    rows = await call.pool.fetch(
        "SELECT id, created_at FROM readers WHERE app = $1 ORDER BY 2", app
    )
    return [Reader(topic=topic_of(app, row["id"]), **row) for row in rows]


@routes.delete("/v1/apps/{app}/readers/{reader}", Role.OPERATOR, status_code=204)
async def remove_reader(call: Call, app: Name, reader: Name) -> None:
    """Nothing more is sent to its topic, which is the only one that it can read."""
    async with call.change("reader.remove", f"{app}/{reader}") as change:
        query = "DELETE FROM readers WHERE id = $1 AND app = $2 RETURNING true"
        if not await change.db.fetchval(query, reader, app):
            raise NotFound(f"{app} has no such reader. `watz reader list {app}` shows them.")
