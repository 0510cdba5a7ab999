"""Keeps the gateway connected to the broker, and to PostgreSQL's word of changes."""

import asyncio
import contextlib
import logging
import socket

import aiomqtt
import asyncpg

from watz_sdk.formats.fields import KIB
from watz_sdk.formats.refusal import Refusal
from watz_verifier.context import Context
from watz_verifier.database import UNAVAILABLE
from watz_verifier.deployments import desired
from watz_verifier.deployments.assignments import CHANGES_CHANNEL
from watz_verifier.gateway.messages import SUBJECTS, Outgoing, desired_message, handle

_log = logging.getLogger(__name__)

_MOST_WAITING = 4096
_MESSAGE_LIMIT = 32 * KIB
_RETRY_SECONDS = 0.5
# A board's row that was locked when its change was announced is picked up by this.
_RECHECK_SECONDS = 2


class _Inbox(asyncio.Queue[aiomqtt.Message]):
    """Bounded in bytes as well as in messages."""

    def put_nowait(self, item: aiomqtt.Message) -> None:
        if len(item.payload) <= _MESSAGE_LIMIT and not item.retain:
            super().put_nowait(item)


async def run_gateway(context: Context) -> None:
    last_cause = ""
    while True:
        try:
            await _serve_connection(context)
        except* Exception as errors:
            cause = repr(errors.exceptions[0])
            if context.gateway_ready.is_set() or cause != last_cause:
                _log.warning("The gateway is not connected, and keeps trying: %s", cause)
            last_cause = cause
        context.gateway_ready.clear()
        await asyncio.sleep(_RETRY_SECONDS)


async def _serve_connection(context: Context) -> None:
    client = aiomqtt.Client(
        *context.settings.broker,
        tls_context=context.keys.gateway_tls,
        # The broker then strips a board's MQTT 5 properties, so a bad one can't end our connection.
        protocol=aiomqtt.ProtocolVersion.V311,
        queue_type=_Inbox,
        max_queued_incoming_messages=_MOST_WAITING,
        socket_options=[(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)],
    )
    async with client, asyncio.TaskGroup() as tasks:
        await client.subscribe([(f"watz/+/up/{subject}", 1) for subject in SUBJECTS])
        tasks.create_task(_answer_boards(context, client))
        tasks.create_task(_publish_changes(context, client))
        _log.info("The gateway is connected")
        context.gateway_ready.set()


async def _answer_boards(context: Context, client: aiomqtt.Client) -> None:
    async for message in client.messages:
        _, device_id, _, subject = message.topic.value.split("/")
        try:
            answer = await handle(context, device_id, subject, message.payload)
        except (Refusal, *UNAVAILABLE) as error:
            _log.warning("Dropped a %s message from %s: %r", subject, device_id, error)
        except Exception:  # no board may stop the gateway for the others
            _log.exception("Could not handle a %s message from %s", subject, device_id)
        else:
            await _send(client, answer)


async def _publish_changes(context: Context, client: aiomqtt.Client) -> None:
    while True:
        # The broker's connection stays up meanwhile, so boards' messages resume at once.
        with contextlib.suppress(*UNAVAILABLE):
            await _follow_changes(context, client)
        await asyncio.sleep(_RETRY_SECONDS)


async def _follow_changes(context: Context, client: aiomqtt.Client) -> None:
    changed = asyncio.Event()
    listener = await asyncpg.connect(context.settings.database_url)
    try:
        await listener.add_listener(CHANGES_CHANNEL, lambda *_: changed.set())
        # Their reports may have gone unanswered while we were away.
        await desired.publish_again_to_those_behind(context.pool)
        while not listener.is_closed():
            changed.clear()
            while boards := await desired.claim_unpublished(context.pool):
                for device_id in boards:
                    await _send(client, await desired_message(context, device_id))
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(_RECHECK_SECONDS):
                    await changed.wait()
    finally:
        listener.terminate()


async def _send(client: aiomqtt.Client, message: Outgoing | None) -> None:
    if message:
        await client.publish(message.topic, message.payload)
