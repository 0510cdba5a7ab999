"""A replica's connection to the broker. Replicas share the subscriptions, and the publishing."""

import asyncio
import contextlib
import datetime
import logging
import socket

import aiomqtt
import asyncpg

from watz_sdk.formats.refusal import Refusal
from watz_verifier.context import Context
from watz_verifier.database import UNAVAILABLE
from watz_verifier.devices.reports import Needs
from watz_verifier.gateway.bans import ANSWERS_TOPIC, Bans
from watz_verifier.gateway.inbox import Inbox, Message
from watz_verifier.gateway.messages import SUBJECTS, Outgoing, answers_to, handle
from watz_verifier.gateway.nudges import NUDGE_SECONDS, Nudges
from watz_verifier.problems import Unavailable
from watz_verifier.rollouts import desired
from watz_verifier.rollouts.assignments import CHANGES_CHANNEL

_log = logging.getLogger(__name__)

_WORKERS = 8
_RETRY_SECONDS = 0.5
# A board's row that was locked when its change was announced is picked up by this.
_RECHECK_SECONDS = 2


async def run_gateway(context: Context) -> None:
    """Serve one connection, until it fails."""
    try:
        await _Gateway(context).serve()
    except Exception as error:  # Debian 12's Python would wrap what `except*` raises in a group
        cause = error.exceptions[0] if isinstance(error, ExceptionGroup) else error
        raise Unavailable(f"The gateway is not connected: {cause!r}") from None
    finally:
        context.gateway_ready.clear()


class _Gateway:
    def __init__(self, context: Context) -> None:
        self._context, self._inbox, self._bans = context, context.part(Inbox), Bans()
        # Python 3.11's `wait_for`, as in aiomqtt, can lose a cancellation, so loops check this.
        self._is_over = False
        receive = self._receive

        class PassOn(asyncio.Queue[aiomqtt.Message]):
            """aiomqtt's own queue is bounded in messages only, and treats all boards as one."""

            def put_nowait(self, item: aiomqtt.Message) -> None:
                receive(item.topic.value, item.payload)

        self._client = aiomqtt.Client(
            *context.settings.broker,
            identifier=f"gateway-{context.replica}",
            tls_context=context.keys.gateway_tls,
            # The broker then strips a board's MQTT 5 properties, so a bad one can't cut us off.
            protocol=aiomqtt.ProtocolVersion.V311,
            keepalive=15,
            queue_type=PassOn,
            socket_options=[(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)],
        )
        self._client.pending_calls_threshold = 10 * _WORKERS

    async def serve(self) -> None:
        shared = self._shared_topics()
        async with self._client, asyncio.TaskGroup() as tasks:
            await self._client.subscribe([(topic, 1) for topic in (ANSWERS_TOPIC, *shared)])
            for _ in range(_WORKERS):
                tasks.create_task(self._work())
            tasks.create_task(self._publish_changes())
            tasks.create_task(self._nudge())
            tasks.create_task(self._follow_share(shared))
            _log.info("The gateway is connected")
            self._context.gateway_ready.set()
            try:
                await anext(self._client.messages)  # only raises, when the connection ends
            finally:
                self._is_over = True
                self._context.gateway_ready.clear()

    def _shared_topics(self) -> list[str]:
        return [f"$share/{self._context.keys.share}/watz/+/up/{subject}" for subject in SUBJECTS]

    async def _follow_share(self, joined: list[str]) -> None:
        """The share's name changes with the gateway's key. Joining first loses no message."""
        while True:
            await asyncio.sleep(_RETRY_SECONDS)
            if (topics := self._shared_topics()) != joined:
                await self._client.subscribe([(topic, 1) for topic in topics])
                await self._client.unsubscribe(joined)
                joined = topics

    def _receive(self, topic: str, payload: bytes) -> None:
        if topic == ANSWERS_TOPIC:
            self._bans.answers.put_nowait(payload)
            return
        _, device_id, _, subject = topic.split("/")
        message = Message(subject, payload, datetime.datetime.now(datetime.UTC))
        if not self._inbox.put(device_id, message):
            self._context.metrics.messages.labels(subject, "dropped").inc()

    async def _work(self) -> None:
        while not self._is_over:
            device_id, messages = await self._inbox.take()
            handled = 0
            try:
                answers = await self._handle(device_id, messages)
                handled = len(messages)
                await self._send(device_id, answers)
            except UNAVAILABLE:  # the messages wait for the database
                await asyncio.sleep(_RETRY_SECONDS)
            finally:
                self._inbox.give_back(device_id, handled)

    async def _handle(self, device_id: str, messages: list[Message]) -> list[Outgoing]:
        answers, outcome, subject = [], "handled", messages[0].subject
        try:
            answers = await handle(self._context, device_id, messages, self._publish_surely)
        except UNAVAILABLE:
            raise
        except Refusal:
            outcome = "malformed"
        except Exception:  # no board may stop the gateway for the others
            outcome = "failed"
            _log.exception("Could not handle a %s message from %s", subject, device_id)
        self._context.metrics.messages.labels(subject, outcome).inc(len(messages))
        return answers

    async def _publish_changes(self) -> None:
        while not self._is_over:
            # The broker's connection stays up meanwhile, so boards' messages are kept.
            with contextlib.suppress(*UNAVAILABLE):
                await self._follow_changes()
            await asyncio.sleep(_RETRY_SECONDS)

    async def _follow_changes(self) -> None:
        changed, context = asyncio.Event(), self._context
        listener = await asyncpg.connect(context.settings.database_url, timeout=10)
        try:
            await listener.add_listener(CHANGES_CHANNEL, lambda *_: changed.set())
            # Their reports may have gone unanswered while we were away.
            await desired.publish_again_to_those_behind(context.pool)
            while not (listener.is_closed() or self._is_over):
                changed.clear()
                more_bans = await self._bans.update(context.quick, self._client)
                boards = await desired.claim_unpublished(context.quick, context.keys)
                for device_id, must_attest in boards:
                    needs = Needs(desired_state=True, attestation=must_attest)
                    await self._send(device_id, await answers_to(context, device_id, needs))
                if not (more_bans or boards):
                    with contextlib.suppress(TimeoutError):
                        async with asyncio.timeout(_RECHECK_SECONDS):
                            await changed.wait()
        finally:
            listener.terminate()

    async def _nudge(self) -> None:
        nudges = Nudges()
        while not self._is_over:
            await asyncio.sleep(NUDGE_SECONDS)
            with contextlib.suppress(*UNAVAILABLE):
                for device_id in await nudges.due(self._context.pool):
                    await self._send(device_id, [Outgoing("heard", b"")])

    async def _publish_surely(self, topic: str, payload: bytes) -> None:
        await self._client.publish(topic, payload, qos=1)

    async def _send(self, device_id: str, messages: list[Outgoing]) -> None:
        for subject, payload in messages:
            await self._client.publish(f"watz/{device_id}/down/{subject}", payload)
