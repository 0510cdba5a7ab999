"""The admin's calls on webhooks."""

import base64
import datetime

from pydantic import BaseModel, Field, IPvAnyNetwork

from watz_verifier.access.roles import Role
from watz_verifier.calls import Call
from watz_verifier.inputs import BIGINT_MAX, Body, Cursor, Number, PageSize
from watz_verifier.keys.wrapping import new_data_key
from watz_verifier.problems import Conflict, NotFound
from watz_verifier.routing import Routes
from watz_verifier.webhooks.addresses import parse_url
from watz_verifier.webhooks.events import Event

routes = Routes("webhooks")

_MOST_WEBHOOKS = 32


class WebhookRequest(Body):
    url: str = Field(pattern="^[!-~]+$", max_length=2048, examples=["https://example.com/watz"])
    events: list[Event] = Field(default=list(Event), min_length=1, max_length=64)


class Webhook(BaseModel):
    id: int
    url: str
    events: list[str]
    created_at: datetime.datetime


class NewWebhook(Webhook):
    secret: str = Field(description="Signs each call. Shown this once.", examples=["whsec_MfKQ…"])


class Delivery(BaseModel):
    id: int
    event: str
    created_at: datetime.datetime
    attempts: int
    next_attempt_at: datetime.datetime | None
    delivered_at: datetime.datetime | None
    last_error: str | None


class Networks(Body):
    networks: list[IPvAnyNetwork] = Field(max_length=256, examples=[["10.20.0.0/16"]])


@routes.get("/v1/webhooks", Role.ADMIN)
async def list_webhooks(call: Call) -> list[Webhook]:
    return [Webhook(**row) for row in await call.pool.fetch("TABLE webhooks ORDER BY id")]


@routes.post("/v1/webhooks", Role.ADMIN)
async def create_webhook(call: Call, asked: WebhookRequest) -> NewWebhook:
    """Its address is checked before each call, as a name may come to point elsewhere."""
    host = parse_url(asked.url).host
    async with call.change("webhook.create") as change:
        if await change.db.fetchval("SELECT count(*) FROM webhooks") >= _MOST_WEBHOOKS:
            raise Conflict(f"That would be over the limit of {_MOST_WEBHOOKS} webhooks.")
        key_id, key = await new_data_key(change.db, call.context.keys.ring)
        (row,) = await change.db.fetch(
            "INSERT INTO webhooks (url, events, data_key) VALUES ($1, $2, $3) RETURNING *",
            *(asked.url, sorted(set(asked.events)), key_id),
        )
        change.note(row["id"], host=host, events=row["events"])  # a path can be a secret
        return NewWebhook(**row, secret=f"whsec_{base64.b64encode(key).decode()}")


@routes.delete("/v1/webhooks/{webhook}", Role.ADMIN, status_code=204)
async def delete_webhook(call: Call, webhook: Number) -> None:
    async with call.change("webhook.delete", str(webhook)) as change:
        removal = "DELETE FROM webhooks WHERE id = $1 RETURNING data_key"
        if not (key_id := await change.db.fetchval(removal, webhook)):
            raise NotFound(f"There is no webhook {webhook}. `watz webhook list` shows them.")
        await change.db.execute("DELETE FROM data_keys WHERE id = $1", key_id)


@routes.get("/v1/webhooks/{webhook}/deliveries", Role.ADMIN)
async def list_deliveries(
    call: Call, webhook: Number, before: Cursor = BIGINT_MAX, limit: PageSize = 100
) -> list[Delivery]:
    """Newest first, for 30 days."""
    query = "SELECT * FROM deliveries WHERE webhook = $1 AND id < $2 ORDER BY id DESC LIMIT $3"
    return [Delivery(**row) for row in await call.pool.fetch(query, webhook, before, limit)]


@routes.get("/v1/webhook-networks", Role.ADMIN)
async def show_webhook_networks(call: Call) -> Networks:
    rows = await call.pool.fetch("TABLE webhook_networks ORDER BY 1")
    return Networks(networks=[network for (network,) in rows])


@routes.put("/v1/webhook-networks", Role.ADMIN)
async def set_webhook_networks(call: Call, asked: Networks) -> Networks:
    """The private networks that webhooks may call. Replaces the list."""
    async with call.change("webhook.networks") as change:
        await change.db.execute("LOCK webhook_networks; DELETE FROM webhook_networks")
        insertion = "INSERT INTO webhook_networks SELECT DISTINCT unnest($1::cidr[])"
        await change.db.execute(insertion, asked.networks)
        change.note(networks=[str(network) for network in asked.networks])
        return asked
