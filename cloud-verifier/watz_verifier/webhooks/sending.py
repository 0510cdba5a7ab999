"""Delivers queued events at least once, signed as Standard Webhooks describes."""

import asyncio
import base64
import contextlib
import hmac
import ssl
import time
from functools import cache

import asyncpg
import httpx

from watz_sdk.errors import WatzError
from watz_verifier.context import Context
from watz_verifier.webhooks.addresses import Network, parse_url, permitted_addresses

MOST_ATTEMPTS = 16
_TIMEOUT_SECONDS = 10

# Taking a delivery puts its next attempt off, so a replica that dies only delays it.
_TAKE = """
    WITH taken AS (
        UPDATE deliveries SET attempts = attempts + 1, next_attempt_at = now() + interval '30 s'
        WHERE id IN (
            SELECT due.id FROM webhooks w, LATERAL (
                SELECT id FROM deliveries WHERE webhook = w.id AND next_attempt_at <= now()
                ORDER BY next_attempt_at LIMIT 16 FOR UPDATE SKIP LOCKED) AS due)
        RETURNING id, webhook, body)
    SELECT taken.id, body, url, data_key, wrapped FROM taken
    JOIN webhooks w ON w.id = webhook JOIN data_keys k ON k.id = data_key
"""
# The pause doubles from 2 s, so the last attempt comes after about 18 hours.
_SETTLE = f"""
    UPDATE deliveries SET last_error = $2::text, delivered_at = CASE WHEN $2 IS NULL THEN now() END,
        next_attempt_at = CASE WHEN $2 IS NOT NULL AND attempts < {MOST_ATTEMPTS}
                               THEN now() + 2 ^ attempts * interval '1 s' END
    WHERE id = $1
"""


async def send_due(context: Context) -> None:
    while due := await context.pool.fetch(_TAKE):
        listed = [network for (network,) in await context.pool.fetch("TABLE webhook_networks")]
        errors = await asyncio.gather(*(_attempt(context, row, listed) for row in due))
        await context.pool.executemany(_SETTLE, zip((r["id"] for r in due), errors, strict=True))
        for error in errors:
            context.metrics.deliveries.labels("failed" if error else "delivered").inc()


async def _attempt(context: Context, row: asyncpg.Record, listed: list[Network]) -> str | None:
    """Return why it failed."""
    try:
        key = context.keys.ring.unwrap(row["wrapped"], row["data_key"])
        headers = _signed_headers(key, f"msg_{row['data_key'][:4].hex()}_{row['id']}", row["body"])
        async with asyncio.timeout(_TIMEOUT_SECONDS):
            status = await _post(parse_url(row["url"]), listed, headers, row["body"])
    except WatzError as error:
        return str(error)
    except (httpx.HTTPError, OSError, ValueError) as error:
        return f"The call failed: {type(error).__name__}."
    return None if 200 <= status < 300 else f"The answer was {status}."


def _signed_headers(key: bytes, message_id: str, body: str) -> dict[str, str]:
    now = str(int(time.time()))
    signature = hmac.digest(key, f"{message_id}.{now}.{body}".encode(), "sha256")
    return {
        "Content-Type": "application/json",
        "Webhook-Id": message_id,
        "Webhook-Timestamp": now,
        "Webhook-Signature": f"v1,{base64.b64encode(signature).decode()}",
    }


async def _post(url: httpx.URL, listed: list[Network], headers: dict[str, str], body: str) -> int:
    """With no proxy and no redirect, as either would go round the check. The answer is not read."""
    async with httpx.AsyncClient(verify=_tls(), trust_env=False, timeout=_TIMEOUT_SECONDS) as http:

        async def post_to(address: str) -> int:
            async with http.stream(
                "POST",
                url.copy_with(host=address),
                content=body,
                headers=headers | {"Host": url.netloc.decode()},
                extensions={"sni_hostname": url.raw_host.decode()},
            ) as response:
                return response.status_code

        *others, last = await permitted_addresses(url, listed)
        for address in others:
            with contextlib.suppress(httpx.ConnectError):
                return await post_to(address)
        return await post_to(last)


@cache
def _tls() -> ssl.SSLContext:
    return ssl.create_default_context()
